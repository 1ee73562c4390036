//! R's binary serialisation, as `saveRDS` and `save` write it.
//!
//! Only data are read. A file that holds functions or environments is refused.

use std::borrow::Cow;
use std::io::{self, BufReader, Read};

use foldhash::HashMap;
use gibbous_data::Array;

use super::value::Value;
use crate::Error;
use crate::data::Loaded;
use crate::data::budget::Budget;
use crate::file::check_size;

/// How deep lists and attributes may nest.
const MAX_NESTING: usize = 64;

/// Vectors are unpacked so many bytes at a time, which stay in the cache until they are converted.
const CHUNK_BYTES: usize = 1 << 17;

// The type codes, which fill the low byte of each item's flags.
const SYMBOL: u8 = 1;
const PAIR: u8 = 2;
const STRING: u8 = 9;
const LOGICALS: u8 = 10;
const INTEGERS: u8 = 13;
const DOUBLES: u8 = 14;
const STRINGS: u8 = 16;
const LIST: u8 = 19;
const POINTER: u8 = 22;
const COMPACT: u8 = 238;
const NULL: u8 = 254;
const REFERENCE: u8 = 255;

const HAS_ATTRIBUTES: u32 = 1 << 9;
const HAS_TAG: u32 = 1 << 10;
const IS_LATIN_1: u32 = 1 << 14;

/// Reads a named list or a data frame, or a workspace. A lone array takes the name `stem`.
pub fn parse_rds(bytes: Vec<u8>, stem: &str) -> Result<Loaded, Error> {
    let packed = &bytes[..];
    let source: Box<dyn Read> = match packed {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
        [b'B', b'Z', b'h', ..] => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
        [0xfd, b'7', b'z', ..] => Box::new(lzma_rust2::XzReader::new(packed, true)),
        _ => Box::new(packed),
    };
    let mut stream = Stream {
        source: BufReader::with_capacity(CHUNK_BYTES, source),
        taken: 0,
        latest: Vec::new(),
        references: Vec::new(),
        budget: Budget::default(),
        depth: 0,
    };
    let is_workspace = stream.header()?;
    let value = stream.item()?;
    stream.finish()?;
    let mut loaded = Loaded::default();
    match (value, is_workspace) {
        (Value::List { items, .. }, true) => {
            let is_alone = items.len() == 1;
            items
                .into_iter()
                .try_for_each(|(name, value)| value.assign(name, is_alone, &mut loaded))?;
        }
        (list @ Value::List { .. }, false) => list.spread_into(&mut loaded)?,
        (value, _) => value.assign(stem.to_owned(), true, &mut loaded)?,
    }
    Ok(loaded)
}

struct Stream<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    /// How many bytes have been read, and the last run of them.
    taken: u64,
    latest: Vec<u8>,
    /// The symbols met so far, to which later items refer by position.
    references: Vec<String>,
    budget: Budget,
    depth: usize,
}

fn damaged() -> Error {
    Error::new("the file is cut short or damaged")
}

