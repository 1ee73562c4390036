//! Pairs the user's initial values with the unknowns.

use gibbous_data::Data;
use gibbous_syntax::Diagnostic;
use gibbous_tape::{NodeId, Op};

use crate::variable::{describe_number, describe_shape, shapes_agree};
use crate::{Law, Model};

pub fn match_inits(
    model: &Model,
    inits: &Data,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<(NodeId, f64)>, Diagnostic> {
    let mut pairs = Vec::new();
    for (name, array) in inits.iter().filter(|(name, _)| !name.starts_with(".RNG.")) {
        let Some(&id) = model.scope.names.get(name) else {
            warnings.push(Diagnostic::new(format!(
                "the initial value for `{name}` is not used: the model has no such node"
            )));
            continue;
        };
        let variable = &model.scope.variables[id];
        if !shapes_agree(&array.shape, &variable.shape) {
            let (given, needed) = (describe_shape(&array.shape), describe_shape(&variable.shape));
            return Err(Diagnostic::new(format!(
                "the initial value of `{name}` is {given}, but `{name}` is {needed}"
            )));
        }
        // A centred field's areas are expressions of its unknowns, and finding their start is left to the sampler.
        if model
            .nodes
            .list()
            .iter()
            .any(|node| node.law == Law::Potential && node.variable as usize == id)
        {
            continue;
        }
        let mut ignored = None;
        for (offset, &start) in array.values.iter().enumerate().filter(|(_, start)| !start.is_nan())
        {
            let unknown = variable
                .value(offset)
                .and_then(|value| value.as_node())
                .filter(|&node| model.graph().op(node) == Op::Input);
            let Some((unknown, node)) = unknown
                .and_then(|x| Some((x, model.nodes.owner(x)?)))
                .filter(|x| x.1.variable as usize == id)
            else {
                ignored = ignored.or(Some(offset).filter(|_| {
                    variable.value(offset).is_some_and(|value| value.known() != Some(start))
                }));
                continue;
            };
            let range = model.graph().range(unknown.into());
            let rule = match start {
                _ if !start.is_finite() => "but must be finite".into(),
                _ if start < range.lower => {
                    format!("below its lowest possible value of {}", range.lower)
                }
                _ if start > range.upper => {
                    format!("above its highest possible value of {}", range.upper)
                }
                _ if range.whole && start.fract() != 0.0 => "but must be a whole number".into(),
                _ => {
                    pairs.push((unknown, start));
                    continue;
                }
            };
            let message = format!(
                "the initial value of {} is {}, {rule}",
                variable.element_name(offset),
                describe_number(start)
            );
            return Err(Diagnostic::at(model.span(node), message)
                .with_help("leave it out: gibbous finds its own starting values"));
        }
        warnings.extend(ignored.map(|offset| {
            Diagnostic::new(format!(
                "the initial value of {} is not used: the data or a formula fix it",
                variable.element_name(offset)
            ))
        }));
    }
    Ok(pairs)
}
