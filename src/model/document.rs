//! Parses one document of JSON or YAML, from a file or from a bundle, within limits that `docs/tickets.md` states.

use std::cell::Cell;
use std::fmt;

use regex::regex;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// The API server refuses objects over 3 MiB.
pub const MAX_BYTES: usize = 8 << 20;
/// With its YAML aliases expanded.
const MAX_VALUES: usize = 500_000;
/// The YAML and JSON parsers have the same limit built in.
pub const MAX_NESTING: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("it is cut short or damaged (not valid YAML or JSON)")]
    Invalid,
    #[error("a document in it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    Size,
    #[error(
        "a document in it has, or its YAML aliases expand to, more than the limit of {MAX_VALUES} values or {} MiB",
        MAX_BYTES >> 20
    )]
    Values,
    #[error("it is nested deeper than the limit of {MAX_NESTING} levels")]
    Nesting,
}

pub fn parse(text: &str) -> Result<Value, Refusal> {
    if text.len() > MAX_BYTES {
        return Err(Refusal::Size);
    }
    let budget = Budget::default();
    let seed = Bounded { budget: &budget };
    let outcome = if serde_json::from_str::<IgnoredAny>(text).is_ok() {
        seed.deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|error| error.to_string())
    } else {
        check_before_yaml(text)?;
        seed.deserialize(yaml_serde::Deserializer::from_str(text)).map_err(|error| error.to_string())
    };
    outcome.map_err(|error| match budget.exceeded.get() {
        Some(refusal) => refusal,
        None if error.contains("recursion limit") => Refusal::Nesting,
        None if error.contains("repetition limit") => Refusal::Values,
        None => Refusal::Invalid,
    })
}

/// The documents of a file of manifests, without the empty ones.
pub fn each_in(text: &str) -> impl Iterator<Item = Result<Value, Refusal>> {
    let texts: Vec<&str> =
        match serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().collect::<Result<Vec<_>, _>>() {
            Ok(values) => values.into_iter().map(RawValue::get).collect(),
            Err(_) => regex!(r"(?m)^---[ \t]*(#.*)?\r?$").split(text).collect(),
        };
    texts.into_iter().map(parse).filter(|document| !matches!(document, Ok(Value::Null)))
}

/// The YAML parser takes in a whole document before any of it can be counted, and in a time that grows with the
/// square of its brackets' depth. Brackets within strings count here too, so there is room for those.
pub fn check_before_yaml(text: &str) -> Result<(), Refusal> {
    let (mut separators, mut depth, mut previous) = (0, 0_usize, 0);
    for byte in text.bytes() {
        separators += usize::from(matches!(byte, b',' | b'\n' | b'[' | b'{'));
        match (std::mem::replace(&mut previous, byte), byte) {
            (0x1b, _) => {}
            (_, b'[' | b'{') if depth > 8 * MAX_NESTING => return Err(Refusal::Nesting),
            (_, b'[' | b'{') => depth += 1,
            (_, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    if separators > MAX_VALUES { Err(Refusal::Values) } else { Ok(()) }
}

#[derive(Default)]
struct Budget {
    values: Cell<usize>,
    bytes: Cell<usize>,
    exceeded: Cell<Option<Refusal>>,
}

/// Builds a JSON value, and stops when that grows past the limits, as it can through aliases.
#[derive(Clone, Copy)]
struct Bounded<'a> {
    budget: &'a Budget,
}

impl Bounded<'_> {
    fn count<E: de::Error>(self, value: Value) -> Result<Value, E> {
        let Budget { values, bytes, exceeded } = self.budget;
        values.update(|count| count + 1);
        bytes.update(|count| count + value.as_str().map_or(0, str::len));
        if values.get() > MAX_VALUES || bytes.get() > MAX_BYTES {
            exceeded.set(Some(Refusal::Values));
            return Err(E::custom(Refusal::Values));
        }
        Ok(value)
    }
}

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.count(deserializer.deserialize_any(self)?)
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: de::Error>(self, scalar: $type) -> Result<Value, E> {
            Ok(scalar.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value with no tag")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_u128<E: de::Error>(self, huge: u128) -> Result<Value, E> {
        Ok((huge as f64).into())
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some((key, value)) = entries.next_entry_seed(self, self)? {
            if key == "<<" {
                let merged = if let Value::Array(maps) = value { maps } else { vec![value] };
                for (key, value) in merged.iter().filter_map(Value::as_object).flatten() {
                    fields.entry(key).or_insert_with(|| value.clone());
                }
                continue;
            }
            fields.insert(key.as_str().map_or_else(|| key.to_string(), str::to_owned), value);
        }
        Ok(fields.into())
    }
}
