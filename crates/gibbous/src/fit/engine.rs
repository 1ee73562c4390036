//! A model compiled and planned, with the quantities to record.

use std::collections::HashMap;

use gibbous_infer::{Failure, Sampler, Settings};
use gibbous_model::{Law, Monitor, Node, Nodes, Value};

use crate::draws::Layout;
use crate::parallel::{Team, thread_count};
use crate::sources::Sources;
use crate::{Control, Error, Event, FitOptions, Message, Model, Quantity, Result, Variable};

pub struct Engine {
    pub sampler: Sampler,
    pub sources: Sources,
    pub layout: Layout,
    /// The model's value for each quantity of the layout.
    pub values: Vec<Value>,
    pub warnings: Vec<Message>,
}

impl Engine {
    /// Compiles and plans. Mistakes in what is monitored are found before the planning.
    pub fn new(
        model: &Model,
        options: &FitOptions,
        seed: u64,
        control: &mut Control,
    ) -> Result<Self> {
        let (mut compiled, mut sources) = model.compile(seed)?;
        let mut warnings = control.warn(sources.warnings(compiled.warnings()));
        // Expressions made now would reorder the plan's sums, and their rounding change the draws.
        let is_deviance = |name: &String| name.contains("deviance");
        if options.derive.is_empty() && !options.monitor.iter().any(is_deviance) {
            monitors(&mut compiled, &mut sources, options)?;
        } else {
            monitors(&mut compiled.clone(), &mut sources, options)?;
        }

        control.tell(Event::WarmingUp);
        let FitOptions { plan, warmup, ref inits, .. } = *options;
        let settings = Settings { seed, plan, warmup, inits: inits.clone() };
        let (team, cancel) =
            (Team::new(&compiled, || thread_count(options.threads)), &control.cancel);
        let mut sampler = team
            .run(|| Sampler::new(compiled, &settings, cancel))
            .map_err(|failure| sources.failure(failure))?;
        warnings.extend(control.warn(sources.warnings(sampler.warnings())));
        let monitors = monitors(sampler.model_mut(), &mut sources, options)?;
        let (layout, values) = lay_out(monitors, sampler.model().nodes());
        Ok(Self { sampler, sources, layout, values, warnings })
    }
}

impl Sources {
    pub(crate) fn failure(&self, failure: Failure) -> Error {
        match failure {
            Failure::Model(fault) => self.error([fault]),
            Failure::Cancelled => Error::interrupted(),
        }
    }
}

pub fn monitors(
    model: &mut gibbous_model::Model,
    sources: &mut Sources,
    options: &FitOptions,
) -> Result<Vec<Monitor>> {
    let names =
        if options.monitor.is_empty() { model.default_monitors() } else { options.monitor.clone() };
    // Formulas come first so that a monitor can name them, but their columns come last.
    let mut derived = Vec::new();
    for text in &options.derive {
        let (name, formula) = sources.definition("--derive", text)?;
        derived.push(model.derive(&name, &formula).map_err(|fault| sources.error([fault]))?);
    }
    let (mut monitors, mut faults) = (Vec::new(), Vec::new());
    for name in &names {
        match model.monitor(&sources.formula("--monitor", name)?) {
            Ok(monitor) => monitors.push(monitor),
            Err(fault) => faults.push(fault),
        }
    }
    monitors.extend(derived);
    if faults.is_empty() { Ok(monitors) } else { Err(sources.error(faults)) }
}

/// Gives each element one column, however many monitors name it.
pub fn lay_out(monitors: Vec<Monitor>, nodes: &Nodes) -> (Layout, Vec<Value>) {
    let (mut layout, mut values, mut columns) = (Layout::default(), Vec::new(), HashMap::new());
    for Monitor { name, shape, labels, elements: monitored } in monitors {
        let mut elements = Vec::new();
        for element in monitored {
            let column = *columns.entry(element.name.clone()).or_insert(values.len());
            if column == values.len() {
                values.push(element.value);
                let owner = nodes.owner(element.value.node);
                // An element of a vector can be fixed, as a Dirichlet's is by a zero.
                let is_scalar = |node: &Node| {
                    matches!(node.law, Law::Family(_)) && nodes.values(node).len() == 1
                };
                let must_vary = !element.is_discrete && owner.is_some_and(is_scalar);
                layout.quantities.push(Quantity {
                    name: element.name,
                    label: element.label,
                    must_vary,
                });
            }
            elements.push((element.offset, column));
        }
        match layout.variables.iter_mut().find(|old| old.name == name && old.shape == shape) {
            Some(old) => old.elements.extend(elements),
            None => layout.variables.push(Variable { name, shape, labels, elements }),
        }
    }
    (layout, values)
}
