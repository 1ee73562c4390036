//! Rescales effects that are jointly Gaussian. With the pulls, their priors make a Gaussian block whose mean and
//! Cholesky factor are expressions of the hyperparameters, and the coordinates are its standardised residuals.

use std::borrow::Cow;

use gibbous_math::{ArrayFunction, Family};
use gibbous_model::{Law, Model, Node, Nodes};
use gibbous_tape::{Graph, NodeId, Range, Value};

use super::products::{Product, Products};
use super::sequence::FEWEST;
use super::{Effect, Effects, Pull, predictors};
use crate::joint::{Form, Joint, Unknown, mark, triangle};
use crate::rules::affine::{Statistics, by_variable, jointly};
use crate::rules::gaussian;

/// The pull on a vector node is a full matrix up to this length, and one number for each element beyond.
const LONGEST: usize = 24;
/// The operands that pulls on predictors may take to add up, and as many to factor.
const MOST_FOR_PREDICTORS: usize = 400_000;

/// The parameters that scale a node's Gaussian, or nearly Gaussian, distribution.
fn spread<'a>(model: &'a Model, unknown: &Unknown) -> Option<&'a [Value]> {
    use Family::*;
    let (nodes, node) = (model.nodes(), &model.nodes().list()[unknown.node as usize]);
    let (size, parameters) = (nodes.values(node).len(), nodes.parameters(node));
    let is_free = unknown.form == Form::Real
        && model.graph().range(unknown.first.into()) == Range::REAL
        && nodes.limits(node).is_none()
        && nodes.owner(unknown.first).is_some();
    match node.law {
        _ if !is_free => None,
        Law::Potential => parameters.get(1..2),
        Law::Family(Normal | StudentT | MultiNormal | MultiNormalCovariance | MultiT) => {
            Some(&parameters[size..size + size * size])
        }
        _ => None,
    }
}

pub fn has_unknown_precision(model: &Model, unknown: &Unknown) -> bool {
    // A matrix's diagonal is enough to tell, and keeps this linear in a long vector's length.
    spread(model, unknown).is_some_and(|matrix| {
        matrix.iter().step_by(matrix.len().isqrt() + 1).any(|x| x.known().is_none())
    })
}

/// The quadratic part of a node's density, with a t taken for a normal.
fn kernel(graph: &mut Graph, nodes: &Nodes, node: &Node, is_rough: bool) -> Value {
    let (values, parameters) = (nodes.values(node), nodes.parameters(node));
    if node.law == Law::Potential {
        // Failing the whole field, its scale alone.
        let squares = values
            .iter()
            .filter(|_| is_rough)
            .map(|&x| -graph.quadratic(parameters[1], x, x))
            .collect::<Vec<_>>();
        return if is_rough { graph.sum(squares) } else { parameters[0] };
    }
    let size = values.len();
    let residuals: Vec<Value> =
        values.iter().zip(parameters).map(|(&x, &mean)| graph.subtract(x, mean)).collect();
    let mut precision = Cow::from(&parameters[size..]);
    if node.law == Law::Family(Family::MultiNormalCovariance) {
        precision = graph.array(ArrayFunction::Inverse, &precision).into();
    }
    let term = |(row, column): (usize, usize)| {
        graph.quadratic(precision[row + column * size], residuals[row], residuals[column])
            * if row == column { -0.5 } else { -1.0 }
    };
    let terms: Vec<Value> = triangle(size).map(term).collect();
    graph.sum(terms)
}

/// A pull's part of the Gaussian block.
fn pull_terms(graph: &mut Graph, pull: &Pull) -> Vec<Value> {
    let (size, node) = (pull.targets.len(), |at: usize| Value::from(pull.targets[at].1));
    let (matrix, linear) = pull.terms.split_at(pull.terms.len() - size);
    let square = |((row, column), &information): ((usize, usize), &NodeId)| {
        graph.quadratic(information.into(), node(row), node(column))
            * if row == column { -0.5 } else { -1.0 }
    };
    let mut terms = Vec::from_iter(triangle(size).zip(matrix).map(square));
    terms.extend(linear.iter().enumerate().map(|(at, &h)| graph.multiply(h.into(), node(at))));
    terms
}

fn positions(unknowns: &[Unknown]) -> Vec<u32> {
    unknowns.chunk_by(|a, b| a.node == b.node).map(|members| members[0].node).collect()
}

fn priors(model: &mut Model, unknowns: &[Unknown], is_rough: bool) -> Value {
    let (graph, nodes) = model.parts();
    let kernel = |position| kernel(graph, nodes, &nodes.list()[position as usize], is_rough);
    let kernels = Vec::from_iter(positions(unknowns).into_iter().map(kernel));
    graph.flat_sum(kernels)
}

