//! The language's functions and operators, by name.

use gibbous_math::{ArrayFunction, Family, Real, Unary};
use gibbous_syntax::{Diagnostic, Name, Operator, nearest};
use gibbous_tape::{Graph, Symbol, Symbols, Value, split_parameters};
use smallvec::SmallVec;

use super::{Observable, Tensor, arrays, check_parameters};

type Scalar = fn(&mut Graph, &[Value]) -> Value;
type Whole = fn(&mut Graph, &[Tensor]) -> Result<Tensor, String>;

#[derive(Clone)]
pub enum Function {
    /// Element by element, with the terms to subtract marked.
    Sum(Vec<bool>),
    /// Element by element.
    Unary(Unary),
    /// Element by element, with this many arguments.
    Scalar(usize, Scalar),
    /// On whole arrays, with the fewest and most arguments.
    Array(usize, usize, Whole),
    /// Of the argument's extents alone.
    Shape(fn(&[usize]) -> Vec<usize>),
    Distribution(Aspect, Family),
    /// What an observable function computes or, if marked, its log density.
    Observable(Observable, bool),
    Cut,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aspect {
    LogDensity,
    Density,
    Cdf,
    Quantile,
}

const MANY: usize = usize::MAX;
pub const NOT: Function = Function::Unary(Unary::IsZero);

const NAMED: &[(&[&str], Function)] = {
    use Function::{Array, Scalar, Shape, Unary as Of};
    use Unary::*;
    &[
        (&["abs"], Of(Abs)),
        (&["exp"], Of(Exp)),
        (&["log"], Of(Ln)),
        (&["log1p"], Of(Ln1p)),
        (&["log10"], Scalar(1, |graph, x| graph.ln(x[0]) / std::f64::consts::LN_10)),
        (&["sqrt"], Of(Sqrt)),
        (&["pow"], Scalar(2, |graph, x| graph.power(x[0], x[1]))),
        (&["sin"], Of(Sin)),
        (&["cos"], Of(Cos)),
        (&["tan"], Of(Tan)),
        (&["sinh"], Of(Sinh)),
        (&["cosh"], Of(Cosh)),
        (&["tanh"], Of(Tanh)),
        (&["arcsin", "asin"], Of(Asin)),
        (&["arccos", "acos"], Of(Acos)),
        (&["arctan", "atan"], Of(Atan)),
        (&["arcsinh", "asinh"], Of(Asinh)),
        (&["arccosh", "acosh"], Of(Acosh)),
        (&["arctanh", "atanh"], Of(Atanh)),
        (&["logit"], Scalar(1, |graph, x| graph.logit(x[0]))),
        (&["ilogit", "expit"], Of(Ilogit)),
        (&["probit"], Of(Probit)),
        (&["phi", "iprobit"], Of(Phi)),
        (&["cloglog"], Scalar(1, |graph, x| (-Symbols::new(graph).of(x[0]).ln_1m()).ln().value)),
        (&["icloglog"], Of(Icloglog)),
        (&["loggam", "lgamma"], Of(LnGamma)),
        (&["logfact", "lfactorial"], Scalar(1, |graph, x| graph.unary(LnGamma, x[0] + 1.0))),
        (
            &["round"],
            Scalar(
                1,
                |graph, x| {
                    if graph.range(x[0]).whole { x[0] } else { graph.unary(Floor, x[0] + 0.5) }
                },
            ),
        ),
        (&["trunc"], Of(Trunc)),
        (&["floor"], Of(Floor)),
        (&["ceiling"], Scalar(1, |graph, x| -graph.unary(Floor, -x[0]))),
        (&["step"], Of(Step)),
        (&["equals"], Scalar(2, nearly_equal)),
        (&["ifelse"], Scalar(3, if_else)),
        (&["sum"], Array(1, MANY, |graph, x| Ok(Tensor::scalar(graph.sum(arrays::elements(x)))))),
        (&["prod"], Array(1, MANY, arrays::product)),
        (&["max"], Array(1, MANY, |graph, x| arrays::extreme(graph, x, 1.0))),
        (&["min"], Array(1, MANY, |graph, x| arrays::extreme(graph, x, -1.0))),
        (&["mean"], Array(1, 1, arrays::mean)),
        (&["sd"], Array(1, 1, arrays::standard_deviation)),
        (&["median"], Array(1, 1, arrays::median)),
        (&["cumsum"], Array(1, 1, arrays::running_sum)),
        (&["inprod", "inprod2"], Array(2, 2, arrays::inner_product)),
        (&["sort"], Array(1, 1, |graph, x| arrays::of_vector(graph, ArrayFunction::Sort, &x[0]))),
        (&["order"], Array(1, 1, |graph, x| arrays::of_vector(graph, ArrayFunction::Order, &x[0]))),
        (&["rank"], Array(1, 2, arrays::rank)),
        (&["ranked"], Array(2, 2, arrays::ranked)),
        (&["c"], Array(1, MANY, |_, x| Ok(Tensor::vector(arrays::elements(x))))),
        (&["cbind"], Array(1, MANY, arrays::columns)),
        (&["rep"], Array(2, 2, arrays::repeat)),
        (&["t"], Array(1, 1, arrays::transpose)),
        (
            &["inverse"],
            Array(1, 1, |graph, x| arrays::of_square(graph, ArrayFunction::Inverse, &x[0])),
        ),
        (
            &["logdet"],
            Array(1, 1, |graph, x| arrays::of_square(graph, ArrayFunction::LogDet, &x[0])),
        ),
        (
            &["mexp"],
            Array(1, 1, |graph, x| arrays::of_square(graph, ArrayFunction::MatrixExp, &x[0])),
        ),
        (&["interp.lin"], Array(3, 3, arrays::interpolate)),
        (&["length"], Shape(|shape| vec![shape.iter().product()])),
        (&["dim"], Shape(|shape| if shape.is_empty() { vec![1] } else { shape.to_vec() })),
        (&["nrow"], Shape(|shape| vec![shape.first().copied().unwrap_or(1)])),
        (&["ncol"], Shape(|shape| vec![shape.get(1).copied().unwrap_or(1)])),
        (&["cut"], Function::Cut),
    ]
};

/// Functions of other dialects that are refused by name.
const UNSUPPORTED: &[&str] = &[
    "cumulative",
    "density",
    "deviance",
    "eigen.vals",
    "gammap",
    "integral",
    "ode",
    "p.valueM",
    "post.p.value",
    "prior.p.value",
    "replicate.post",
    "replicate.prior",
    "solution",
];

pub fn named(name: &str) -> Option<Function> {
    if let Some((_, function)) = NAMED.iter().find(|(names, _)| names.contains(&name)) {
        return Some(function.clone());
    }
    let prefixes = [
        ("logdensity.", Aspect::LogDensity),
        ("d", Aspect::Density),
        ("p", Aspect::Cdf),
        ("q", Aspect::Quantile),
    ];
    let (stem, aspect) = prefixes
        .into_iter()
        .find_map(|(prefix, aspect)| Some((name.strip_prefix(prefix)?, aspect)))?;
    let distribution = format!("d{stem}");
    match (Observable::named(&distribution), aspect) {
        (Some(observable), Aspect::Density | Aspect::LogDensity) => {
            Some(Function::Observable(observable, aspect == Aspect::LogDensity))
        }
        _ => Family::from_name(&distribution)
            .filter(|family| {
                family.has_cdf() || matches!(aspect, Aspect::Density | Aspect::LogDensity)
            })
            .map(|family| Function::Distribution(aspect, family)),
    }
}

pub fn unknown(name: &Name) -> Diagnostic {
    if UNSUPPORTED.contains(&name.text.as_str()) {
        return Diagnostic::at(
            name.span,
            format!("the OpenBUGS function `{}` is not supported", name.text),
        );
    }
    let fault = Diagnostic::at(name.span, format!("there is no function `{}`", name.text));
    match nearest(&name.text, NAMED.iter().flat_map(|(names, _)| names.iter().copied())).first() {
        Some(near) => fault.with_help(format!("did you mean `{near}`?")),
        None => fault,
    }
}

pub fn operator(operator: Operator) -> Function {
    let scalar: Scalar = match operator {
        Operator::MatrixProduct => return Function::Array(2, 2, arrays::matrix_product),
        Operator::Range => return Function::Array(2, 2, arrays::range),
        Operator::Multiply => |graph, x| graph.multiply(x[0], x[1]),
        Operator::Divide => |graph, x| graph.divide(x[0], x[1]),
        Operator::Power => |graph, x| graph.power(x[0], x[1]),
        Operator::Quotient => floored_quotient,
        Operator::Modulo => |graph, x| {
            let quotient = floored_quotient(graph, x);
            let multiple = graph.multiply(quotient, x[1]);
            graph.subtract(x[0], multiple)
        },
        Operator::GreaterOrEqual => |graph, x| compare(graph, Unary::Step, x[0], x[1]),
        Operator::LessOrEqual => |graph, x| compare(graph, Unary::Step, x[1], x[0]),
        Operator::Less => |graph, x| -compare(graph, Unary::Step, x[0], x[1]) + 1.0,
        Operator::Greater => |graph, x| -compare(graph, Unary::Step, x[1], x[0]) + 1.0,
        Operator::Equal => |graph, x| compare(graph, Unary::IsZero, x[0], x[1]),
        Operator::NotEqual => |graph, x| -compare(graph, Unary::IsZero, x[0], x[1]) + 1.0,
        Operator::And => |graph, x| {
            let [a, b] = [x[0], x[1]].map(|x| -graph.unary(Unary::IsZero, x) + 1.0);
            graph.multiply(a, b)
        },
        Operator::Or => |graph, x| {
            let [a, b] = [x[0], x[1]].map(|x| graph.unary(Unary::IsZero, x));
            -graph.multiply(a, b) + 1.0
        },
    };
    Function::Scalar(2, scalar)
}

/// A test of `a - b`.
pub fn compare(graph: &mut Graph, test: Unary, a: Value, b: Value) -> Value {
    let gap = if a == b { Value::ZERO } else { graph.subtract(a, b) };
    graph.unary(test, gap)
}

fn floored_quotient(graph: &mut Graph, x: &[Value]) -> Value {
    let quotient = graph.divide(x[0], x[1]);
    graph.unary(Unary::Floor, quotient)
}

fn nearly_equal(graph: &mut Graph, x: &[Value]) -> Value {
    let gap = graph.subtract(x[0], x[1]);
    if graph.range(gap).whole {
        return graph.unary(Unary::IsZero, gap);
    }
    let distance = graph.unary(Unary::Abs, gap);
    graph.unary(Unary::Step, -distance + 16.0 * f64::EPSILON)
}

fn if_else(graph: &mut Graph, x: &[Value]) -> Value {
    let is_false = graph.unary(Unary::IsZero, x[0]);
    graph.select(is_false + 1.0, &x[1..])
}

impl Function {
    /// The fewest and the most arguments.
    pub fn arity(&self) -> (usize, usize) {
        let exactly = |count| (count, count);
        match *self {
            Self::Sum(_) => (1, MANY),
            Self::Unary(_) | Self::Shape(_) | Self::Cut => exactly(1),
            Self::Scalar(count, _) => exactly(count),
            Self::Array(fewest, most, _) => (fewest, most),
            Self::Distribution(_, family) => exactly(1 + family.parameters().len()),
            Self::Observable(observable, with_value) => {
                let (fewest, most) = observable.arity();
                (fewest + usize::from(with_value), most.saturating_add(usize::from(with_value)))
            }
        }
    }

