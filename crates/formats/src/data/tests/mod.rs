//! Files in, variables out.

#[cfg(all(feature = "parquet", feature = "xlsx"))]
mod damaged;
mod exported;
mod json;
mod properties;
mod r;
mod tables;

use super::{Loaded, merge, read_data};
use crate::Error;

/// Reads `contents` from a file called `name`.
fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<Loaded, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    read_data(path)
}

/// Every variable as `name shape values levels`, then the names of the unreadable ones.
fn show(loaded: &Loaded) -> String {
    let arrays = loaded.data.iter().map(|(name, array)| {
        let shape: Vec<_> = array.shape.iter().map(usize::to_string).collect();
        let values: Vec<_> =
            array.values.iter().map(|x| x.to_string().replace("NaN", "NA")).collect();
        let text =
            format!("{name} {} {} {}", shape.join("x"), values.join(","), array.levels.join("|"));
        text.trim_end().to_owned()
    });
    let unreadable = loaded.unreadable.keys().map(|name| format!("{name} unreadable"));
    arrays.chain(unreadable).collect::<Vec<_>>().join("; ")
}

fn rows_of(loaded: &Loaded, name: &str) -> Vec<u32> {
    (0..).map_while(|index| loaded.data[name].origin.rows.get(index)).collect()
}

#[track_caller]
fn assert_reads(name: &str, contents: &str, expected: &str) {
    let shown = read(name, contents).map(|loaded| show(&loaded));
    assert_eq!(shown.as_deref(), Ok(expected), "{contents}");
}

#[track_caller]
fn assert_refused(name: &str, contents: &str, line: usize, words: &str) {
    let error = read(name, contents).expect_err(contents);
    assert!(error.line == Some(line) && error.to_string().contains(words), "{contents}\n{error}");
}

#[test]
fn content_decides_where_the_extension_does_not() {
    for contents in [
        "# note\n\"y\" <-\nc(1, 2)",
        "y = 1:2",
        "list(y = c(1, 2))",
        "y[]\n1\n2\nEND",
        " Initial Values \n#chain 1\nlist(y = c(1, 2))",
        "Data: list(y = c(1, 2))",
        "Data (smoking, 24 trials)\n\nArm level\ny[]\n1\n2\nEND",
        "{\"y\": [1, 2]}",
        "y\n1\n2",
        "n = 2 trees\n\ny\n1\n2",
    ] {
        assert_reads("data.txt", contents, "y 2 1,2");
    }
}

#[test]
fn utf_16_and_gzip_are_read() {
    let utf_16: Vec<u8> = "\u{feff}y\r\n1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packed, &utf_16).unwrap();
    assert_eq!(show(&read("a.CSV.gz", packed.finish().unwrap()).unwrap()), "y 1 1");
}

#[test]
fn another_encoding_spoils_only_the_column_that_shows_it() {
    let loaded = read("a.csv", b"y,note\n1,ok\n2,caf\xe9\n").unwrap();
    assert_eq!(show(&loaded), "y 2 1,2; note unreadable");
    assert!(loaded.unreadable["note"].to_string().contains("a.csv:3: the text is not UTF-8"));
}

#[test]
fn files_merge_unless_they_disagree() {
    let both = |a, b| merge([read("a.txt", a).unwrap(), read("b.txt", b).unwrap()]);
    assert_eq!(
        show(&both("N <- 2; y <- c(1, NA)", "x,y\n3,1\n4,NA").unwrap()),
        "N 1 2; x 2 3,4; y 2 1,NA"
    );
    let clash = both("N <- 2", "N <- 3").unwrap_err();
    assert!(clash.file.ends_with("b.txt") && clash.message.contains("a.txt"), "{clash}");
    assert_eq!(show(&both("id,x\n1,2", "id,y\n3,4").unwrap()), "x 1 2; y 1 4; id unreadable");
}
