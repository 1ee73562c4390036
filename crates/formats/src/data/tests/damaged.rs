//! Workbooks and Parquet files after seeded damage.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use parquet::basic::Encoding;
use parquet::data_type::ByteArrayType;
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::properties::is_consistent;
use super::read;
use crate::testing::seeded;

thread_local! {
    static LARGEST_BLOCK: Cell<usize> = const { Cell::new(0) };
}

/// Notes the largest block that each thread asks for.
struct Watcher;

#[global_allocator]
static ALLOCATOR: Watcher = Watcher;

// SAFETY: every call is passed on to the system's allocator as it is.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_BLOCK.set(LARGEST_BLOCK.get().max(layout.size()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[track_caller]
fn assert_harmless(name: &str, bytes: &[u8]) {
    LARGEST_BLOCK.set(0);
    match read(name, bytes) {
        Ok(loaded) => assert!(is_consistent(&loaded)),
        Err(error) => assert!(error.to_string().contains(name), "{error}"),
    }
    assert!(LARGEST_BLOCK.get() < 100 << 20, "{} bytes were allocated", LARGEST_BLOCK.get());
}

/// A few bytes are overwritten, and the end may be cut off.
fn damaged(bytes: &'static [u8]) -> impl Strategy<Value = Vec<u8>> {
    let cut = proptest::option::weighted(0.1, any::<Index>());
    (vec(any::<(Index, u8)>(), 1..4), cut).prop_map(|(changes, cut)| {
        let mut bytes = bytes.to_vec();
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        bytes
    })
}

const PARQUET: &[u8] = include_bytes!("files/trees.parquet");
const WORKBOOK: &[u8] = include_bytes!("files/trees.xlsx");

/// The workbook with its sheet of trees changed, and with checksums that fit.
fn with_sheet(change: impl Fn(&mut String)) -> Vec<u8> {
    use std::io::{Cursor, Write, read_to_string};
    let mut archive = zip::ZipArchive::new(Cursor::new(WORKBOOK)).unwrap();
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).unwrap();
        let mut text = read_to_string(&mut part).unwrap();
        let name = part.name().unwrap();
        if name.ends_with("sheet2.xml") {
            change(&mut text);
        }
        writer.start_file(name, stored).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn damaged_files_are_harmless(parquet in damaged(PARQUET), workbook in damaged(WORKBOOK)) {
        assert_harmless("a.parquet", &parquet);
        assert_harmless("a.xlsx", &workbook);
    }

    #[test]
    fn damaged_sheets_are_harmless(
        place: Index,
        text in select(&["", "0", "9", "Z", "\"", "<", "99999999999", "ZZZZZZZZ"][..]),
    ) {
        let change = |sheet: &mut String| {
            let at = place.index(sheet.len());
            sheet.replace_range(at..=at, text);
        };
        assert_harmless("a.xlsx", &with_sheet(change));
    }
}

#[test]
fn no_count_in_a_parquet_file_is_believed() {
    // The largest 32-bit integer, as Thrift writes it.
    let huge = [0xfe, 0xff, 0xff, 0xff, 0x0f];
    for at in 0..PARQUET.len() {
        assert_harmless("a.parquet", &[&PARQUET[..at], &huge, &PARQUET[at + 1..]].concat());
    }
}

/// A column of labels and nulls, uncompressed.
fn delta_text(encoding: Encoding, version: WriterVersion, rows: usize) -> Vec<u8> {
    let schema = parse_message_type("message m { optional binary site (STRING); }").unwrap();
    let settings = WriterProperties::builder().set_dictionary_enabled(false);
    let settings = settings.set_encoding(encoding).set_writer_version(version).build();
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), settings.into()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let labels: Vec<_> = (1..rows).map(|row| "oak".repeat(1 + row % 3).as_str().into()).collect();
    let levels: Vec<_> = (0..rows).map(|row| i16::from(row > 0)).collect();
    column.typed::<ByteArrayType>().write_batch(&labels, Some(&levels), None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn no_count_in_delta_encoded_text_is_believed() {
    for encoding in [Encoding::DELTA_LENGTH_BYTE_ARRAY, Encoding::DELTA_BYTE_ARRAY] {
        for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
            for rows in [1, 2, 3, 34, 130, 131, 1000] {
                read("a.parquet", delta_text(encoding, version, rows)).unwrap();
            }
            let sound = delta_text(encoding, version, 40);
            for at in 0..sound.len() - 4 {
                let mut bytes = sound.clone();
                bytes[at..at + 4].copy_from_slice(&[0xff, 0xff, 0xff, 0x7f]);
                assert_harmless("a.parquet", &bytes);
            }
        }
    }
}

#[test]
fn a_stray_cell_far_from_the_table_costs_little() {
    let stray = |row: u32| {
        let end = format!(r#"<row r="{row}"><c r="XFD{row}"><v>1</v></c></row></sheetData>"#);
        with_sheet(|sheet| *sheet = sheet.replace("</sheetData>", &end))
    };
    assert_harmless("a.xlsx", &stray(5000));
    assert!(read("a.xlsx", stray(5000)).unwrap().warnings.concat().contains("has no name"));
    assert!(read("a.xlsx", stray(2_000_000)).is_err());
}