    pub fn apply(&self, graph: &mut Graph, arguments: &[Tensor]) -> Result<Tensor, String> {
        match *self {
            Self::Sum(ref subtracted) => elementwise(arguments, |x| {
                graph.sum(
                    x.iter()
                        .zip(subtracted)
                        .map(|(&x, &subtracted)| if subtracted { -x } else { x }),
                )
            }),
            Self::Unary(op) => elementwise(arguments, |x| graph.unary(op, x[0])),
            Self::Scalar(_, function) => elementwise(arguments, |x| function(graph, x)),
            Self::Array(_, _, function) => function(graph, arguments),
            Self::Distribution(aspect, family) if family.has_cdf() => {
                elementwise(arguments, |x| of_distribution(graph, aspect, family, &x[..1], &x[1..]))
            }
            Self::Distribution(aspect, family) => {
                let shape = check_parameters(family, &arguments[1..], |position| {
                    format!("argument {}", position + 2)
                })?;
                if !arguments[0].has_shape(&shape) {
                    return Err(format!(
                        "the value, {}, does not fit the parameters of `{}`",
                        arguments[0].describe(),
                        family.name()
                    ));
                }
                let parameters: Vec<Value> = arrays::elements(&arguments[1..]).collect();
                Ok(Tensor::scalar(of_distribution(
                    graph,
                    aspect,
                    family,
                    &arguments[0].values,
                    &parameters,
                )))
            }
            Self::Observable(observable, false) => observable.value(graph, arguments),
            Self::Observable(observable, true) => {
                observable.log_density(graph, &arguments[0], &arguments[1..]).map(Tensor::scalar)
            }
            Self::Shape(_) | Self::Cut => unreachable!("the scope evaluates these itself"),
        }
    }
}

fn of_distribution(
    graph: &mut Graph,
    aspect: Aspect,
    family: Family,
    x: &[Value],
    parameters: &[Value],
) -> Value {
    if aspect == Aspect::Quantile {
        return graph.array(ArrayFunction::Quantile(family), &[x, parameters].concat())[0];
    }
    let symbols = Symbols::new(graph);
    let [x, parameters]: [Vec<Symbol>; 2] =
        [x, parameters].map(|values| values.iter().map(|&x| symbols.of(x)).collect());
    if aspect == Aspect::Cdf {
        return family.ln_interval(symbols.of(f64::NEG_INFINITY), x[0], &parameters).exp().value;
    }
    let log_density =
        family.log_density(&x, &split_parameters(family, &parameters)).apply(Unary::Defined);
    if aspect == Aspect::Density { log_density.exp().value } else { log_density.value }
}

/// Applies a scalar function across arrays of one shape, reusing single numbers.
pub fn elementwise(
    arguments: &[Tensor],
    mut function: impl FnMut(&[Value]) -> Value,
) -> Result<Tensor, String> {
    let mut at = |position: usize| {
        let pick =
            |argument: &Tensor| argument.values[if argument.len() == 1 { 0 } else { position }];
        function(&arguments.iter().map(pick).collect::<SmallVec<[Value; 8]>>())
    };
    let Some(first) = arguments.iter().find(|argument| argument.len() != 1) else {
        return Ok(Tensor::scalar(at(0)));
    };
    if let Some(other) =
        arguments.iter().find(|other| other.len() != 1 && !other.has_shape(&first.shape))
    {
        return Err(format!(
            "the shapes do not match: {} and {}",
            first.describe(),
            other.describe()
        ));
    }
    Ok(Tensor { shape: first.shape.clone(), values: (0..first.len()).map(at).collect() })
}
