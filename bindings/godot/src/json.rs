//! Godot's values to JSON and back. Godot's own parser would turn every whole number into a float.

use godot::prelude::*;
use serde_json::Value;

use crate::handle::Result;

/// Deeper than any argument. It stops a dictionary that holds itself.
const MAX_DEPTH: usize = 8;

pub fn to_json(value: &Variant) -> Result<Value> {
    nested(value, 0)
}

fn nested(value: &Variant, depth: usize) -> Result<Value> {
    if depth > MAX_DEPTH {
        return Err(format!("an argument is nested more than {MAX_DEPTH} deep"));
    }
    let inner = |value: Variant| nested(&value, depth + 1);
    Ok(match value.get_type() {
        VariantType::NIL => Value::Null,
        VariantType::BOOL => value.to::<bool>().into(),
        VariantType::INT => value.to::<i64>().into(),
        VariantType::FLOAT => value.to::<f64>().into(),
        VariantType::STRING | VariantType::STRING_NAME => value.to_string().into(),
        VariantType::PACKED_STRING_ARRAY => {
            value.to::<PackedStringArray>().as_slice().iter().map(GString::to_string).collect()
        }
        VariantType::ARRAY => {
            value.to::<AnyArray>().iter_shared().map(inner).collect::<Result<_>>()?
        }
        VariantType::DICTIONARY => value
            .to::<AnyDictionary>()
            .iter_shared()
            .map(|(key, value)| Ok((key.to_string(), inner(value)?)))
            .collect::<Result<_>>()?,
        _ => return Err(format!("{value} is no number, string, bool, array or dictionary")),
    })
}

pub fn to_variant(json: &Value) -> Variant {
    match json {
        Value::Null => Variant::nil(),
        Value::Bool(flag) => flag.to_variant(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.to_variant(),
            None => number.as_f64().unwrap_or_default().to_variant(),
        },
        Value::String(text) => text.to_variant(),
        Value::Array(values) => values.iter().map(to_variant).collect::<VarArray>().to_variant(),
        Value::Object(entries) => {
            let mut dictionary = VarDictionary::new();
            for (key, value) in entries {
                dictionary.set(&key.to_variant(), &to_variant(value));
            }
            dictionary.to_variant()
        }
    }
}
