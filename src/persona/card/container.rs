//! Takes a card's JSON out of a PNG picture or a CHARX archive.

use std::io::{Cursor, Read};

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use flate2::read::ZlibDecoder;
use zip::ZipArchive;

use crate::{
    error::{Error, Result},
    files::{MAX_TEXT_BYTES, text_of},
};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
const JPEG: &[u8] = b"\xFF\xD8\xFF";
/// All that an archive may say it holds, although only its card is unpacked.
const MAX_UNPACKED_BYTES: u128 = 512 << 20;
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// `None` if `bytes` are neither a picture nor an archive.
pub fn unwrapped(shown: &str, bytes: &[u8]) -> Result<Option<String>> {
    let is_other_picture =
        bytes.starts_with(JPEG) || bytes.starts_with(b"RIFF") || bytes.starts_with(b"GIF8");
    let card = match bytes.strip_prefix(PNG) {
        Some(chunks) => from_png(shown, chunks)?,
        None if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06") => {
            from_archive(shown, bytes)?
        }
        // Some editors put the archive behind a JPEG.
        None if is_other_picture => match ZipArchive::new(Cursor::new(bytes)) {
            Ok(_) => from_archive(shown, bytes)?,
            Err(_) => return Err(no_card(shown)),
        },
        None => return Ok(None),
    };
    text_of(&format!("the card in {shown}"), &card).map(Some)
}

fn no_card(shown: &str) -> Error {
    Error::input(format!(
        "{shown} is a picture with no character card in it; chat programs and image editors strip cards, so get the original PNG, or its JSON"
    ))
}

fn cut_off(shown: &str, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("{shown} is cut off or damaged ({cause}); download or export it again"))
}

/// Stops one byte past the limit, which is then refused as text.
fn unpacked(shown: &str, packed: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    packed
        .take(MAX_TEXT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| cut_off(shown, cause))?;
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(Error::input(format!(
            "the card in {shown} unpacks past the limit of {} MB; export it again with less text",
            MAX_TEXT_BYTES >> 20
        )));
    }
    Ok(bytes)
}

/// Walks the chunks without decoding the picture. `ccv3` wins over `chara`.
fn from_png(shown: &str, mut rest: &[u8]) -> Result<Vec<u8>> {
    let mut found: Option<(bool, &[u8], &[u8])> = None;
    loop {
        let chunk = rest.split_first_chunk::<4>().and_then(|(length, rest)| {
            let (kind, rest) = rest.split_at_checked(4)?;
            let (data, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
            Some((kind, data, rest.get(4..)?))
        });
        let (kind, data, after) = chunk.ok_or_else(|| cut_off(shown, "the picture has no end"))?;
        rest = after;
        match kind {
            b"IEND" => break,
            b"tEXt" | b"zTXt" | b"iTXt" => {
                let mut parts = data.splitn(2, |&byte| byte == 0);
                let (key, value) =
                    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
                let is_v3 = key.eq_ignore_ascii_case(b"ccv3");
                if is_v3 || (key.eq_ignore_ascii_case(b"chara") && found.is_none_or(|(v3, ..)| !v3))
                {
                    found = Some((is_v3, kind, value));
                }
            }
            _ => {}
        }
    }
    let (_, kind, value) = found.ok_or_else(|| no_card(shown))?;
    let (is_packed, value) = match (kind, value) {
        (b"zTXt", [_method, value @ ..]) => (true, value),
        // A language and a translated key come first.
        (b"iTXt", [is_packed, _method, rest @ ..]) => {
            (*is_packed == 1, rest.splitn(3, |&byte| byte == 0).nth(2).unwrap_or_default())
        }
        _ => (false, value),
    };
    let mut text =
        if is_packed { unpacked(shown, ZlibDecoder::new(value))? } else { value.to_vec() };
    if text.trim_ascii_start().starts_with(b"{") {
        return Ok(text);
    }
    text.retain(|byte| !byte.is_ascii_whitespace());
    BASE64.decode(text).map_err(|_| cut_off(shown, "its card is not base64"))
}

fn from_archive(shown: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| cut_off(shown, cause))?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES) {
        return Err(Error::input(format!(
            "{shown} unpacks past the limit of {} MB; export the card without its assets",
            MAX_UNPACKED_BYTES >> 20
        )));
    }
    // An archive made from a folder has the card one level down.
    let is_card = |name: &String| {
        name.rsplit(['/', '\\']).next().is_some_and(|last| last.eq_ignore_ascii_case("card.json"))
    };
    let name =
        archive.file_names().flatten().map(String::from).filter(is_card).min_by_key(String::len);
    let name = name.ok_or_else(|| {
        Error::input(format!("{shown} holds no card.json; export the character as CHARX again"))
    })?;
    unpacked(shown, archive.by_name(&name).map_err(|cause| cut_off(shown, cause))?)
}
