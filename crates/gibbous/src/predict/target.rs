//! The values to predict, compiled into a tape from the parameters.

use std::collections::{HashMap, HashSet};

use gibbous_model::{Element, Extended, Model as Compiled, Monitor, Simulator, Value};
use gibbous_syntax::Diagnostic;

use super::PredictOptions;
use crate::draws::Layout;
use crate::fit::engine::lay_out;
use crate::sources::Sources;
use crate::{Control, Error, Message, Model, Result};

pub struct Target {
    /// Gives the layout's quantities, then each statistic of the replicate and of the data.
    pub simulator: Simulator,
    pub layout: Layout,
    /// The datum that each column replicates, or NaN.
    pub observed: Vec<f64>,
    pub stats: Vec<String>,
    /// The columns that hold responses.
    pub responses: Vec<usize>,
    /// The model's own default monitors.
    pub parameters: Vec<String>,
    /// Formulas of new rows, which only the finished draws number from 1.
    pub derive_later: Vec<String>,
    pub warnings: Vec<Message>,
    /// For new rows: a tape of the likelihood of the old data in each of the two models.
    pub likelihoods: Vec<Simulator>,
}

impl Target {
    pub fn new(
        model: &Model,
        options: &PredictOptions,
        seed: u64,
        control: &mut Control,
    ) -> Result<Self> {
        options.check()?;
        let (mut fitted, mut sources) = model.compile(seed)?;
        let mut responses = fitted.responses();
        if responses.is_empty() {
            return Err(sources.error([Diagnostic::new("the model has no random node to predict")]));
        }
        let mut given: HashSet<String> = fitted.unknowns().map(|unknown| unknown.0).collect();
        let parameters = fitted.default_monitors();
        let (mut rows, mut warnings, mut likelihoods) = (None, Vec::new(), Vec::new());
        let mut compiled = if let Some(new) = &options.new {
            let (mut extended, _) = model.compile_with(seed, |program, old, options| {
                Extended::compile(program, [old, new], options, &responses)
            })?;
            warnings = control.warn(sources.warnings(&extended.warnings));
            if extended.rows.is_some() {
                likelihoods = old_likelihoods([&mut fitted, &mut extended.model], &given)
                    .map_err(|fault| sources.error([fault]))?;
            }
            (rows, responses) = (extended.rows, extended.responses);
            extended.model
        } else if options.prior {
            given.retain(|name| !responses.iter().any(|response| is_element(name, response)));
            model.prior().compile(seed)?.0
        } else {
            fitted
        };

        // An unknown response that is not given is drawn anyway, and what follows it must see that draw.
        let is_fresh = |model: &Compiled, node: &_| {
            !model.nodes().is_evidence(node) && !given.contains(&model.element_name(node, 0))
        };
        let replicate =
            |name: &String| compiled.replicate(name, |model, node| !is_fresh(model, node));
        let replicates: Vec<Monitor> = responses.iter().map(replicate).collect();
        let mut monitors = monitors(&mut compiled, &mut sources, &options.monitor, &replicates)?;
        rows.iter().for_each(|&rows| monitors.iter_mut().for_each(|x| keep_new_rows(x, rows)));
        let (mut layout, mut values) = lay_out(monitors, compiled.nodes());
        if values.is_empty() {
            let fault = Diagnostic::new("the model's loops do not reach the new rows");
            return Err(sources
                .error([fault.with_help("end them at a name, such as `N`, or at a `length`")]));
        }
        let own = layout.variables.iter().filter(|variable| responses.contains(&variable.name));
        let columns = own.flat_map(|variable| &variable.elements).map(|x| x.1).collect();

        let mut observed = vec![f64::NAN; values.len()];
        for variable in layout.variables.iter().filter(|_| options.new.is_none()) {
            let data = compiled.data_of(&variable.name);
            for &(offset, column) in &variable.elements {
                observed[column] = data.get(offset).copied().unwrap_or(f64::NAN);
            }
        }

        let (derive_now, derive_later) = match rows {
            Some(_) => (&[][..], options.derive.clone()),
            None => (&options.derive[..], Vec::new()),
        };
        let mut stand_ins = replicates.clone();
        for text in derive_now {
            let (name, formula) = sources.definition("--derive", text)?;
            let fault = |fault| sources.error([fault]);
            let results = compiled.evaluate_with(&formula, &stand_ins).map_err(fault)?;
            let mut derived = compiled.derive(&name, &formula).map_err(fault)?;
            derived.elements.iter_mut().zip(&results).for_each(|(x, &value)| x.value = value);
            layout.append(&name, &derived.shape);
            values.extend(results);
            stand_ins.push(derived);
        }
        let mut stats = Vec::new();
        for text in &options.stats {
            let (name, pair) = statistic(&mut compiled, &mut sources, text, &replicates)?;
            if stats.contains(&name) {
                return Err(Error::usage(format!("--stat defines {name} twice")));
            }
            stats.push(name);
            values.extend(pair);
        }
        let fault = |fault| sources.error([fault]);
        if options.prior {
            compiled.simulator(&values, |_| false).map_err(fault)?;
        }
        let simulator = compiled.simulator(&values, |name| given.contains(name)).map_err(fault)?;
        Ok(Self {
            simulator,
            layout,
            observed,
            stats,
            responses: columns,
            parameters,
            derive_later,
            warnings,
            likelihoods,
        })
    }
}

