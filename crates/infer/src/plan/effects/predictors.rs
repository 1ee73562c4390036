//! Finds the linear predictors through which the data read a block of effects. Pulls on those know which sums
//! and differences of effects the data leave free, where pulls on each effect do not.

use gibbous_model::Model;
use gibbous_tape::{NodeId, Op, Value};

use crate::joint::Unknown;
use crate::rules::affine::{Degrees, Statistics};

/// `nodes` are the positions of the block's nodes.
pub fn find(model: &mut Model, density: Value, block: &[Unknown], nodes: &[u32]) -> Vec<NodeId> {
    let (graph, list) = model.parts();
    let priors =
        Vec::from_iter(nodes.iter().map(|&at| -list.log_density(graph, &list.list()[at as usize])));
    let likelihood = graph.flat_sum(priors.into_iter().chain([density]));
    let read = graph.subgraph([likelihood]);
    let degrees = Degrees::new(graph, &read, block, Statistics::Gaussian);
    let curved = read.iter().filter(|&&node| degrees.of(node) > 1 && graph.op(node) != Op::Linear);
    let mut found: Vec<NodeId> = curved
        .flat_map(|&node| graph.operands(node))
        .map(|&operand| graph.unwrapped(operand).node)
        .filter(|&node| degrees.of(node) == 1 && graph.op(node) != Op::Input)
        .collect();
    found.sort_unstable();
    found.dedup();
    found
}
