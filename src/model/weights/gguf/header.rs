//! What comes before a GGUF file's data. candle's reader gives up at a tensor type that it lacks.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader, Read, Take},
};

use candle_core::quantized::gguf_file::Value;

/// Real headers, which are mostly the vocabulary, stay under a tenth of these.
const MAX_BYTES: u64 = 256 << 20;
const MAX_VALUES: u64 = 1 << 23;
const MAX_TENSORS: u64 = 1 << 16;

pub type Metadata = HashMap<String, Value>;

pub struct Header {
    pub metadata: Metadata,
    pub tensors: Vec<Listed>,
    /// Where in the file the tensors' offsets count from.
    pub data: u64,
}

pub struct Listed {
    pub name: String,
    /// Outermost first.
    pub sides: Vec<usize>,
    pub type_number: u32,
    pub offset: u64,
}

struct Reader<'a> {
    input: Take<BufReader<&'a File>>,
    version: u32,
    values_left: u64,
}

fn invalid(fault: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, fault)
}

impl Header {
    /// Reads on from just after the four bytes that name the format.
    pub fn read(file: &File) -> io::Result<Self> {
        let input = BufReader::new(file).take(MAX_BYTES);
        let mut reader = Reader { input, version: 0, values_left: MAX_VALUES };
        reader.version = reader.word()?;
        if !(1..=3).contains(&reader.version) {
            return Err(invalid(format!("its version is {}, not 1 to 3", reader.version)));
        }
        let (tensors, keys) = (reader.count(MAX_TENSORS, "tensors")?, reader.values()?);
        let mut metadata = Metadata::new();
        for _ in 0..keys {
            let (key, kind) = (reader.text()?, reader.word()?);
            metadata.insert(key, reader.value(kind, 0)?);
        }
        let tensors = (0..tensors).map(|_| reader.tensor()).collect::<io::Result<_>>()?;
        let alignment = metadata.get("general.alignment").map_or(Some(32), integer);
        let end = 4 + MAX_BYTES - reader.input.limit();
        let data = alignment.and_then(|alignment| end.checked_next_multiple_of(alignment));
        let data = data.ok_or_else(|| invalid("its alignment is no positive number".into()))?;
        Ok(Self { metadata, tensors, data })
    }
}

/// Writers differ in which type they give a number.
pub fn integer(value: &Value) -> Option<u64> {
    match *value {
        Value::I8(number) => number.try_into().ok(),
        Value::I16(number) => number.try_into().ok(),
        Value::I32(number) => number.try_into().ok(),
        Value::I64(number) => number.try_into().ok(),
        _ => value.to_u64().ok(),
    }
}

impl Reader<'_> {
    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).map(|()| bytes)
    }

    fn word(&mut self) -> io::Result<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn count(&mut self, limit: u64, things: &str) -> io::Result<u64> {
        let count =
            if self.version == 1 { self.word()?.into() } else { u64::from_le_bytes(self.bytes()?) };
        if count > limit {
            return Err(invalid(format!("it claims {count} {things} where the limit is {limit}")));
        }
        Ok(count)
    }

    fn values(&mut self) -> io::Result<u64> {
        let count = self.count(self.values_left, "values")?;
        self.values_left -= count;
        Ok(count)
    }

    fn text(&mut self) -> io::Result<String> {
        let (length, mut bytes) = (self.count(self.input.limit(), "bytes of text")?, Vec::new());
        if self.input.by_ref().take(length).read_to_end(&mut bytes)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // Some writers end their strings as C does.
        Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').into())
    }

    fn value(&mut self, kind: u32, depth: usize) -> io::Result<Value> {
        Ok(match kind {
            0 => Value::U8(u8::from_le_bytes(self.bytes()?)),
            1 => Value::I8(i8::from_le_bytes(self.bytes()?)),
            2 => Value::U16(u16::from_le_bytes(self.bytes()?)),
            3 => Value::I16(i16::from_le_bytes(self.bytes()?)),
            4 => Value::U32(self.word()?),
            5 => Value::I32(i32::from_le_bytes(self.bytes()?)),
            6 => Value::F32(f32::from_le_bytes(self.bytes()?)),
            7 => Value::Bool(self.bytes()? != [0]),
            8 => Value::String(self.text()?),
            9 if depth < 8 => {
                let (kind, count) = (self.word()?, self.values()?);
                let items = (0..count).map(|_| self.value(kind, depth + 1));
                Value::Array(items.collect::<io::Result<_>>()?)
            }
            9 => return Err(invalid("its lists are nested over 8 deep".into())),
            10 => Value::U64(u64::from_le_bytes(self.bytes()?)),
            11 => Value::I64(i64::from_le_bytes(self.bytes()?)),
            12 => Value::F64(f64::from_le_bytes(self.bytes()?)),
            _ => return Err(invalid(format!("it has a value of the unknown type {kind}"))),
        })
    }

    fn tensor(&mut self) -> io::Result<Listed> {
        let (name, rank) = (self.text()?, self.word()?);
        if !(1..=4).contains(&rank) {
            return Err(invalid(format!("tensor {name} has {rank} dimensions")));
        }
        let mut sides = Vec::new();
        for _ in 0..rank {
            sides.insert(0, self.count(u32::MAX.into(), "rows or columns")? as usize);
        }
        let (type_number, offset) = (self.word()?, u64::from_le_bytes(self.bytes()?));
        Ok(Listed { name, sides, type_number, offset })
    }
}
