//! From a syntax tree and data to a model, stage by stage.

mod audit;
mod check;
mod define;
mod freeze;
mod inits;
mod matching;
mod neighbours;
mod new_rows;
mod random;
mod relation;
mod unroll;
mod usage;

use std::collections::BTreeSet;

use gibbous_data::{Array, Data};
use gibbous_syntax::{Diagnostic, Program, Reference, Statement};
pub use inits::match_inits;
pub use new_rows::Extended;
use usage::Usage;

use crate::expression::Scope;
use crate::{CompileOptions, Model, Nodes};

/// What becomes of the random nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Those with data are observed, and the rest unknown.
    Posterior,
    /// All are unknown.
    Prior,
    /// All are unknown, and each formula is a node too.
    Structure,
    /// Those without data are drawn at once, as in a data block.
    Simulation,
}

type Faults = Vec<Diagnostic>;

pub fn compile(
    program: &Program,
    data: &Data,
    options: &CompileOptions,
    mode: Mode,
) -> Result<Model, Faults> {
    let usage = Usage::of(&program.declarations, &[&program.data, &program.model]);
    let mut data: Data = data
        .iter()
        .filter(|(_, array)| !array.values.is_empty())
        .map(|(k, v)| (k.clone(), v.clone()))
        .collect();
    let mut warnings = program.warnings.clone();
    matching::match_columns(&mut data, &usage, &mut warnings);
    let mut set_from = BTreeSet::new();
    for (name, formula) in &options.settings {
        let array = crate::formula::evaluate_noting(formula, &data, &mut set_from)
            .map_err(|fault| vec![fault])?;
        data.insert(name.clone(), array);
    }
    matching::infer_loop_bounds(&mut data, &usage, &mut warnings);
    matching::match_ranks(&mut data, &usage);
    let faults = matching::interpret_text(&mut data, &usage, &mut warnings);
    if !faults.is_empty() {
        return Err(faults);
    }
    let is_unread = |name: &String| {
        !usage.names.contains_key(name.as_str())
            && !set_from.contains(name)
            && !name.starts_with(".RNG.")
    };
    let unread = data
        .iter()
        .filter(|x| is_unread(x.0))
        .map(|(name, array)| (name.clone(), array.values.len()))
        .collect();
    let mut model_usage = None;
    if !program.data.is_empty() {
        data = run_as_data(&program.declarations, &program.data, data, options.seed)?;
        model_usage = Some(Usage::of(&program.declarations, &[&program.model]));
    }
    let model_usage = model_usage.as_ref().unwrap_or(&usage);
    let (mut scope, nodes) =
        block(&program.declarations, &program.model, model_usage, data, mode, options.seed)?;
    label(&mut scope, &usage);
    let mut model = Model { scope, nodes, warnings };
    if mode == Mode::Posterior {
        audit::audit(&mut model, &unread, &usage)?;
    }
    Ok(model)
}

fn block(
    declarations: &[Reference],
    statements: &[Statement],
    usage: &Usage,
    mut data: Data,
    mode: Mode,
    seed: u64,
) -> Result<(Scope, Nodes), Faults> {
    let sizes = sizing_formulas(usage, &data);
    let remaining;
    let statements = if sizes.is_empty() {
        statements
    } else {
        data = run_as_data(&[], &only(statements, &|name| sizes.contains(name)), data, seed)?;
        remaining = only(statements, &|name| !sizes.contains(name));
        &remaining
    };
    let mut scope = Scope::default();
    for (name, array) in data {
        scope.declare(&name, Some(array));
    }
    for name in usage.names.keys().filter(|name| usage.defines(name)) {
        if !scope.names.contains_key(*name) {
            scope.declare(name, None);
        }
    }
    let own: Vec<Reference> = declarations
        .iter()
        .filter(|x| usage.names.contains_key(x.name.text.as_str()))
        .cloned()
        .collect();
    let unrolled = unroll::unroll(&mut scope, &own, statements)?;
    let nodes = define::define(&mut scope, &unrolled, mode, seed)?;
    Ok((scope, nodes))
}

/// Evaluates statements that involve no unknowns, and adds what they define to the data.
fn run_as_data(
    declarations: &[Reference],
    statements: &[Statement],
    data: Data,
    seed: u64,
) -> Result<Data, Faults> {
    let usage = Usage::of(declarations, &[statements]);
    let (scope, _) = block(declarations, statements, &usage, data, Mode::Simulation, seed)?;
    let variables = scope.variables.into_iter().filter(|variable| variable.len() > 0);
    Ok(variables
        .map(|variable| {
            let values = variable.values().map(|value| value.offset).collect();
            (
                variable.name,
                Array {
                    shape: variable.shape,
                    values,
                    levels: variable.levels,
                    origin: variable.origin,
                },
            )
        })
        .collect())
}

/// The variables that loop bounds need and that formulas of the data alone define.
fn sizing_formulas<'a>(usage: &Usage<'a>, data: &Data) -> BTreeSet<&'a str> {
    let mut found = BTreeSet::new();
    for (&root, _) in usage.names.iter().filter(|(_, name)| name.shapes_model && name.has_formula) {
        let (mut needed, mut pending) = (BTreeSet::new(), vec![root]);
        let mut is_constant = true;
        while let Some(name) = pending.pop() {
            let formula = &usage.names[name];
            if formula.has_formula && needed.insert(name) {
                pending.extend(&formula.reads);
            }
            is_constant &= formula.distributions.is_empty()
                || (!formula.has_formula && data.contains_key(name));
        }
        found.extend(needed.into_iter().filter(|_| is_constant));
    }
    // If nothing would be left, the formulas size their own loops, which the unrolling reports.
    let is_everything = usage.names.keys().all(|name| found.contains(name) || !usage.defines(name));
    if is_everything {
        let inner: BTreeSet<&str> =
            found.iter().flat_map(|name| &usage.names[name].reads).copied().collect();
        let count = found.len();
        found.retain(|name| inner.contains(name));
        found.retain(|_| inner.iter().filter(|name| usage.defines(name)).count() < count);
    }
    found
}

/// The statements that define the names kept, in their loops.
fn only(statements: &[Statement], keep: &impl Fn(&str) -> bool) -> Vec<Statement> {
    let filter = |statement: &Statement| match statement {
        Statement::Relation(relation) => {
            keep(&relation.target.name.text).then(|| statement.clone())
        }
        Statement::Loop { counter, range, body } => Some(only(body, keep))
            .filter(|body| !body.is_empty())
            .map(|body| Statement::Loop { counter: counter.clone(), range: range.clone(), body }),
    };
    statements.iter().filter_map(filter).collect()
}

/// Names the positions of each dimension that a factor indexes after the factor's levels.
fn label(scope: &mut Scope, usage: &Usage) {
    for (name, found) in &usage.names {
        for &(dimension, index) in &found.indexed_by {
            let (Some(&id), Some(&index)) = (scope.names.get(*name), scope.names.get(index)) else {
                continue;
            };
            let levels = scope.variables[index].levels.clone();
            let variable = &mut scope.variables[id];
            if variable.shape.get(dimension) == Some(&levels.len()) {
                variable.labels.resize(variable.shape.len(), Vec::new());
                variable.labels[dimension] = levels;
            }
        }
    }
}
