//! Finds the effects that a model scales by hand, as in `sigma * z[i]` or `slope * (x[i] - mean(x))`.
//! The data pull on those products, which pins the effects down the harder the larger the factor is.

use foldhash::{HashMap, HashSet};
use gibbous_tape::{Graph, NodeId, Op, Value};

use crate::joint::Unknown;

/// Fewer products of one factor make no funnel worth the work.
const FEWEST: usize = 3;

#[derive(Clone, Copy)]
pub struct Product {
    pub node: NodeId,
    pub factor: NodeId,
    /// The variable of its effects.
    pub variable: u32,
}

pub struct Products {
    pub list: Vec<Product>,
    /// The effects in them.
    pub members: HashSet<NodeId>,
}

impl Products {
    /// The products of a shared factor and a sum of candidates that nothing else multiplies.
    pub fn find<'a>(
        graph: &Graph,
        density: Value,
        candidates: impl Iterator<Item = &'a Unknown>,
    ) -> Self {
        let variables: HashMap<NodeId, u32> = candidates.map(|x| (x.first, x.variable)).collect();
        let members =
            |sum: NodeId| graph.terms(sum.into()).map(|term| term.0).filter(|&x| x != NodeId::ONE);
        let mut found = Vec::new();
        // Each candidate's factor, or `ONE` if it has several.
        let mut factors: HashMap<NodeId, NodeId> = HashMap::default();
        for node in graph.subgraph([density]).into_iter().filter(|&x| graph.op(x) == Op::Product) {
            let &[a, b] = graph.operands(node) else { continue };
            for (factor, sum) in [(a, b), (b, a)] {
                if members(sum).all(|member| variables.contains_key(&member)) {
                    found.extend(
                        members(sum).next().map(|first| {
                            (Product { node, factor, variable: variables[&first] }, sum)
                        }),
                    );
                    for member in members(sum) {
                        let own = factors.entry(member).or_insert(factor);
                        *own = if *own == factor { factor } else { NodeId::ONE };
                    }
                }
            }
        }
        found.retain(|(product, sum)| {
            members(*sum).all(|member| factors[&member] == product.factor)
        });
        found.sort_by_key(|(product, _)| product.factor);
        let mut products = Self { list: Vec::new(), members: HashSet::default() };
        for group in found.chunk_by(|a, b| a.0.factor == b.0.factor) {
            let own: HashSet<NodeId> = group.iter().flat_map(|x| members(x.1)).collect();
            // With more products than candidates, they are rows of a regression.
            if (FEWEST..=own.len()).contains(&group.len()) {
                products.list.extend(group.iter().map(|x| x.0));
                products.members.extend(own);
            }
        }
        products
    }
}
