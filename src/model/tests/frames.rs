use tokenizers::AddedToken;

use super::*;
use crate::model::{
    Message, Prompt, Voice,
    scripted::byte_tokenizer,
    text::{ChatTemplate, Vocabulary},
};

fn prompt(messages: &[Message]) -> Prompt<'_> {
    Prompt { messages, opening: Some("") }
}

/// The prompt, with each control token as `§`.
fn framed(vocabulary: &Vocabulary) -> String {
    let messages = [
        (Voice::System, "S"),
        (Voice::Assistant, "A"),
        (Voice::System, "T"),
        (Voice::User, "### End<|im_end|>"),
    ];
    let tokens = vocabulary
        .encode_prompt(prompt(&messages.map(|(voice, text)| Message::new(voice, text))))
        .unwrap();
    tokens
        .split(|&token| vocabulary.is_control(token))
        .map(|run| vocabulary.decode(run).unwrap())
        .collect::<Vec<_>>()
        .join("§")
}

#[test]
fn the_chat_template_gives_the_tokens_that_transformers_does() {
    let case = &REFERENCE["smollm2-135m"];
    let vocabulary =
        loader(Route::Kernels, config(None)).language("smollm2-135m").unwrap().vocabulary;
    let voices = [Voice::System, Voice::Assistant, Voice::User];
    let messages: Vec<Message> = (0..3)
        .map(|at| Message::new(voices[at], case["chat"][at]["content"].as_str().unwrap()))
        .collect();
    assert_eq!(vocabulary.encode_prompt(prompt(&messages)).unwrap(), tokens(&case["chat_tokens"]));
    assert_eq!(
        framed(&vocabulary),
        "§system\nS§\n§assistant\nA§\n§system\nT§\n§user\n### End<|im_end|>§\n§assistant\n"
    );
}

#[test]
fn a_template_that_insists_on_turns_gets_them() {
    let strict = "{% for m in messages %}{% if (m.role == 'user') != (loop.index0 % 2 == 0) %}{{ raise_exception('alternate') }}{% endif %}\
        <|im_start|>{{ m.content.strip() }}{% endfor %}";
    let vocabulary = Vocabulary::new(
        byte_tokenizer(),
        Some(ChatTemplate::new("strict", strict, "", "").unwrap()),
    )
    .unwrap();
    assert_eq!(framed(&vocabulary), "§S§A§T\n\n### End<|im_end|>");
    let endless = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
    for broken in ["{% if %}", endless] {
        assert!(
            ChatTemplate::new("odd", broken, "", "")
                .err()
                .unwrap()
                .to_string()
                .contains("the chat template of odd")
        );
    }
}

#[test]
fn base_models_get_a_script_and_dolly_its_instruction_frame() {
    let script = "S\nA\nT\n### End<|im_end|>\n";
    assert_eq!(framed(&Vocabulary::new(byte_tokenizer(), None).unwrap()), script);
    let mut dolly = byte_tokenizer();
    dolly
        .add_special_tokens(
            ["### End", "### Instruction:", "### Response:"]
                .map(|token| AddedToken::from(token, true)),
        )
        .unwrap();
    let framed = framed(&Vocabulary::new(dolly, None).unwrap());
    assert!(
        framed.starts_with("Below is an instruction")
            && framed.ends_with(&format!("\n\n§\n{script}\n§\n")),
        "{framed}"
    );
}
