//! From a path to bytes or text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::Error;

/// The most bytes read from one file, after decompression.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// The most values read from one data file or table.
pub const MAX_ELEMENTS: usize = 100_000_000;

/// The extension that names a file's format, in lower case and without `.gz`; empty if none.
pub fn format_extension(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    if is_compressed(path) { extension(&path.with_extension("")) } else { extension(path) }
}

/// Whether the name ends in `.gz`.
pub(crate) fn is_compressed(path: &Path) -> bool {
    extension(path) == "gz"
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file's contents, decompressed if its name ends in `.gz`, and its size on disk.
pub(crate) fn open(path: &Path) -> Result<(Box<dyn Read>, u64), Error> {
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    Ok((
        if is_compressed(path) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) },
        size,
    ))
}

/// Reads a whole file, decompressing it if its name ends in `.gz`.
pub fn read_bytes(path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    let path = path.as_ref();
    let read = || {
        let (contents, size) = open(path)?;
        check_size(size)?;
        read_limited(contents, size as usize)
    };
    read().map_err(|error| error.in_file(path))
}

/// Reads a stream to its end, unless it passes [`MAX_FILE_BYTES`].
pub(crate) fn read_limited(stream: impl Read, expected: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::with_capacity(expected + 1);
    stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    check_size(bytes.len() as u64).map(|()| bytes)
}

/// Refuses contents larger than [`MAX_FILE_BYTES`].
#[inline]
pub(crate) fn check_size(bytes: u64) -> Result<(), Error> {
    if bytes > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 30;
        return Err(Error::new(format!("the contents are larger than the limit of {limit} GiB")));
    }
    Ok(())
}

fn unreadable(error: io::Error) -> Error {
    Error::new(format!("cannot read the file: {error}"))
}

/// Reads UTF-8 text, or UTF-16 with a byte-order mark. Every line ends in `\n` alone.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    let text = read_text_lossy(&path)?;
    match text.find(char::REPLACEMENT_CHARACTER).or_else(|| text.find('\0')) {
        Some(offset) => Err(not_unicode().at_offset(&text, offset).in_file(path)),
        None => Ok(text),
    }
}

/// Like [`read_text`], but bytes that are not text become U+FFFD. For formats such as models,
/// where they may sit harmlessly in a comment and the parser refuses them anywhere else.
pub fn read_text_lossy(path: impl AsRef<Path>) -> Result<String, Error> {
    let bytes = read_bytes(path)?;
    let text = match encoding_rs::UTF_8.decode(&bytes).0 {
        // Keeping the buffer saves a copy of a large file.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).expect("the decoder has validated these bytes")
        }
        text => text.into_owned(),
    };
    Ok(with_plain_newlines(text).into_owned())
}

/// The text with every line ending in `\n` alone. An owned text is closed up where it lies.
pub(crate) fn with_plain_newlines<'a>(text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
    let text = text.into();
    let Some(first) = memchr::memchr(b'\r', text.as_bytes()) else { return text };
    let mut bytes = text.into_owned().into_bytes();
    let (mut kept, mut start) = (first, first);
    while start < bytes.len() {
        if bytes.get(start + 1) == Some(&b'\n') {
            start += 1;
        }
        bytes[start] = b'\n';
        let end = memchr::memchr(b'\r', &bytes[start..]).map_or(bytes.len(), |at| start + at);
        bytes.copy_within(start..end, kept);
        (kept, start) = (kept + end - start, end);
    }
    bytes.truncate(kept);
    String::from_utf8(bytes).expect("only ASCII was changed").into()
}

/// The fault of text in an encoding that is not read.
pub(crate) fn not_unicode() -> Error {
    Error::new("the text is not UTF-8; its encoding may be Windows-1252 or Latin-1")
        .with_help("save the file as UTF-8 (in Excel, \"CSV UTF-8\")")
}
