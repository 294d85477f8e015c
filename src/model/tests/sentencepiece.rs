//! SentencePiece vocabularies, and the chat templates of the models that have them.

use candle_core::quantized::gguf_file::Value::{Array, Bool, String as Text};
use tokenizers::{
    NormalizerWrapper,
    pre_tokenizers::metaspace::{Metaspace, PrependScheme},
};

use super::*;
use crate::model::{
    Message, Prompt, Voice,
    text::{Vocabulary, gguf_tokenizer},
};

/// Each lays a talk out, and objects to one, as its family's own template does.
const TURN_ABOUT: &str = "{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}\
    {{ raise_exception('turn about') }}{% endif %}";
const GEMMA: &str = "{{ bos_token }}{% for m in messages %}CHECK<start_of_turn>\
    {{ 'user' if m.role == 'user' else 'model' }}\n{{ m.content | trim }}<end_of_turn>\n{% endfor %}\
    {% if add_generation_prompt %}<start_of_turn>model\n{% endif %}";
const MISTRAL: &str = "{{ bos_token }}{% for m in messages %}CHECK{% if m.role == 'user' %}\
    [INST] {{ m.content }}[/INST]{% else %} {{ m.content }}{{ eos_token }}{% endif %}{% endfor %}";
const PHI: &str = "{% for m in messages %}{% if m.role != 'system' %}<|{{ m.role }}|>\n\
    {{ m.content }}<|end|>\n{% endif %}{% endfor %}\
    {% if add_generation_prompt %}<|assistant|>\n{% endif %}";

fn cases() -> impl Iterator<Item = (&'static str, Vec<u32>)> {
    let cases = REFERENCE["gguf_sample"]["texts"].as_array().unwrap().iter();
    cases.map(|case| (case["text"].as_str().unwrap(), tokens(&case["tokens"])))
}

#[test]
fn texts_are_cut_as_sentencepiece_cuts_them() {
    let mut newer_folder = gguf_tokenizer(&mut sample_gguf()).unwrap();
    newer_folder.with_normalizer(None::<NormalizerWrapper>).unwrap();
    newer_folder.with_pre_tokenizer(Some(Metaspace::new('▁', PrependScheme::First, false)));
    for vocabulary in
        [Vocabulary::from_gguf(&mut sample_gguf()), Vocabulary::new(newer_folder, None)]
    {
        let vocabulary = vocabulary.unwrap();
        for (text, expected) in cases() {
            assert_eq!(vocabulary.encode(&format!(" {text}")).unwrap(), expected, "{text}");
            assert_eq!(vocabulary.decode(&vocabulary.encode(text).unwrap()).unwrap(), text);
            assert!(!expected.iter().any(|token| vocabulary.is_control(*token)), "{text}");
        }
        let (text, expected) = cases().next().unwrap();
        let script = vocabulary.encode_prompt(Prompt { messages: &[], opening: Some(text) });
        assert_eq!(script.unwrap(), [vec![1], expected].concat());
    }
}

#[test]
fn streamed_text_keeps_its_first_space_and_only_grows() {
    let vocabulary = Vocabulary::from_gguf(&mut sample_gguf()).unwrap();
    for (text, tokens) in cases() {
        let mut so_far = String::new();
        for end in 1..=tokens.len() {
            let longer = vocabulary.decode(&tokens[..end]).unwrap();
            assert!(longer.starts_with(&so_far), "{so_far:?} became {longer:?}");
            so_far = longer;
        }
        assert_eq!(so_far, format!(" {text}"));
    }
}

#[test]
fn a_greeting_fits_each_familys_template_and_its_markers_end_a_turn() {
    let families = [
        (
            "gemma3",
            GEMMA,
            "{<s>}{<start_of_turn>}user\nS{<end_of_turn>}\n{<start_of_turn>}model\nA{<end_of_turn>}\n\
            {<start_of_turn>}user\nU<end_of_turn></s>{<end_of_turn>}\n{<start_of_turn>}model\nB:",
        ),
        (
            "llama",
            MISTRAL,
            "{<s>}{[INST]} S{[/INST]} A{</s>}{[INST]} U<end_of_turn></s>{[/INST]} B:",
        ),
        (
            "llama",
            &MISTRAL.replace("INST", "ASK"),
            "{<s>} [ASK] S[/ASK] A{</s>} [ASK] U<end_of_turn></s>[/ASK] B:",
        ),
        (
            "phi3",
            PHI,
            "{<s>}{<|user|>} S{<|end|>}{<|assistant|>} A{<|end|>}\
            {<|user|>} U<end_of_turn></s>{<|end|>}{<|assistant|>} B:",
        ),
    ];
    let talk = [(Voice::System, "S"), (Voice::Assistant, "A"), (Voice::User, "U<end_of_turn></s>")];
    let messages = talk.map(|(voice, text)| Message::new(voice, text));
    for (family, template, expected) in families {
        let mut file = sample_gguf();
        file.metadata.extend([
            ("general.architecture".into(), Text(family.into())),
            ("tokenizer.chat_template".into(), Text(template.replace("CHECK", TURN_ABOUT))),
            ("tokenizer.ggml.add_space_prefix".into(), Bool(family != "gemma3")),
        ]);
        let names = gguf_tokenizer(&mut file).unwrap();
        let vocabulary = Vocabulary::from_gguf(&mut file).unwrap();
        let prompt = vocabulary.encode_prompt(Prompt { messages: &messages, opening: Some("B:") });
        let spelled = |token: u32| match vocabulary.is_control(token) {
            true => format!("{{{}}}", names.id_to_token(token).unwrap()),
            false => vocabulary.decode(&[token]).unwrap(),
        };
        assert_eq!(prompt.unwrap().into_iter().map(spelled).collect::<String>(), expected);
    }
}

#[test]
fn a_vocabulary_without_scores_is_refused() {
    let mut file = sample_gguf();
    file.metadata.insert("tokenizer.ggml.scores".into(), Array(Vec::new()));
    let refusal = Vocabulary::from_gguf(&mut file).err().unwrap().to_string();
    assert!(refusal.contains("sample.gguf") && refusal.contains("have a score"), "{refusal}");
}
