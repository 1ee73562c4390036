//! Parquet files, a column at a time.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescriptor;

use super::parquet_pages::column_reader;
use super::{Column, Table};
use crate::file::check_size;
use crate::{Error, MAX_ELEMENTS, MAX_FILE_BYTES};

const BATCH_ROWS: usize = 8192;
const MILLISECONDS_A_DAY: i64 = 86_400_000;

/// An open file.
pub(super) struct Reader {
    file: Arc<File>,
    metadata: ParquetMetaData,
}

fn unreadable(error: ParquetError) -> Error {
    Error::new(format!("cannot read the file as Parquet: {error}"))
}

/// The sum of sizes that a damaged file may give as anything.
fn total(sizes: impl Iterator<Item = i64>) -> u64 {
    sizes.fold(0, |sum: u64, size| sum.saturating_add(size as u64))
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path)?;
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(unreadable)?;
        Ok(Self { file: file.into(), metadata })
    }

    /// The number of row groups.
    pub fn groups(&self) -> usize {
        self.metadata.num_row_groups()
    }

    /// The rows of some row groups.
    pub fn read(&self, groups: Range<usize>) -> Result<Table, Error> {
        let (all, schema) =
            (self.metadata.row_groups(), self.metadata.file_metadata().schema_descr());
        let chunks = all[groups.clone()].iter().flat_map(|group| group.columns());
        check_size(total(chunks.map(|chunk| chunk.uncompressed_size())))?;
        let [before, rows] = [0..groups.start, groups.clone()]
            .map(|range| total(all[range].iter().map(|group| group.num_rows())));
        if rows.saturating_mul(schema.num_columns().max(1) as u64) > MAX_ELEMENTS as u64 {
            return Err(Error::too_many_elements());
        }
        let descriptions = schema.columns().iter();
        let mut sinks: Vec<_> = descriptions
            .map(|description| Sink { description, text_bytes: 0, column: None })
            .collect();
        for group in groups {
            self.read_group(group, &mut sinks).map_err(unreadable)?;
        }
        let lines = (1..=rows).map(|row| before.saturating_add(row) as u32);
        let mut table = Table { rows: lines.collect(), ..Table::default() };
        for Sink { description, column, .. } in sinks {
            let name = description.path().string();
            match column {
                Some(mut column) => {
                    column.name = name.trim().to_owned();
                    table.columns.push(column);
                }
                None if rows == 0 => table.columns.push(Column::from_numbers(name, Vec::new())),
                None => table.warnings.push(format!(
                    "the column `{name}` holds neither numbers nor text, so it is not read"
                )),
            }
        }
        if table.columns.is_empty() {
            return Err(Error::new("the file has no column of numbers or text"));
        }
        Ok(table)
    }

    fn read_group(&self, group: usize, sinks: &mut [Sink]) -> Result<()> {
        let group = self.metadata.row_group(group);
        let rows = group.num_rows() as usize;
        let chunks = sinks.iter_mut().zip(group.columns());
        let mut flat = chunks.filter(|(sink, _)| sink.description.max_rep_level() == 0);
        flat.try_for_each(|(sink, chunk)| sink.read(column_reader(&self.file, chunk, rows)?, rows))
    }
}

/// One column being gathered from its row groups.
struct Sink<'a> {
    description: &'a ColumnDescriptor,
    /// A dictionary lets a small file repeat a long string.
    text_bytes: u64,
    column: Option<Column>,
}

