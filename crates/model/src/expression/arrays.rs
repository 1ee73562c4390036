//! Functions of whole vectors and matrices.

use gibbous_math::{ArrayFunction, Unary};
use gibbous_tape::{Graph, Value};
use smallvec::SmallVec;

use super::functions::compare;
use super::{Tensor, whole_number};
use crate::MOST_ELEMENTS;
use crate::variable::describe_number;

type Outcome = Result<Tensor, String>;

pub fn elements(arguments: &[Tensor]) -> impl Iterator<Item = Value> {
    arguments.iter().flat_map(|argument| argument.values.iter().copied())
}

/// Combines neighbours round after round, so that each round is one plate.
fn pairwise(arguments: &[Tensor], mut combine: impl FnMut(Value, Value) -> Value) -> Option<Value> {
    let mut values: Vec<Value> = elements(arguments).collect();
    while values.len() > 1 {
        values = values
            .chunks(2)
            .map(|pair| pair.get(1).map_or(pair[0], |&second| combine(pair[0], second)))
            .collect();
    }
    values.pop()
}

pub fn product(graph: &mut Graph, arguments: &[Tensor]) -> Outcome {
    Ok(Tensor::scalar(pairwise(arguments, |a, b| graph.multiply(a, b)).unwrap_or(Value::ONE)))
}

/// The largest element, or with a negative sign the smallest.
pub fn extreme(graph: &mut Graph, arguments: &[Tensor], sign: f64) -> Outcome {
    let found = pairwise(arguments, |a, b| graph.max(a * sign, b * sign) * sign);
    found
        .map(Tensor::scalar)
        .ok_or_else(|| "an empty vector has no largest or smallest element".into())
}

pub fn mean(graph: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let total = graph.sum(elements(arguments));
    match arguments[0].len() {
        0 => Err("an empty vector has no mean".into()),
        count => Ok(Tensor::scalar(graph.divide(total, (count as f64).into()))),
    }
}

pub fn standard_deviation(graph: &mut Graph, arguments: &[Tensor]) -> Outcome {
    if arguments[0].len() < 2 {
        return Err("`sd` needs at least two values".into());
    }
    let centre = mean(graph, arguments)?.values[0];
    let deviations: Vec<Value> = elements(arguments).map(|x| graph.subtract(x, centre)).collect();
    let squares = dot(graph, deviations.iter().copied(), deviations.iter().copied());
    Ok(Tensor::scalar(graph.unary(Unary::Sqrt, squares / (deviations.len() - 1) as f64)))
}

pub fn median(graph: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let sorted =
        of_vector(graph, ArrayFunction::Sort, &Tensor::vector(elements(arguments)))?.values;
    Ok(Tensor::scalar(graph.add(sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2]) * 0.5))
}

pub fn running_sum(graph: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let mut total = Value::ZERO;
    Ok(Tensor::vector(elements(arguments).map(|x| {
        total = graph.add(total, x);
        total
    })))
}

fn dot(graph: &mut Graph, a: impl Iterator<Item = Value>, b: impl Iterator<Item = Value>) -> Value {
    let products: SmallVec<[Value; 24]> = a.zip(b).map(|(a, b)| graph.multiply(a, b)).collect();
    graph.sum(products)
}

pub fn inner_product(graph: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let (a, b) = (&arguments[0], &arguments[1]);
    if !a.has_shape(&b.shape) {
        return Err(format!(
            "`inprod` needs two arrays of one shape, but is given {} and {}",
            a.describe(),
            b.describe()
        ));
    }
    Ok(Tensor::scalar(dot(graph, a.values.iter().copied(), b.values.iter().copied())))
}

pub fn matrix_product(graph: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let (a, b) = (&arguments[0], &arguments[1]);
    // Extents of 1 vanish from values, so a vector may lie either way: the first reading that fits is meant.
    let readings = |tensor: &Tensor, row_first: bool| match tensor.shape[..] {
        [1, len] => vec![(1, len), (len, 1)],
        [rows, columns] => vec![(rows, columns)],
        [_, _, _, ..] => vec![],
        _ if row_first => vec![(1, tensor.len()), (tensor.len(), 1)],
        _ => vec![(tensor.len(), 1), (1, tensor.len())],
    };
    let rights = readings(b, false);
    let fitting = rights.iter().find_map(|&right| {
        Some((readings(a, true).into_iter().find(|left| left.1 == right.0)?, right))
    });
    let is_accidental_outer = |&((rows, inner), (_, columns)): &_| {
        inner == 1 && rows != 1 && columns != 1 && b.shape.len() < 2
    };
    let Some(((rows, inner), (_, columns))) = fitting.filter(|fit| !is_accidental_outer(fit))
    else {
        return Err(format!("`%*%` cannot multiply {} by {}", a.describe(), b.describe()));
    };
    within_limit(rows as f64 * columns as f64)?;
    let entry = |position: usize| {
        let row = a.values.iter().skip(position % rows).step_by(rows);
        dot(graph, row.copied(), b.values[position / rows * inner..][..inner].iter().copied())
    };
    Ok(Tensor::new([rows, columns], (0..rows * columns).map(entry)))
}

