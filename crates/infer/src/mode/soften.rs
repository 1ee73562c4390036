//! Smooth likenesses of a density with walls and kinks, along which a climb cannot slide.

use gibbous_math::Unary;
use gibbous_tape::{Graph, NodeId, Op, Value};

use crate::joint::Substitution;

/// The density with each observed test as the logarithm of its truth, which simplifies to limits.
pub fn with_tests_as_limits(graph: &mut Graph, density: Value) -> Value {
    let limit = |node: NodeId| {
        let gap =
            (graph.op(node) == Op::Unary(Unary::RequireZero)).then(|| graph.operand(node, 0))?;
        let range = Some(graph.range(gap)).filter(|range| range.whole)?;
        let truth = match (range.lower, range.upper) {
            (0.0, 1.0) => -gap + 1.0,
            (-1.0, 0.0) => gap + 1.0,
            _ => return None,
        };
        Some((node, truth))
    };
    let tests: Vec<_> = graph.subgraph([density]).into_iter().filter_map(limit).collect();
    let limits = tests.into_iter().map(|(node, truth)| (node, graph.ln(truth)));
    Substitution::new(limits).apply(graph, density)
}

/// The limits, absolute values and maxima of continuous expressions in a density.
pub fn corners(graph: &Graph, density: Value) -> Vec<NodeId> {
    use Unary::{Abs, RequireNonNegative, RequirePositive};
    let mut corners = graph.subgraph([density]);
    corners.retain(|&node| {
        matches!(graph.op(node), Op::Max | Op::Unary(Abs | RequireNonNegative | RequirePositive))
            && graph.operands(node).iter().any(|&x| !graph.range(x.into()).whole)
    });
    corners
}

/// The density with logarithmic barriers for its limits and hyperbolas for its kinks. Its top
/// tends to the density's own as the width shrinks.
pub fn softened(graph: &mut Graph, density: Value, corners: &[NodeId], width: f64) -> Value {
    let hyperbola = |graph: &mut Graph, x| {
        let square = graph.unary(Unary::Square, x);
        graph.unary(Unary::Sqrt, square + width * width)
    };
    let soften = |&node: &NodeId| {
        let x = graph.operand(node, 0);
        let soft = match graph.op(node) {
            Op::Unary(Unary::Abs) => hyperbola(graph, x),
            Op::Max => {
                let other = graph.operand(node, 1);
                let gap = graph.subtract(x, other);
                let size = hyperbola(graph, gap);
                graph.sum([x, other, size]) * 0.5
            }
            // The shift admits a value that stays exactly on its limit.
            _ => {
                let barrier = graph.ln(x + width * width);
                graph.unary(Unary::Defined, barrier) * width
            }
        };
        (node, soft)
    };
    let soft = Substitution::new(corners.iter().map(soften)).apply(graph, density);
    graph.flat_sum([soft])
}
