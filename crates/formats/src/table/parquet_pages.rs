//! The pages of a Parquet column, with a check on the sizes that their headers claim. The library
//! allocates whatever they say, and a failed allocation cannot be caught.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::Arc;

use bytes::Bytes;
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
    let pages = Pages(SerializedPageReader::new(source, chunk, rows, None)?);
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

/// The second field of a header in Thrift's compact form: twice the size, seven bits to a byte.
fn unpacked_size(header: &[u8]) -> u64 {
    let [_, _, _, digits @ ..] = header else { return 0 };
    let length = digits.iter().position(|&digit| digit < 0x80).map_or(0, |last| last + 1);
    let push = |size: u64, digit: &u8| size.saturating_mul(0x80) | u64::from(digit & 0x7f);
    digits[..length].iter().rfold(0, push) / 2
}

/// Pages among which a dictionary has no more entries than bits.
struct Pages(SerializedPageReader<Source>);

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.0.get_next_page()? {
            Some(Page::DictionaryPage { buf, num_values, .. })
                if num_values as usize / 8 > buf.len() =>
            {
                Err(implausible())
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}
