//! SentencePiece vocabularies, which write a space as `▁` and may put one before every text.

use std::{cmp::Reverse, collections::HashSet};

use tokenizers::{
    AddedToken, ModelWrapper, PreTokenizerWrapper, Tokenizer,
    models::bpe::{BPE, Vocab},
    normalizers::{Prepend, Replace, Sequence},
    processors::template::TemplateProcessing,
};

const SPACE: &str = "▁";
/// In bytes. Finding a piece's halves takes the square of its length, and real ones are far shorter.
const LONGEST_MERGED: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Reached by merging two shorter ones.
    Normal,
    Unknown,
    Control,
    /// Taken whole wherever a text spells it.
    UserDefined,
    Byte,
}

pub struct Entry {
    pub text: String,
    pub score: f32,
    pub kind: Kind,
    /// White space after it is dropped.
    pub trims: bool,
}

/// A tokenizer that is set up as those in model folders are.
pub fn tokenizer(
    entries: &[Entry],
    is_prefixed: bool,
    opening: Option<u32>,
) -> tokenizers::Result<Tokenizer> {
    // These are looked for before spaces are rewritten.
    let spelling = |entry: &Entry| match entry.kind {
        Kind::UserDefined => entry.text.replace(SPACE, " "),
        _ => entry.text.clone(),
    };
    let vocab: Vocab = entries.iter().map(spelling).zip(0..).collect();
    let mut model = BPE::builder().vocab_and_merges(vocab, merges(entries)).byte_fallback(true);
    if let Some(unknown) = entries.iter().find(|entry| entry.kind == Kind::Unknown) {
        model = model.unk_token(unknown.text.clone()).fuse_unk(true);
    }
    let mut tokenizer = Tokenizer::new(model.build()?);
    let prefix = is_prefixed.then(|| Prepend::new(SPACE.into()).into());
    let steps = prefix.into_iter().chain([Replace::new(" ", SPACE)?.into()]);
    tokenizer.with_normalizer(Some(Sequence::new(steps.collect())))?;
    let whole = entries.iter().filter(|entry| !matches!(entry.kind, Kind::Normal | Kind::Byte));
    tokenizer.add_tokens(whole.map(|entry| {
        AddedToken::from(spelling(entry), entry.kind != Kind::UserDefined)
            .normalized(false)
            .rstrip(entry.trims)
    }))?;
    if let Some(id) = opening {
        let mut template = TemplateProcessing::builder();
        template.try_single("opening $0")?.special_tokens(vec![("opening", id)]);
        tokenizer.with_post_processor(Some(template.build()?));
    }
    Ok(tokenizer)
}

/// SentencePiece joins the two neighbours that make the piece with the best score.
fn merges(entries: &[Entry]) -> Vec<(String, String)> {
    let normal = || entries.iter().filter(|entry| entry.kind == Kind::Normal);
    let known: HashSet<&str> = normal().map(|entry| entry.text.as_str()).collect();
    let mut merges = Vec::new();
    for (place, entry) in normal().filter(|entry| entry.text.len() <= LONGEST_MERGED).enumerate() {
        // Runs of spaces share one score, and grow from the left.
        let place = if entry.text.trim_matches('▁').is_empty() { usize::MAX } else { place };
        for (cut, _) in entry.text.char_indices().skip(1) {
            let (left, right) = entry.text.split_at(cut);
            if known.contains(left) && known.contains(right) {
                merges.push((entry.score, (place, Reverse(cut)), left, right));
            }
        }
    }
    merges.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    merges.into_iter().map(|(.., left, right)| (left.into(), right.into())).collect()
}

#[derive(Clone, Copy)]
pub struct Spacing {
    /// The model expects a space before a text, and after each control token.
    pub is_prefixed: bool,
}

impl Spacing {
    /// If `tokenizer` is of this kind, stops it from adding spaces, as most of what we encode
    /// continues some text.
    pub fn take_from(tokenizer: &mut Tokenizer) -> tokenizers::Result<Option<Self>> {
        let probe = tokenizer.encode_fast("a a", false)?;
        let is_spaced =
            |id: &u32| tokenizer.id_to_token(*id).is_some_and(|text| text.starts_with(SPACE));
        let first = probe.get_ids().iter().position(is_spaced);
        if first.is_none() || !matches!(tokenizer.get_model(), ModelWrapper::BPE(_)) {
            return Ok(None);
        }
        let is_prefixed = first == Some(0);
        if is_prefixed {
            tokenizer.with_normalizer(Some(Replace::new(" ", SPACE)?))?;
            tokenizer.with_pre_tokenizer(None::<PreTokenizerWrapper>);
        }
        Ok(Some(Self { is_prefixed }))
    }
}

/// Keeps a leading space. The library's decoder drops that, and also a whole run of bytes
/// when its last character is unfinished, which would take back text that was streamed.
pub fn decode(pieces: impl Iterator<Item = String>) -> String {
    let mut bytes = Vec::new();
    for piece in pieces {
        let digits = piece.strip_prefix("<0x").and_then(|rest| rest.strip_suffix('>'));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(piece.replace(SPACE, " ").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}