fn is_element(name: &str, variable: &str) -> bool {
    name.split(['[', ' ']).next() == Some(variable)
}

/// The terms of the fitted observations, summed in the fitted model and in the extended one.
fn old_likelihoods(
    models: [&mut Compiled; 2],
    given: &HashSet<String>,
) -> Result<Vec<Simulator>, Diagnostic> {
    let observed = |model: &Compiled| -> Vec<_> {
        let nodes = model.nodes().list().iter().filter(|node| model.nodes().has_data(node));
        nodes.map(|node| (model.node_name(node), *node)).collect()
    };
    let old: HashSet<String> = observed(models[0]).into_iter().map(|pair| pair.0).collect();
    let total = |model: &mut Compiled| {
        let own = observed(model).into_iter().filter(|pair| old.contains(&pair.0));
        let (graph, nodes) = model.parts();
        let terms: Vec<Value> = own.map(|(_, node)| nodes.log_likelihood(graph, &node)).collect();
        let total = graph.sum(terms);
        model.simulator(&[total], |name| given.contains(name))
    };
    models.into_iter().map(total).collect()
}

/// What is reported, with replicates in place of the observed elements.
fn monitors(
    model: &mut Compiled,
    sources: &mut Sources,
    names: &[String],
    replicates: &[Monitor],
) -> Result<Vec<Monitor>> {
    if names.is_empty() {
        return Ok(replicates.to_vec());
    }
    let monitor = |name: &String| {
        let what = sources.formula("--monitor", name)?;
        let mut monitor = model.monitor(&what).map_err(|fault| sources.error([fault]))?;
        let own = replicates.iter().filter(|replicate| replicate.name == monitor.name);
        let drawn: HashMap<_, _> =
            own.flat_map(|x| &x.elements).map(|x| (x.offset, x.value)).collect();
        for element in &mut monitor.elements {
            element.value = *drawn.get(&element.offset).unwrap_or(&element.value);
        }
        Ok(monitor)
    };
    names.iter().map(monitor).collect()
}

/// Drops the fitted rows of a variable that has them, and numbers the new ones from 1.
fn keep_new_rows(monitor: &mut Monitor, (old, new): (usize, usize)) {
    if monitor.shape.first() != Some(&(old + new)) {
        return;
    }
    (monitor.shape[0], monitor.labels[0]) = (new, Vec::new());
    monitor.elements.retain(|element| element.offset % (old + new) >= old);
    for Element { name, label, offset, .. } in &mut monitor.elements {
        let row = *offset % (old + new) - old;
        *offset = *offset / (old + new) * new + row;
        let rest = name.find([',', ']']).map_or("]", |at| &name[at..]);
        *name = format!("{}[{}{rest}", monitor.name, row + 1);
        label.clone_from(name);
    }
}

/// A statistic's name, and its value for the replicates and for the data.
fn statistic(
    model: &mut Compiled,
    sources: &mut Sources,
    text: &str,
    replicates: &[Monitor],
) -> Result<(String, [Value; 2])> {
    let (name, formula) = sources.definition("--stat", text)?;
    let mut observed = replicates.to_vec();
    for Monitor { name, elements, .. } in &mut observed {
        let data = model.data_of(name);
        // A missing value keeps the model's own expression, which imputes it.
        elements.retain(|element| data.get(element.offset).is_some_and(|x| !x.is_nan()));
        elements.iter_mut().for_each(|element| element.value = data[element.offset].into());
    }
    let mut value = |stand_ins| match model.evaluate_with(&formula, stand_ins)?[..] {
        [value] => Ok(value),
        _ => Err(Diagnostic::at(formula.span, "a statistic must be a single number")),
    };
    let pair = value(replicates).and_then(|replicated| match value(&observed)? {
        same if same == replicated => {
            let message =
                format!("{name} names no observed node, so it is the same for every replicate");
            let help = format!("write it in terms of {}", replicates[0].name);
            Err(Diagnostic::at(formula.span, message).with_help(help))
        }
        observed => Ok([replicated, observed]),
    });
    Ok((name, pair.map_err(|fault| sources.error([fault]))?))
}
