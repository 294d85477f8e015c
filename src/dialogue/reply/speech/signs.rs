//! The signs that text is not the NPC speaking: labels, stage directions and narration.
//!
//! Each test looks ahead only as far as it must, since every word it waits for is a word
//! that the player waits for too.

use super::lexer::{Kind, Token};
use crate::text::{
    english::{
        FIRST_PERSON, SECOND_PERSON, is_capitalised, is_grammar, is_past, listed, listed_in, stem,
    },
    is_terminator, is_unspaced,
};

/// Words that speech itself puts before a colon.
const LEAD_INS: &str = "listen remember look warning note beware careful first second third lastly finally rule advice tip \
    hint answer question simple easy truth fact price cost total aye yes no well here now so however but and also again \
    honestly mind see behold important reminder directions plus besides fine right";
const ROLES: &str = "user player assistant system human narrator you me npc guard man woman boy girl child stranger merchant \
    traveller traveler visitor customer villager innkeeper soldier";
/// Verbs that narrate whoever their subject is.
const GESTURES: &str = "nod sigh shrug chuckl grin smile frown grunt lean wipe paus glanc gestur scoff snort squint wink \
    smirk scowl grimac glare beam";
/// Verbs that narrate when a body part or a direction follows.
const MOVES: &str =
    "look turn rais shake cross rub fold narrow clear tilt step scratch stroke roll walk furrow";
const MOVED: &str = "up back away closer forward hand hands head eye eyes eyebrow eyebrows brow arms throat chin beard";
const SOUNDS: &str = "laugh cough whisper mutter grumbl spit yawn hum stare point wave silenc sniff gasp groan hesit";
const SAYING: &str = "says said replies replied answers answered asks asked mutters muttered grunts grunted growls adds \
    whispers whispered snaps responds responded exclaims sighs laughs chuckles continues";

/// The text so far does not settle the question.
#[derive(Debug)]
pub struct Undecided;
pub type Decided<T> = Result<T, Undecided>;

#[derive(PartialEq)]
pub enum Speaker {
    Npc,
    Other,
}

#[derive(Default)]
pub struct Text<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The start of a token that is still growing.
    pub unsettled: &'a str,
    /// That start may turn out to be a name.
    pub name_ahead: bool,
    pub ended: bool,
}

