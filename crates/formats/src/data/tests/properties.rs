use gibbous_data::Array;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::show;
use crate::data::{Loaded, data_from_table, parse_json, parse_r, write_r_dump};
use crate::table::{Keep, parse_delimited};
use crate::testing::{seeded, soup};

fn value() -> impl Strategy<Value = f64> {
    prop_oneof![Just(f64::NAN), (-9..9).prop_map(f64::from), proptest::num::f64::NORMAL, -1e3..1e3]
}

fn array(ranks: std::ops::Range<usize>) -> impl Strategy<Value = Array> {
    vec(1..5_usize, ranks).prop_flat_map(|shape| {
        vec(value(), shape.iter().product::<usize>())
            .prop_map(move |values| Array::new(shape.clone(), values))
    })
}

/// The array with its first index outermost, between the given brackets.
fn by_rows(values: &[f64], shape: &[usize], [open, close, missing]: [&str; 3]) -> String {
    let [rows, inner @ ..] = shape else {
        return format!("{:e}", values[0]).replace("NaN", missing);
    };
    let row = |index| {
        let values: Vec<_> = values[index..].iter().step_by(*rows).copied().collect();
        by_rows(&values, inner, [open, close, missing])
    };
    format!("{open}{}{close}", (0..*rows).map(row).collect::<Vec<_>>().join(","))
}

fn shown(variables: impl IntoIterator<Item = (String, Array)>) -> String {
    show(&Loaded { data: variables.into_iter().collect(), ..Loaded::default() })
}

pub(super) fn is_consistent(loaded: &Loaded) -> bool {
    loaded.data.values().all(|array| {
        let is_code =
            |code: &f64| code.is_nan() || (1.0..=array.levels.len() as f64).contains(code);
        array.shape.iter().product::<usize>() == array.values.len()
            && (array.levels.is_empty() || array.values.iter().all(is_code))
    })
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn arrays_survive_every_notation(x in array(1..4)) {
        let dump = write_r_dump([("x", &x)]);
        let json = format!("{{\"x\": {}}}", by_rows(&x.values, &x.shape, ["[", "]", "null"]));
        let flat = by_rows(&x.values, &x.shape, ["", "", "NA"]);
        let extents = format!("{:?}", x.shape).replace(['[', ']'], "");
        let list = format!("list(x = structure(.Data = c({flat}), .Dim = c({extents})))");
        let expected = shown([("x".into(), x)]);
        for read in [parse_r(&dump), parse_json(&json), parse_r(&list)] {
            prop_assert_eq!(&show(&read.unwrap()), &expected);
        }
    }

    #[test]
    fn matrices_survive_every_kind_of_table(
        x in array(2..3),
        (separator, mark) in select(&[(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", "."), ("  ", ".")][..]),
        title in select(&["", "Results\n\n", "# a, b; c\n", "Survey of 2024, spring\n\n"][..]),
    ) {
        let columns: Vec<_> = x.values.chunks(x.shape[0]).collect();
        let names: Vec<_> = (0..columns.len()).map(|column| format!("x{column}")).collect();
        let mut text = title.to_owned() + &names.join(separator);
        for row in 0..x.shape[0] {
            let cells: Vec<_> = columns.iter().map(|column| format!("{:?}", column[row]).replace('.', mark)).collect();
            text = text + "\n" + &cells.join(separator);
        }
        let expected = shown(names.into_iter().zip(columns.iter().map(|column| Array::vector(column.to_vec()))));
        prop_assert_eq!(parse_delimited(&text, Keep::Numbers).map(|table| show(&data_from_table(table))), Ok(expected), "{}", text);
    }

    #[test]
    fn keeping_only_numbers_changes_no_data(
        row in select(&["1.250|3", "1.5|3", "\" oak\"|3", "\"1\"|ash", "\"2,5\"|3", "2,5|1.5", "\"1,250\"|3", "1.5|\"a,b\""][..]),
        separator in select(&[",", ";"][..]),
        repeats in select(&[0, 2, 250][..]),
        end in soup("\n~\n~\r\n~|~|~|~,~1~01~2.500~\"2,5\"~1,250~NA~nan~a~b~Total~#~\"~ "),
    ) {
        let text = format!("a|b\n{}{end}", format!("{row}\n").repeat(repeats)).replace('|', separator);
        let read = |keep| parse_delimited(&text, keep).map(|table| format!("{:?}", data_from_table(table)));
        prop_assert_eq!(read(Keep::Numbers), read(Keep::Text));
    }

    #[test]
    #[cfg(feature = "rds")]
    fn a_damaged_rds_file_gives_consistent_arrays_or_an_error(
        changes in vec((any::<prop::sample::Index>(), select(&[0, 1, 2, 13, 14, 16, 19, 238, 254, 255][..])), 1..4),
    ) {
        let packed = flate2::read::GzDecoder::new(&include_bytes!("files/trees.rds")[..]);
        let mut bytes = crate::file::read_limited(packed, 0).unwrap();
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        prop_assert!(crate::data::parse_rds(bytes, "x").iter().all(is_consistent));
    }

    #[test]
    fn any_text_gives_consistent_arrays_or_an_error(
        r in soup("x <- ~c(~)~)~,~1~2~0~:~NA~\"a\"~list(~structure(~dim=~levels=~.Data=~matrix(~rep(~x[,~]~\n~END"),
        json in soup("[~]~]~,~,~1~null~\"a\"~NaN~{}~[]"),
        table in soup("a~1~1~.~,~,~;~\t~ ~\"~\n~\n~#~NA~\u{e9}"),
    ) {
        let json = format!("{{\"x\": [{json}]}}");
        for read in [parse_r(&r), parse_json(&json), parse_delimited(&table, Keep::Numbers).map(data_from_table)] {
            prop_assert!(read.as_ref().map_or_else(|error| !error.message.is_empty(), is_consistent));
        }
    }
}
