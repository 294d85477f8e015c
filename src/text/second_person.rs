//! Turns names back into "I" and "you".

use super::english::{MID_ADVERBS, is_word, joined, listed, singular, tokens};

/// Stand-ins for the two names, which may be of several words.
const SPEAKER: &str = "The_speaker";
const LISTENER: &str = "The_listener";

/// `text` as `speaker` would say it to `listener`.
pub fn second_person(text: &str, speaker: &str, listener: &str) -> String {
    let text = text.replace(&format!(", according to {listener}."), ", or so you told me.");
    let all = tokens(
        &text
            .replace(&super::english::capitalised(listener), LISTENER)
            .replace(listener, LISTENER)
            .replace(speaker, SPEAKER),
    );
    let (mut out, mut verb_due, mut at): (Vec<String>, Option<bool>, usize) = (Vec::new(), None, 0);
    while let Some(token) = all.get(at) {
        let (is_speaker, next) = (token == SPEAKER, all.get(at + 1).map_or("", String::as_str));
        let opens_clause = at == 0 || listed("and but that when because if ,", &all[at - 1]);
        let is_name = at > 0 && listed("is called named", &all[at - 1]);
        out.push(match token.as_str() {
            SPEAKER | LISTENER if is_name => if is_speaker { speaker } else { listener }.into(),
            SPEAKER | LISTENER if next == "'s" => {
                at += 1;
                if is_speaker { "my" } else { "your" }.into()
            }
            SPEAKER | LISTENER => {
                verb_due = (opens_clause && is_word(next) && next != "and").then_some(is_speaker);
                if !is_speaker {
                    "you"
                } else if opens_clause {
                    "I"
                } else {
                    "me"
                }
                .into()
            }
            "his" | "her" if all[0] == LISTENER && is_word(next) => "your".into(),
            word if listed(MID_ADVERBS, word) => word.into(),
            word => match (verb_due.take(), word) {
                (Some(true), "is") => "am".into(),
                (Some(false), "is") => "are".into(),
                (Some(false), "was") => "were".into(),
                (Some(_), "has") => "have".into(),
                (Some(_), "does" | "goes") => word[..2].into(),
                (Some(_), _) if word.ends_with("ves") => word[..word.len() - 1].into(),
                (Some(_), _) => singular(word),
                (None, _) => word.into(),
            },
        });
        at += 1;
    }
    joined(&out)
}

#[cfg(test)]
mod tests {
    #[test]
    fn verbs_agree_with_their_new_subjects() {
        for (memory, said) in [
            ("Rowan owes Brenna five gold.", "you owe me five gold."),
            ("Brenna is mending Rowan's shield.", "I am mending your shield."),
            ("Rowan never leaves his horse.", "you never leave your horse."),
            ("My dog is called Clinker.", "My dog is called Clinker."),
            ("The well is dry, according to Rowan.", "The well is dry, or so you told me."),
        ] {
            assert_eq!(super::second_person(memory, "Brenna", "Rowan"), said);
        }
    }
}