/// The effects among the unknowns whose parents are all sampled too, with any normal means above them.
pub fn find(model: &mut Model, joint: &Joint, unknowns: &[Unknown], is_stale: &[bool]) -> Effects {
    let (graph, nodes) = (model.graph(), model.nodes());
    let is_standard = |unknown: &&Unknown| {
        let node = &nodes.list()[unknown.node as usize];
        node.law == Law::Family(Family::Normal)
            && spread(model, unknown).is_some()
            && nodes.parameters(node).iter().all(|x| x.known().is_some())
    };
    let standard = unknowns.iter().filter(is_standard).filter(|_| !joint.pulls_predictors);
    let products = Products::find(graph, joint.density, standard);
    let is_scaled = |members: &[Unknown]| {
        has_unknown_precision(model, &members[0]) || products.members.contains(&members[0].first)
    };
    let is_whole = |members: &&[Unknown]| {
        let node = &nodes.list()[members[0].node as usize];
        let (size, parameters) = (nodes.values(node).len(), nodes.parameters(node));
        spread(model, &members[0]).is_some()
            && members.len() == nodes.unknowns(node).count()
            && parameters.iter().take(size + size * size).all(|x| !is_stale[x.node.index()])
    };
    let (scaled, others): (Vec<&[Unknown]>, Vec<&[Unknown]>) =
        unknowns.chunk_by(|a, b| a.node == b.node).filter(is_whole).partition(|x| is_scaled(x));
    if scaled.is_empty() {
        return Effects::default();
    }
    let scaled = scaled.concat();
    let own_priors = priors(model, &scaled, false);
    let mut fitting = jointly(model.graph(), own_priors, scaled.clone(), Statistics::Gaussian);
    // Every other step of a nonlinear series would fit, but is better rescaled with the rest.
    for variable in by_variable(&scaled).iter().filter(|variable| variable.len() >= FEWEST) {
        let is_member = |unknown: &Unknown| unknown.variable == variable[0].variable;
        if fitting.iter().filter(|unknown| is_member(unknown)).count() < variable.len() {
            fitting.retain(|unknown| !is_member(unknown));
        }
    }
    let scaled = fitting;
    let rest =
        if joint.pulls_predictors { others.concat() } else { means_above(model, &scaled, &others) };
    let mut all = [&scaled[..], &rest].concat();
    all.sort_by_key(|unknown| unknown.first);
    let tries = [(&all, false), (&scaled, false), (&scaled, true)];
    let tries =
        if joint.pulls_predictors { &tries[..1] } else { &tries[usize::from(rest.is_empty())..] };
    tries
        .iter()
        .find_map(|&(block, is_rough)| {
            standardise(model, joint, block.clone(), &products, is_rough)
        })
        .unwrap_or_default()
}

/// The nodes among the others that the effects' means read, or theirs in turn.
fn means_above(model: &Model, effects: &[Unknown], others: &[&[Unknown]]) -> Vec<Unknown> {
    let (graph, nodes) = (model.graph(), model.nodes());
    let mut is_mean = vec![false; graph.size()];
    let mark_means = |position: u32, is_mean: &mut [bool]| {
        let node = &nodes.list()[position as usize];
        let size = if node.law == Law::Potential { 0 } else { nodes.values(node).len() };
        nodes.parameters(node).iter().take(size).for_each(|&mean| mark(graph, mean, is_mean));
    };
    positions(effects).into_iter().for_each(|position| mark_means(position, &mut is_mean));
    let mut above = Vec::new();
    for members in others.iter().rev() {
        let law = nodes.list()[members[0].node as usize].law;
        if is_mean[members[0].first.index()] && law != Law::Family(Family::StudentT) {
            mark_means(members[0].node, &mut is_mean);
            above.extend(*members);
        }
    }
    above
}

/// `None` if the factor would add too much to each evaluation.
fn standardise(
    model: &mut Model,
    joint: &Joint,
    candidates: Vec<Unknown>,
    products: &Products,
    is_rough: bool,
) -> Option<Effects> {
    let all_priors = priors(model, &candidates, is_rough);
    let block = jointly(model.graph(), all_priors, candidates, Statistics::Gaussian);
    let mut found = Effects { nodes: positions(&block), has_block: true, ..Effects::default() };
    let mut terms = vec![priors(model, &block, is_rough)];
    let mut allowance = 6000 + 3 * model.graph().edges_under(joint.density) + 40 * block.len();
    if joint.pulls_predictors {
        let predictors = predictors::find(model, joint.density, &block, &found.nodes);
        let width = |&node: &NodeId| model.graph().operands(node).len();
        if predictors.iter().map(|node| width(node).pow(2)).sum::<usize>() > MOST_FOR_PREDICTORS {
            return None;
        }
        found
            .pulls
            .extend(predictors.iter().map(|&node| Pull::new(model.parts().0, u32::MAX, &[node])));
        allowance += MOST_FOR_PREDICTORS;
    }
    let graph = model.parts().0;
    let plain =
        block.chunk_by(|a, b| a.node == b.node).filter(|x| !products.members.contains(&x[0].first));
    for members in plain.flat_map(|x| x.chunks(if x.len() <= LONGEST { x.len() } else { 1 })) {
        let inputs: Vec<NodeId> = members.iter().map(|unknown| unknown.first).collect();
        found.pulls.push(Pull::new(graph, members[0].variable, &inputs));
    }
    for &Product { node, factor, variable } in &products.list {
        found.pulls.push(Pull::new(graph, variable, &[node]));
        found.factors.push(factor);
    }
    found.pulls.iter().for_each(|pull| terms.extend(pull_terms(graph, pull)));
    let density = graph.flat_sum(terms);
    if jointly(graph, density, block.clone(), Statistics::Gaussian).len() < block.len() {
        return None;
    }
    let mut pivots = gaussian::System::new(graph, density, &block)?.factor(graph, allowance)?;
    pivots.sort_by_key(|pivot| pivot.input);
    let standards: Vec<NodeId> = pivots.iter().map(|_| graph.input(Range::REAL)).collect();
    for (pivot, standard) in pivots.iter().zip(standards) {
        let mean = pivot.mean(graph, Value::from);
        found.effects.push(Effect::new(graph, [pivot.input, standard], mean, pivot.precision));
    }
    Some(found)
}