impl Stream<'_> {
    #[inline]
    fn count(&mut self, bytes: usize) -> Result<(), Error> {
        self.taken += bytes as u64;
        check_size(self.taken)
    }

    /// Memory is taken only as the bytes arrive, since a damaged count may be anything.
    fn bytes(&mut self, count: usize) -> Result<&[u8], Error> {
        self.count(count)?;
        let mut filled = 0;
        while filled < count {
            let end = count.min(filled + CHUNK_BYTES);
            self.latest.resize(self.latest.len().max(end), 0);
            self.source.read_exact(&mut self.latest[filled..end]).map_err(|_| damaged())?;
            filled = end;
        }
        Ok(&self.latest[..count])
    }

    #[inline]
    fn word(&mut self) -> Result<u32, Error> {
        let mut word = [0; 4];
        self.count(word.len())?;
        self.source.read_exact(&mut word).map_err(|_| damaged())?;
        Ok(u32::from_be_bytes(word))
    }

    /// The checksum of a compressed file comes at its end.
    fn finish(mut self) -> Result<(), Error> {
        let mut rest = self.source.by_ref().take(crate::MAX_FILE_BYTES);
        check_size(self.taken + io::copy(&mut rest, &mut io::sink()).map_err(|_| damaged())?)
    }

    /// Reads up to the first item, and says whether the file is a workspace.
    fn header(&mut self) -> Result<bool, Error> {
        let is_workspace = self.bytes(2)? == b"RD";
        let is_binary = match is_workspace {
            true => matches!(self.bytes(5)?, b"X2\nX\n" | b"X3\nX\n"),
            false => self.latest == b"X\n",
        };
        if !is_binary {
            return Err(Error::new("the file is not in R's binary format")
                .with_help("write it with `saveRDS`, leaving `ascii` and `compress` as they are"));
        }
        let version = self.word()?;
        // The versions of R that wrote the file and that can read it, then its native encoding.
        self.bytes(8)?;
        if version >= 3 {
            let length = self.word()?;
            self.bytes(length as usize)?;
        }
        Ok(is_workspace)
    }

    fn length(&mut self) -> Result<usize, Error> {
        let length = self.word()?;
        self.budget.take(&[length as usize])
    }

    /// A vector whose elements take `N` bytes each.
    fn numbers<const N: usize>(
        &mut self,
        convert: impl Fn([u8; N]) -> f64,
    ) -> Result<Value, Error> {
        let (length, mut values) = (self.length()?, Vec::new());
        while values.len() < length {
            let bytes = self.bytes(CHUNK_BYTES.min(N * (length - values.len())))?;
            values.extend(bytes.as_chunks().0.iter().map(|&element| convert(element)));
        }
        Ok(Value::Numbers(Array::vector(values)))
    }

    /// A vector of strings, of which a long one has few that differ.
    fn strings(&mut self) -> Result<Value, Error> {
        let (mut codes, mut array) = (HashMap::<String, f64>::default(), Array::default());
        for _ in 0..self.length()? {
            let code = |text: Cow<str>| {
                codes.get(&*text).copied().unwrap_or_else(|| {
                    array.levels.push(text.to_string());
                    *codes.entry(text.into_owned()).or_insert(array.levels.len() as f64)
                })
            };
            array.values.push(self.string()?.map_or(f64::NAN, code));
        }
        Ok(Value::Strings(Array { shape: vec![array.values.len()], ..array }))
    }

    fn item(&mut self) -> Result<Value, Error> {
        let flags = self.word()?;
        self.item_with(flags)
    }

    fn item_with(&mut self, flags: u32) -> Result<Value, Error> {
        if self.depth == MAX_NESTING {
            return Err(Error::new(format!("lists nest deeper than the limit of {MAX_NESTING}")));
        }
        self.depth += 1;
        let value = self.contents(flags);
        self.depth -= 1;
        value
    }

    fn contents(&mut self, flags: u32) -> Result<Value, Error> {
        let empty = || Value::Numbers(Array::vector(Vec::new()));
        let value = match flags as u8 {
            NULL => return Ok(empty()),
            PAIR => return self.pairs(flags),
            SYMBOL | REFERENCE => return Ok(Value::strings([Some(self.symbol(flags)?)])),
            COMPACT => return self.compact(),
            LOGICALS | INTEGERS => self.numbers(|word| match i32::from_be_bytes(word) {
                i32::MIN => f64::NAN,
                integer => integer.into(),
            })?,
            DOUBLES => self.numbers(f64::from_be_bytes)?,
            STRINGS => self.strings()?,
            LIST => {
                let items = (0..self.length()?).map(|_| Ok((String::new(), self.item()?)));
                Value::List { items: items.collect::<Result<_, Error>>()?, is_frame: false }
            }
            // Tables from readr and data.table carry one among their attributes.
            POINTER => {
                self.references.push(String::new());
                self.item().and_then(|_| self.item()).map(|_| empty())?
            }
            _ => {
                return Err(Error::new("the file holds something other than data, such as a function or a fitted model")
                    .with_help("save a list of vectors and arrays, or a plain data frame, with `saveRDS`"));
            }
        };
        if flags & HAS_ATTRIBUTES == 0 { Ok(value) } else { self.with_attributes(value) }
    }

    fn with_attributes(&mut self, mut value: Value) -> Result<Value, Error> {
        if let Value::List { items, .. } = self.item()? {
            items
                .into_iter()
                .try_for_each(|(name, attribute)| value.set_attribute(&name, attribute))?;
        }
        Ok(value)
    }

    fn string(&mut self) -> Result<Option<Cow<'_, str>>, Error> {
        let (flags, length) = (self.word()?, self.word()?);
        if flags as u8 != STRING {
            return Err(damaged());
        }
        if length == u32::MAX {
            return Ok(None);
        }
        let encoding =
            if flags & IS_LATIN_1 == 0 { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
        Ok(Some(encoding.decode_without_bom_handling(self.bytes(length as usize)?).0))
    }

    fn symbol(&mut self, flags: u32) -> Result<String, Error> {
        if flags as u8 == SYMBOL {
            let name = self.string()?.unwrap_or_default().into_owned();
            self.references.push(name.clone());
            return Ok(name);
        }
        let position = (flags as usize >> 8).wrapping_sub(1);
        let name = self
            .references
            .get(position)
            .filter(|_| flags as u8 == REFERENCE)
            .ok_or_else(damaged)?;
        self.budget.take(&[name.len()])?;
        Ok(name.clone())
    }

    /// A chain of tagged cells, as a list. A chain may end in a value, which is its last item.
    fn pairs(&mut self, mut flags: u32) -> Result<Value, Error> {
        let mut items = Vec::new();
        while flags as u8 == PAIR {
            if flags & HAS_ATTRIBUTES != 0 {
                self.item()?;
            }
            let name = match flags & HAS_TAG {
                0 => String::new(),
                _ => self.word().and_then(|flags| self.symbol(flags))?,
            };
            items.push((name, self.item()?));
            flags = self.word()?;
            if ![PAIR, NULL].contains(&(flags as u8)) {
                items.push((String::new(), self.item_with(flags)?));
            }
        }
        Ok(Value::List { items, is_frame: false })
    }

    /// A vector that R keeps as a recipe: a sequence, numbers to be shown as text, or a wrapper.
    fn compact(&mut self) -> Result<Value, Error> {
        let first = |value| match value {
            Value::List { items, .. } => {
                items.into_iter().next().map(|(_, item)| item).ok_or_else(damaged)
            }
            other => Ok(other),
        };
        let class = first(self.item()?)?.into_texts()?.concat();
        let value = match (class.as_str(), first(self.item()?)?) {
            ("compact_intseq" | "compact_realseq", Value::Numbers(recipe)) => {
                let [length, start, step] = recipe.values[..] else { return Err(damaged()) };
                let steps = 0..self.budget.take(&[length as usize])?;
                Value::Numbers(Array::vector(steps.map(|k| start + step * k as f64).collect()))
            }
            ("deferred_string", Value::Numbers(numbers)) => {
                Value::strings(numbers.values.iter().map(|x| (!x.is_nan()).then(|| x.to_string())))
            }
            (wrapper, value) if wrapper.starts_with("wrap_") => value,
            _ => {
                return Err(Error::new(format!(
                    "the file holds a vector of the unknown kind `{class}`"
                )));
            }
        };
        self.with_attributes(value)
    }
}
