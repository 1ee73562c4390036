//! The pages of a Parquet column, with a check on the sizes that their headers claim. The library
//! allocates whatever they say, and a failed allocation cannot be caught.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length, SerializedPageReader};

/// A page may be this large whatever its chunk says, since some writers understate a chunk's size.
const HARMLESS_BYTES: u64 = 1 << 26;

/// The reader of one column in one row group.
pub(super) fn column_reader(
    file: &Arc<File>,
    chunk: &ColumnChunkMetaData,
    rows: usize,
) -> Result<ColumnReader> {
    let most_bytes = HARMLESS_BYTES.max(chunk.uncompressed_size() as u64);
    let source = Arc::new(Source { file: file.clone(), most_bytes });
    let reader = SerializedPageReader::new(source, chunk, rows, None)?;
    let deepest_level = chunk.column_descr().max_def_level() as u16;
    let pages =
        Pages { reader, rows: rows as u64, level_bits: u16::BITS - deepest_level.leading_zeros() };
    Ok(get_column_reader(chunk.column_descr_ptr(), Box::new(pages)))
}

fn implausible() -> ParquetError {
    ParquetError::General("a page claims more than it can hold, so the file is damaged".to_owned())
}

/// A file whose pages unpack to at most so many bytes.
struct Source {
    file: Arc<File>,
    most_bytes: u64,
}

impl Length for Source {
    fn len(&self) -> u64 {
        self.file.len()
    }
}

impl ChunkReader for Source {
    type T = BufReader<File>;

    /// The library calls this for each page's header.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut header = self.file.get_read(start)?;
        if unpacked_size(header.fill_buf()?) > self.most_bytes {
            return Err(implausible());
        }
        Ok(header)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.file.get_bytes(start, length)
    }
}

/// Takes a number that is written seven bits to a byte.
fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let digits = bytes.split_off(..=bytes.iter().position(|&digit| digit < 0x80)?)?;
    let push = |number: u64, digit: &u8| number.saturating_mul(0x80) | u64::from(digit & 0x7f);
    Some(digits.iter().rfold(0, push))
}

/// The second field of a header in Thrift's compact form, which is twice the size.
fn unpacked_size(header: &[u8]) -> u64 {
    header.get(3..).and_then(|mut field| take_number(&mut field)).unwrap_or(0) / 2
}

/// Takes a run of delta-packed numbers, and gives the count that it claims.
fn take_deltas(bytes: &mut &[u8]) -> Option<u64> {
    let [block, parts, count, _first] = [(); 4].map(|()| take_number(bytes));
    let part = block?.checked_div(parts?)?;
    let mut left = count?.saturating_sub(1);
    while left > 0 && take_number(bytes).is_some() {
        for &width in bytes.split_off(..parts? as usize)? {
            let size = if left > 0 { part.checked_mul(width.into())? / 8 } else { 0 };
            *bytes = bytes.get(size as usize..).unwrap_or_default();
            left = left.saturating_sub(part);
        }
    }
    count
}

/// The pages of a column without lists.
struct Pages {
    reader: SerializedPageReader<Source>,
    rows: u64,
    level_bits: u32,
}

impl Pages {
    /// A dictionary has no more entries than bits, and delta-encoded text no more lengths than rows.
    fn is_plausible(&self, page: &Page) -> bool {
        let runs = match (page, page.encoding()) {
            (Page::DictionaryPage { buf, num_values, .. }, _) => {
                return *num_values as usize / 8 <= buf.len();
            }
            (_, Encoding::DELTA_LENGTH_BYTE_ARRAY) => 1,
            (_, Encoding::DELTA_BYTE_ARRAY) => 2,
            _ => return true,
        };
        self.values(page).is_some_and(|mut bytes| {
            (0..runs).all(|_| take_deltas(&mut bytes).is_some_and(|count| count <= self.rows))
        })
    }

    /// What follows the levels that mark a page's nulls.
    fn values<'a>(&self, page: &'a Page) -> Option<&'a [u8]> {
        let levels = match *page {
            Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
                def_levels_byte_len.checked_add(rep_levels_byte_len)?
            }
            _ if self.level_bits == 0 => 0,
            Page::DataPage { def_level_encoding: Encoding::RLE, .. } => {
                u32::from_le_bytes(*page.buffer().first_chunk()?).checked_add(4)?
            }
            _ => page.num_values().checked_mul(self.level_bits)?.div_ceil(8),
        };
        page.buffer().get(levels as usize..)
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.reader.get_next_page()? {
            Some(page) if !self.is_plausible(&page) => Err(implausible()),
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.reader.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.reader.skip_next_page()
    }
}
