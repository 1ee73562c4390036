//! For a lone number, a Gaussian that is near its prior in its plain coordinate.

use gibbous_math::{Family, Real, Unary};
use gibbous_model::{Law, Model};
use gibbous_tape::{Range, Symbol, Symbols, Value};

use crate::joint::{Form, Unknown};

/// The family, if it is one that has a likeness and the unknown's limits are fixed.
fn family(model: &Model, unknown: &Unknown) -> Option<Family> {
    use Family::*;
    let (nodes, node) = (model.nodes(), &model.nodes().list()[unknown.node as usize]);
    let Law::Family(family) = node.law else { return None };
    let is_fixed =
        nodes.limits(node).is_none_or(|x| x.0.known().is_some() && x.1.known().is_some());
    let Range { lower, upper, .. } = model.graph().range(unknown.first.into());
    let fits = match family {
        Normal | StudentT | Logistic | Laplace => true,
        LogNormal | Gamma => (lower, upper) == (0.0, f64::INFINITY),
        Beta => lower < 0.02 && upper > 0.98,
        _ => false,
    };
    let is_own = unknown.form == Form::Real && nodes.owner(unknown.first).is_some();
    (fits && is_fixed && is_own).then_some(family)
}

pub fn has_likeness(model: &Model, unknown: &Unknown) -> bool {
    family(model, unknown).is_some()
}

pub fn has_unknown_spread(model: &Model, unknown: &Unknown) -> bool {
    let parameters = model.nodes().parameters(&model.nodes().list()[unknown.node as usize]);
    let is_unknown = |at: usize| parameters[at].known().is_none();
    family(model, unknown).is_some_and(|family| match family {
        Family::Gamma => is_unknown(0),
        Family::Beta => is_unknown(0) && is_unknown(1),
        _ => is_unknown(1),
    })
}

/// The mean and the precision.
pub fn likeness(model: &mut Model, unknown: &Unknown) -> Option<(Value, Value)> {
    let (family, range) = (family(model, unknown)?, model.graph().range(unknown.first.into()));
    let (graph, nodes) = model.parts();
    let symbols = Symbols::new(graph);
    let [a, b] =
        [0, 1].map(|at| symbols.of(nodes.parameters(&nodes.list()[unknown.node as usize])[at]));
    let (mean, precision) = match family {
        Family::LogNormal => (a, b),
        Family::Gamma => (a.ln() - b.ln(), variance_of_ln_gamma(a).apply(Unary::Recip)),
        Family::Beta => (
            a.ln() - b.ln(),
            (variance_of_ln_gamma(a) + variance_of_ln_gamma(b)).apply(Unary::Recip),
        ),
        Family::Logistic => confined(a, b * b * 0.3, range),
        Family::Laplace => confined(a, b * b * 0.5, range),
        _ => confined(a, b, range),
    };
    Some((mean.value, precision.value))
}

/// Right for small shapes and for large ones.
fn variance_of_ln_gamma<'s, 'g>(shape: Symbol<'s, 'g>) -> Symbol<'s, 'g> {
    let inverse = shape.apply(Unary::Recip);
    inverse * (inverse + 1.0)
}

/// The mode and the curvature of a Gaussian in the logarithm of the room that a limit leaves, or nearly so for two limits.
fn confined<'s, 'g>(
    mean: Symbol<'s, 'g>,
    precision: Symbol<'s, 'g>,
    Range { lower, upper, .. }: Range,
) -> (Symbol<'s, 'g>, Symbol<'s, 'g>) {
    let root = precision.apply(Unary::Sqrt);
    // The logarithm of the room, in standard deviations.
    let ln_room = |gap: Symbol<'s, 'g>| (gap * root * 0.5).apply(Unary::Asinh);
    let one_sided =
        |ln_room: Symbol<'s, 'g>| (ln_room - precision.ln() * 0.5, (ln_room * 2.0).exp() + 1.0);
    match (lower.is_finite(), upper.is_finite()) {
        (false, false) => (mean, precision),
        (true, false) => one_sided(ln_room(mean - lower)),
        (false, true) => one_sided(ln_room(-mean + upper)),
        (true, true) => {
            let (below, above) = (ln_room(mean - lower), ln_room(-mean + upper));
            let tightness = (-below).exp() + (-above).exp();
            (below - above, (tightness * tightness).apply(Unary::Recip) + 0.4)
        }
    }
}