/// Vectors and matrices side by side. A single number fills a column.
pub fn columns(_: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let rows = arguments.iter().find_map(|x| x.shape.first().copied()).unwrap_or(1);
    let is_misfit = |x: &&Tensor| x.shape.len() > 2 || x.shape.first().is_some_and(|&n| n != rows);
    if let Some(misfit) = arguments.iter().find(is_misfit) {
        return Err(format!(
            "`cbind` needs columns of {rows} rows, but is given {}",
            misfit.describe()
        ));
    }
    let width: usize = arguments.iter().map(|x| x.shape.get(1).unwrap_or(&1)).sum();
    if rows.saturating_mul(width) > MOST_ELEMENTS {
        return Err(format!("`cbind` would make more than {MOST_ELEMENTS} elements"));
    }
    let cells =
        arguments.iter().flat_map(|x| x.values.iter().copied().cycle().take(x.len().max(rows)));
    Ok(Tensor::new([rows, width], cells))
}

pub fn transpose(_: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let matrix = &arguments[0];
    match matrix.shape[..] {
        [] => Ok(matrix.clone()),
        [len] => Ok(Tensor { shape: [1, len].into(), ..matrix.clone() }),
        [rows, columns] => Ok(Tensor::new(
            [columns, rows],
            (0..matrix.len()).map(|at| matrix.values[at / columns + at % columns * rows]),
        )),
        _ => Err(format!("`t` needs a matrix, but is given {}", matrix.describe())),
    }
}

pub fn of_vector(graph: &mut Graph, function: ArrayFunction, vector: &Tensor) -> Outcome {
    if vector.len() == 0 || !vector.has_shape(&[vector.len()]) {
        return Err(format!(
            "this needs a vector with elements, but is given {}",
            vector.describe()
        ));
    }
    Ok(Tensor::vector(graph.array(function, &vector.values)))
}

pub fn of_square(graph: &mut Graph, function: ArrayFunction, matrix: &Tensor) -> Outcome {
    let side = matrix.side().filter(|&side| side > 0);
    let side = side
        .ok_or_else(|| format!("this needs a square matrix, but is given {}", matrix.describe()))?;
    let results = graph.array(function, &matrix.values);
    if results[0].known().is_some_and(f64::is_nan) {
        return Err("this matrix is singular, or is not positive definite".into());
    }
    Ok(Tensor::new([if results.len() == 1 { 1 } else { side }; 2], results))
}

/// JAGS's ranks of all elements or, as in WinBUGS, the number of elements at or below the one named.
pub fn rank(graph: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let Some(position) = arguments.get(1) else {
        return of_vector(graph, ArrayFunction::Rank, &arguments[0]);
    };
    let chosen = pick(graph, &arguments[0], position)?;
    let counts: Vec<Value> =
        arguments[0].values.iter().map(|&x| compare(graph, Unary::Step, chosen, x)).collect();
    Ok(Tensor::scalar(graph.sum(counts)))
}

pub fn ranked(graph: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let sorted = of_vector(graph, ArrayFunction::Sort, &arguments[0])?;
    pick(graph, &sorted, &arguments[1]).map(Tensor::scalar)
}

fn pick(graph: &mut Graph, vector: &Tensor, position: &Tensor) -> Result<Value, String> {
    let chosen = graph.select(position.single("the position")?, &vector.values);
    if chosen.known().is_some_and(f64::is_nan) {
        return Err(format!("the position must be a whole number from 1 to {}", vector.len()));
    }
    Ok(chosen)
}

pub fn interpolate(graph: &mut Graph, arguments: &[Tensor]) -> Outcome {
    arguments[0].single("the first argument of `interp.lin`")?;
    if arguments[1].len() != arguments[2].len() || arguments[1].len() == 0 {
        return Err(format!(
            "`interp.lin` is given {} knots but {} heights",
            arguments[1].len(),
            arguments[2].len()
        ));
    }
    Ok(Tensor::vector(
        graph.array(ArrayFunction::Interpolate, &elements(arguments).collect::<Vec<_>>()),
    ))
}

fn within_limit(count: f64) -> Result<(), String> {
    if count > MOST_ELEMENTS as f64 {
        return Err(format!(
            "this would have {} elements, above the limit of {MOST_ELEMENTS}",
            describe_number(count)
        ));
    }
    Ok(())
}

fn fixed_whole(value: Value, what: &str) -> Result<i64, String> {
    let number = value
        .known()
        .ok_or_else(|| format!("{what} must be fixed by the data, but depends on unknowns"))?;
    whole_number(number)
        .ok_or_else(|| format!("{what} must be a whole number, but is {}", describe_number(number)))
}

pub fn range(_: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let end = |position: usize| {
        fixed_whole(arguments[position].single("each end of `:`")?, "each end of `:`")
    };
    let (first, last) = (end(0)?, end(1)?);
    within_limit(last as f64 - first as f64 + 1.0)?;
    Ok(Tensor::vector((first..=last).map(|x| Value::constant(x as f64))))
}

pub fn repeat(_: &mut Graph, arguments: &[Tensor]) -> Outcome {
    let count = |&value| {
        usize::try_from(fixed_whole(value, "the count of `rep`")?)
            .map_err(|_| "`rep` is given a negative count".into())
    };
    let counts: Vec<usize> =
        arguments[1].values.iter().map(count).collect::<Result<_, String>>()?;
    let values = &arguments[0].values;
    if let [times] = counts[..] {
        within_limit(times as f64 * values.len() as f64)?;
        return Ok(Tensor::vector(values.repeat(times)));
    }
    if counts.len() != values.len() {
        return Err(format!("`rep` is given {} values but {} counts", values.len(), counts.len()));
    }
    within_limit(counts.iter().map(|&count| count as f64).sum())?;
    Ok(Tensor::vector(
        values.iter().zip(counts).flat_map(|(&value, count)| std::iter::repeat_n(value, count)),
    ))
}