impl<'a> Text<'a> {
    pub fn token(&self, at: usize) -> Decided<Token<'a>> {
        self.tokens
            .get(at)
            .copied()
            .or(self.ended.then_some(Token { kind: Kind::End, text: "" }))
            .ok_or(Undecided)
    }

    pub fn kind(&self, at: usize) -> Decided<Kind> {
        Ok(self.token(at)?.kind)
    }

    /// A token's first character, which is known before the token is whole.
    pub fn initial(&self, at: usize) -> Decided<Option<char>> {
        match self.unsettled.chars().next().filter(|_| at == self.tokens.len()) {
            None => Ok(self.token(at)?.text.chars().next()),
            known => Ok(known),
        }
    }

    pub fn skip(&self, mut at: usize, characters: &str) -> Decided<usize> {
        while self.initial(at)?.is_some_and(|c| characters.contains(c))
            && matches!(self.kind(at)?, Kind::Space | Kind::Mark(_))
        {
            at += 1;
        }
        Ok(at)
    }

    /// The word `count` words on from the one at `at`, or "" if anything but spaces intervenes.
    fn word_after(&self, mut at: usize, count: usize) -> Decided<&'a str> {
        for _ in 0..count {
            if self.kind(at + 1)? != Kind::Space
                || !self.initial(at + 2)?.is_some_and(char::is_alphabetic)
            {
                return Ok("");
            }
            at += 2;
        }
        Ok(self.token(at)?.text)
    }

    /// A speaker's label, and where what follows it begins. `opening` is the start of the
    /// reply, where only capitals are waited for.
    pub fn label(
        &self,
        start: usize,
        opening: bool,
        own_line: bool,
    ) -> Decided<Option<(Speaker, usize)>> {
        let first = self.skip(start, "*_[")?;
        let (mut at, mut words) = (first, Vec::new());
        loop {
            let token = self.token(at)?;
            if !matches!(token.kind, Kind::Word | Kind::NpcName | Kind::PlayerName) {
                return Ok(None);
            }
            words.push(token);
            let unspaced = token.text.starts_with(is_unspaced);
            let next = if unspaced { at + 1 } else { at + 2 };
            let goes_on = words.len() < if unspaced { 6 } else { 3 }
                && (unspaced || self.kind(at + 1)? == Kind::Space)
                && self
                    .initial(next)?
                    .is_some_and(|c| c.is_alphanumeric() && (!opening || !c.is_lowercase()));
            if !goes_on {
                break;
            }
            at = next;
        }
        let mut colon = self.skip(at + 1, "*_] ")?;
        if self.initial(colon)? == Some('(') {
            colon = self.skip(self.closer(colon)? + 1, "*_")?;
        }
        if !matches!(self.initial(colon)?, Some(':' | '：')) {
            return Ok(None);
        }
        let speech = self.after_label(colon, first > start)?;
        let (head, last) = (words[0], words[words.len() - 1]);
        let all_named = words.iter().all(|word| !word.text.starts_with(char::is_lowercase));
        let alone = words.len() == 1;
        let leads_in =
            listed(LEAD_INS, head.text) || head.text.starts_with(|c: char| c.is_ascii_digit());
        if leads_in && head.kind == Kind::Word {
            return Ok(None);
        }
        let names_npc = words.iter().any(|word| word.kind == Kind::NpcName) && (all_named || alone);
        if names_npc || (alone && listed("assistant npc me", head.text)) {
            return Ok(Some((Speaker::Npc, speech)));
        }
        let is_known = alone && (head.kind == Kind::PlayerName || listed(ROLES, head.text));
        let could_be_speaker = all_named || (listed(ROLES, last.text) && !is_grammar(last.text));
        // Within a line, "Wren: my daughter" explains, and "Wren: Mother!" speaks.
        let is_label = is_known
            || (could_be_speaker
                && (own_line || !self.initial(speech)?.is_some_and(char::is_lowercase)));
        Ok(is_label.then_some((Speaker::Other, speech)))
    }

    fn after_label(&self, colon: usize, decorated: bool) -> Decided<usize> {
        self.skip(if decorated { self.skip(colon + 1, "*_")? } else { colon + 1 }, " ")
    }

    /// Where the bracket or the emphasis that opens at `at` closes, or its line ends.
    pub fn closer(&self, at: usize) -> Decided<usize> {
        let Kind::Mark(opener) = self.kind(at)? else { return Ok(at) };
        let closing = match opener {
            '(' => ')',
            '[' => ']',
            '（' => '）',
            same => same,
        };
        let mut at = self.skip(at, opener.encode_utf8(&mut [0; 4]))?;
        loop {
            match self.kind(at)? {
                Kind::Mark(c) if c == closing => {
                    return Ok(self.skip(at, closing.encode_utf8(&mut [0; 4]))? - 1);
                }
                Kind::Newline | Kind::End => return Ok(at - 1),
                _ => at += 1,
            }
        }
    }

    /// If a stage direction opens at `at`, where it ends. Emphasis and asides are speech.
    pub fn direction(&self, at: usize, between_sentences: bool) -> Decided<Option<usize>> {
        let Kind::Mark(opener @ ('*' | '_' | '(' | '[' | '（')) = self.kind(at)? else {
            return Ok(None);
        };
        let joined = !between_sentences && at > 0 && self.tokens[at - 1].kind == Kind::Word;
        if (opener == '_' && joined) || (!between_sentences && self.kind(at + 1)? == Kind::Space) {
            return Ok(None);
        }
        let end = self.closer(at)? + 1;
        let words: Vec<&Token<'_>> = self.tokens[at..end]
            .iter()
            .filter(|token| token.text.contains(char::is_alphanumeric))
            .collect();
        let acts = words.iter().take(2).any(|word| {
            listed_in(&[GESTURES, SOUNDS], &stem(word.text))
                || (listed(MOVES, &stem(word.text))
                    && (word.text.ends_with('s') || word.text.ends_with("ing")))
        });
        let is_direction = if acts {
            true
        } else if between_sentences {
            // "*Never* go there" runs on, and bold type is never a direction.
            let runs_on = self
                .initial(self.skip(end, " ")?)?
                .is_some_and(|c| c.is_lowercase() || c == ',' || is_terminator(c));
            !"*_".contains(opener) || !(runs_on || self.kind(at + 1)? == Kind::Mark(opener))
        } else {
            opener == '*'
                && words.len() > 1
                && words[0].text.ends_with('s')
                && !is_capitalised(words[0].text)
                && !is_grammar(words[0].text)
        };
        Ok(is_direction.then_some(end))
    }

    /// Whether the sentence at `at` tells what someone does, as a story would.
    pub fn is_narration(&self, at: usize) -> Decided<bool> {
        let subject = self.token(at)?;
        let word = |count: usize| self.word_after(at, count);
        let acts = |count: usize, third_person: bool| -> Decided<bool> {
            let verb = word(count)?;
            if third_person && !(verb.ends_with('s') || is_past(verb)) {
                return Ok(false);
            }
            let root = stem(verb);
            // Someone may well have smiled once; only the present tense is sure to narrate.
            Ok(!is_past(verb)
                && (listed(GESTURES, &root)
                    || (listed(MOVES, &root)
                        && (listed(MOVED, word(count + 1)?) || listed(MOVED, word(count + 2)?)))))
        };
        Ok(match subject.kind {
            Kind::NpcName | Kind::PlayerName if self.kind(at + 1)? == Kind::Mark('\'') => {
                self.token(at + 2)?.text == "s"
                    && listed(
                        "eyes face voice gaze expression brow lips hands",
                        self.word_after(at + 2, 1)?,
                    )
            }
            Kind::NpcName | Kind::PlayerName => match word(1)? {
                "is" | "was" => {
                    let praises_name = subject.kind == Kind::PlayerName && word(2)? == "a";
                    !(praises_name || listed("my your it what the", word(2)?))
                }
                verb => {
                    (verb.ends_with('s') || is_past(verb) || verb.ends_with("ly"))
                        && !is_capitalised(verb)
                        && !listed("as yes", verb)
                }
            },
            _ if listed("i you", subject.text) => acts(1, false)?,
            _ if listed("he she", subject.text) => acts(1, true)?,
            _ if subject.text == "The" => !is_grammar(word(1)?) && acts(2, true)?,
            _ if subject.text == "With" => {
                word(1)? == "a"
                    && [word(2)?, word(3)?].iter().any(|word| listed(GESTURES, &stem(word)))
            }
            _ => {
                subject.text.ends_with("ing")
                    && listed_in(&[GESTURES, MOVES], &stem(subject.text))
                    && listed("her his up", word(1)?)
            }
        })
    }

    /// Whether "Brenna says" or the like begins at `at`.
    pub fn is_speech_tag(&self, at: usize, after_quote: bool) -> Decided<bool> {
        let is_npc = |token: Token<'_>| {
            token.kind == Kind::NpcName || (after_quote && listed("he she i", token.text))
        };
        let is_other_word =
            !self.name_ahead && !SAYING.split(' ').any(|verb| verb.starts_with(self.unsettled));
        if at == self.tokens.len() && is_other_word && !after_quote {
            return Ok(false);
        }
        let first = self.token(at)?;
        Ok(if is_npc(first) {
            listed_in(&[SAYING, "say reply"], self.word_after(at, 1)?)
        } else {
            listed(SAYING, first.text)
                && self.kind(at + 1)? == Kind::Space
                && is_npc(self.token(at + 2)?)
        })
    }
}

/// Whether a sentence is addressed to someone, as speech is and scenery is not.
pub fn is_addressed(sentence: &str) -> bool {
    sentence.ends_with(['?', '!'])
        || sentence
            .split(|c: char| !c.is_alphabetic())
            .any(|word| listed_in(&[FIRST_PERSON, SECOND_PERSON], word))
}
