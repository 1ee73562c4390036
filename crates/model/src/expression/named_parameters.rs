//! NIMBLE's named parameters, such as `sd = 2`, turned into the positional ones.

use gibbous_math::Family::{self, *};
use gibbous_syntax::{Call, Diagnostic, Expr, ExprKind, Span, parse_expression};

/// A family, the names of one way to give it, and its positional parameters in terms of them.
/// The first entry of each family has the positional names themselves.
const FORMS: &[(Family, &[&str], &[&str])] = &[
    (Normal, &["mean", "tau"], &[]),
    (Normal, &["mean", "sd"], &["mean", "sd^-2"]),
    (Normal, &["mean", "var"], &["mean", "1/variance"]),
    (LogNormal, &["meanlog", "taulog"], &[]),
    (LogNormal, &["meanlog", "sdlog"], &["meanlog", "sdlog^-2"]),
    (LogNormal, &["meanlog", "varlog"], &["meanlog", "1/varlog"]),
    (StudentT, &["mu", "tau", "df"], &[]),
    (StudentT, &["mu", "sigma", "df"], &["mu", "sigma^-2", "df"]),
    (StudentT, &["mu", "sigma2", "df"], &["mu", "1/sigma2", "df"]),
    (Gamma, &["shape", "rate"], &[]),
    (Gamma, &["shape", "scale"], &["shape", "1/scale"]),
    (Gamma, &["mean", "sd"], &["(mean/sd)^2", "mean/sd^2"]),
    (InverseGamma, &["shape", "scale"], &[]),
    (InverseGamma, &["shape", "rate"], &["shape", "1/rate"]),
    (Exponential, &["rate"], &[]),
    (Exponential, &["scale"], &["1/scale"]),
    (Logistic, &["location", "rate"], &[]),
    (Logistic, &["location", "scale"], &["location", "1/scale"]),
    (Laplace, &["location", "rate"], &[]),
    (Laplace, &["location", "scale"], &["location", "1/scale"]),
    (Laplace, &["location", "var"], &["location", "sqrt(2/variance)"]),
    (Beta, &["shape1", "shape2"], &[]),
    (Beta, &["mean", "sd"], &["mean*(mean*(1-mean)/sd^2-1)", "(1-mean)*(mean*(1-mean)/sd^2-1)"]),
    (Uniform, &["min", "max"], &[]),
    (Uniform, &["mean", "sd"], &["mean-sqrt(3)*sd", "mean+sqrt(3)*sd"]),
    (Weibull, &["shape", "lambda"], &[]),
    (Weibull, &["shape", "scale"], &["shape", "scale^-shape"]),
    (Weibull, &["shape", "rate"], &["shape", "rate^shape"]),
    (ChiSquared, &["df"], &[]),
    (Bernoulli, &["prob"], &[]),
    (Binomial, &["prob", "size"], &[]),
    (NegativeBinomial, &["prob", "size"], &[]),
    (Poisson, &["lambda"], &[]),
    (Categorical, &["prob"], &[]),
    (Multinomial, &["prob", "size"], &[]),
    (Dirichlet, &["alpha"], &[]),
    (MultiNormal, &["mean", "prec"], &[]),
    (MultiNormal, &["mean", "cov"], &["mean", "inverse(cov)"]),
    (MultiT, &["mu", "prec", "df"], &[]),
    (MultiT, &["mu", "scale", "df"], &["mu", "inverse(scale)", "df"]),
    (Wishart, &["R", "df"], &[]),
    (Wishart, &["S", "df"], &["inverse(S)", "df"]),
    (InverseWishart, &["S", "df"], &[]),
    (InverseWishart, &["R", "df"], &["inverse(R)", "df"]),
];

/// The call's arguments in the family's positional order.
pub fn positional(family: Family, call: &Call) -> Result<Vec<Expr>, Diagnostic> {
    let named = || {
        call.arguments
            .iter()
            .filter_map(|argument| Some((argument.name.as_ref()?.text.as_str(), &argument.value)))
    };
    if named().next().is_none() {
        return Ok(call.arguments.iter().map(|argument| argument.value.clone()).collect());
    }
    let forms = || FORMS.iter().filter(|form| form.0 == family);
    let fits = |names: &[&str]| {
        names.len() == call.arguments.len()
            && names.iter().filter(|&&name| named().any(|x| x.0 == name)).count() == named().count()
    };
    let Some(&(_, names, formulas)) = forms().find(|form| fits(form.1)) else {
        let given = named().map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        let ways =
            forms().map(|form| format!("({})", form.1.join(", "))).collect::<Vec<_>>().join(" or ");
        let help = if ways.is_empty() {
            "give its parameters by position".into()
        } else {
            format!("it takes {ways}")
        };
        let message =
            format!("`{}` is not supported with these parameters: {given}", call.name.text);
        return Err(Diagnostic::at(call.span, message).with_help(help));
    };
    let mut unnamed = call
        .arguments
        .iter()
        .filter(|argument| argument.name.is_none())
        .map(|argument| &argument.value);
    let given = |&name: &&'static str| {
        let value = named().find(|x| x.0 == name).map(|x| x.1).or_else(|| unnamed.next())?;
        // `var` is a reserved word, so the formulas spell it out.
        Some((if name == "var" { "variance" } else { name }, value))
    };
    let values: Vec<(&str, &Expr)> = names.iter().filter_map(given).collect();
    if formulas.is_empty() {
        return Ok(values.iter().map(|value| value.1.clone()).collect());
    }
    let expand = |formula: &&str| {
        let mut expr = parse_expression(formula, 0)?;
        substitute(&mut expr, &values, call.span);
        Ok(expr)
    };
    formulas.iter().map(expand).collect()
}

fn substitute(expr: &mut Expr, values: &[(&str, &Expr)], span: Span) {
    expr.span = span;
    if let ExprKind::Reference(reference) = &expr.kind
        && let Some((_, value)) = values.iter().find(|value| value.0 == reference.name.text)
    {
        *expr = (*value).clone();
    } else {
        expr.parts_mut().into_iter().for_each(|part| substitute(part, values, span));
    }
}