impl Sink<'_> {
    fn read(&mut self, reader: ColumnReader, rows: usize) -> Result<()> {
        use ConvertedType::*;
        let kind = self.description.converted_type();
        let scale = if kind == DECIMAL { 10_f64.powi(self.description.type_scale()) } else { 1.0 };
        let ticks_a_millisecond = match (self.description.logical_type_ref(), kind) {
            (Some(LogicalType::Timestamp(time)), _) if time.unit == TimeUnit::NANOS => {
                Some(1_000_000)
            }
            (_, TIMESTAMP_MICROS) => Some(1000),
            (_, TIMESTAMP_MILLIS) => Some(1),
            _ => None,
        };
        match (reader, kind, ticks_a_millisecond) {
            (ColumnReader::BoolColumnReader(reader), ..) => {
                self.texts(reader, rows, |&truth| if truth { "TRUE" } else { "FALSE" }.to_owned())
            }
            (ColumnReader::Int32ColumnReader(reader), DATE, _) => {
                self.texts(reader, rows, |&days| time(i64::from(days) * MILLISECONDS_A_DAY))
            }
            (ColumnReader::Int32ColumnReader(reader), UINT_32, _) => {
                self.numbers(reader, rows, |&n| f64::from(n as u32))
            }
            (ColumnReader::Int32ColumnReader(reader), ..) => {
                self.numbers(reader, rows, |&n| f64::from(n) / scale)
            }
            (ColumnReader::Int64ColumnReader(reader), _, Some(ticks)) => {
                self.texts(reader, rows, |&n| time(n / ticks))
            }
            (ColumnReader::Int64ColumnReader(reader), UINT_64, _) => {
                self.numbers(reader, rows, |&n| n as u64 as f64)
            }
            (ColumnReader::Int64ColumnReader(reader), ..) => {
                self.numbers(reader, rows, |&n| n as f64 / scale)
            }
            (ColumnReader::FloatColumnReader(reader), ..) => {
                self.numbers(reader, rows, |&x| x.into())
            }
            (ColumnReader::DoubleColumnReader(reader), ..) => self.numbers(reader, rows, |&x| x),
            (ColumnReader::ByteArrayColumnReader(reader), DECIMAL, _) => {
                self.numbers(reader, rows, |n| big_endian(n.data()) / scale)
            }
            (ColumnReader::FixedLenByteArrayColumnReader(reader), DECIMAL, _) => {
                self.numbers(reader, rows, |n| big_endian(n.data()) / scale)
            }
            (ColumnReader::ByteArrayColumnReader(reader), ..) => {
                self.texts(reader, rows, |bytes| String::from_utf8_lossy(bytes.data()).into_owned())
            }
            _ => Ok(()),
        }
    }

    fn numbers<T: DataType>(
        &mut self,
        reader: ColumnReaderImpl<T>,
        rows: usize,
        convert: impl Fn(&T::T) -> f64,
    ) -> Result<()> {
        let column = self.column.get_or_insert_with(|| Column::from_numbers("", Vec::new()));
        each_cell(self.description, reader, rows, |value| {
            column.push_number(value.map_or(f64::NAN, &convert));
            Ok(())
        })
    }

    fn texts<T: DataType>(
        &mut self,
        reader: ColumnReaderImpl<T>,
        rows: usize,
        convert: impl Fn(&T::T) -> String,
    ) -> Result<()> {
        let column = self.column.get_or_insert_with(|| Column::from_text("", [""; 0]));
        each_cell(self.description, reader, rows, |value| {
            let text = value.map(&convert).unwrap_or_default();
            self.text_bytes += text.len() as u64;
            if self.text_bytes > MAX_FILE_BYTES {
                return Err(ParquetError::General(
                    "a column holds more than 1 GiB of text".to_owned(),
                ));
            }
            column.push(text.trim());
            Ok(())
        })
    }
}

/// Visits exactly `rows` cells, with `None` for each null.
fn each_cell<T: DataType>(
    description: &ColumnDescriptor,
    mut reader: ColumnReaderImpl<T>,
    mut rows: usize,
    mut visit: impl FnMut(Option<&T::T>) -> Result<()>,
) -> Result<()> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    while rows > 0 {
        levels.clear();
        values.clear();
        let (count, _, _) =
            reader.read_records(rows.min(BATCH_ROWS), Some(&mut levels), None, &mut values)?;
        if count == 0 {
            return Err(ParquetError::EOF("a column ends before its last row".to_owned()));
        }
        let mut values = values.iter();
        for row in 0..count {
            let is_null = levels.get(row).is_some_and(|&level| level < description.max_def_level());
            visit(if is_null { None } else { values.next() })?;
        }
        rows = rows.saturating_sub(count);
    }
    Ok(())
}

/// A moment as ISO text, without the time of day at midnight.
fn time(milliseconds: i64) -> String {
    match milliseconds / MILLISECONDS_A_DAY {
        days if days.abs() > 10_000_000 => milliseconds.to_string(),
        days if milliseconds % MILLISECONDS_A_DAY == 0 => Field::Date(days as i32).to_string(),
        _ => Field::TimestampMillis(milliseconds).to_string(),
    }
}

/// A two's-complement integer of any length.
fn big_endian(bytes: &[u8]) -> f64 {
    let sign = if bytes.first().is_some_and(|&byte| byte >= 0x80) { -1.0 } else { 0.0 };
    bytes.iter().fold(sign, |value, &byte| value * 256.0 + f64::from(byte))
}
