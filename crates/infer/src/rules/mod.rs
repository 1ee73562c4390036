//! The exact rules. Each matches a mathematical structure in the joint density and integrates it out.

pub mod affine;
pub mod bounds;
pub mod conjugate;
mod counts;
pub mod dormant;
mod finite;
pub mod gaussian;
pub mod roles;
pub mod squares;
mod states;

use gibbous_model::Model;
use gibbous_tape::Graph;
use roles::Roles;

use crate::joint::{Joint, Unknown, mark};
use crate::plan::effects::is_effect;

/// Sums out the discrete unknowns where that is cheap.
pub fn sum_out(model: &mut Model, joint: &mut Joint) {
    counts::sum_out(model, joint);
    finite::sum_out(model.parts().0, joint, false);
}

/// The joint with its discrete unknowns summed out under a filter, if only constraints kept them in.
pub fn filtered(model: &mut Model, joint: &Joint) -> Option<Joint> {
    let mut filtered = joint.clone();
    finite::sum_out(model.parts().0, &mut filtered, joint.copies.is_empty());
    (!filtered.filter.is_empty() && !filtered.unknowns.is_empty()).then_some(filtered)
}

/// Integrates out Gaussian and conjugate unknowns, the larger kind first, until no rule applies.
pub fn collapse(model: &mut Model, joint: &mut Joint) {
    let (series, before) = (model.recurrences(), joint.dimension());
    // Each round can expose a little more; an endless ladder would make the density ever deeper.
    for _ in 0..6 {
        let roles = Roles::of(model.graph(), joint.density);
        let mut gaussians = gaussian::candidates(model.graph(), joint, &roles);
        let mut conjugates = conjugate::candidates(model.graph(), joint, &roles);
        spare_parents_of_effects(model, joint, &mut gaussians, &mut conjugates);
        let graph = model.parts().0;
        let size = |unknowns: &[Unknown]| unknowns.iter().map(Unknown::len).sum::<usize>();
        let gaussians =
            affine::jointly(graph, joint.density, gaussians, affine::Statistics::Gaussian);
        let conjugates =
            affine::jointly(graph, joint.density, conjugates, affine::Statistics::Conjugate);
        // A matrix that scales a whole Gaussian block stays conjugate once the block is gone.
        let gaussians_first = size(&gaussians) >= size(&conjugates)
            || gaussian::shares_one_matrix(graph, joint, &gaussians);
        let integrate_gaussians = |graph: &mut Graph, joint: &mut Joint| {
            if let Some((mut restated, block)) = states::restate(graph, joint, &series, &gaussians)
                && gaussian::integrate_out(graph, &mut restated, &block)
            {
                *joint = restated;
                return true;
            }
            gaussian::integrate_out(graph, joint, &gaussians)
        };
        let progressed = (gaussians_first && integrate_gaussians(graph, joint))
            || conjugate::integrate_out(graph, joint, &conjugates)
            || (!gaussians_first && integrate_gaussians(graph, joint));
        if !progressed {
            break;
        }
    }
    if joint.dimension() < before {
        finite::sum_out(model.parts().0, joint, false);
    }
}

/// Random effects that must be sampled are rescaled by their parents, which therefore must be sampled too.
fn spare_parents_of_effects(
    model: &Model,
    joint: &Joint,
    gaussians: &mut Vec<Unknown>,
    conjugates: &mut Vec<Unknown>,
) {
    let (graph, nodes) = (model.graph(), model.nodes());
    let mut is_parent = vec![false; graph.size()];
    let mut is_exact = vec![false; graph.size()];
    gaussians.iter().chain(&*conjugates).for_each(|unknown| is_exact[unknown.first.index()] = true);
    for unknown in joint.unknowns.iter().rev() {
        if (!is_exact[unknown.first.index()] || is_parent[unknown.first.index()])
            && is_effect(model, unknown)
        {
            nodes
                .arguments(&nodes.list()[unknown.node as usize])
                .iter()
                .for_each(|&x| mark(graph, x, &mut is_parent));
        }
    }
    for candidates in [gaussians, conjugates] {
        candidates.retain(|unknown| unknown.inputs().all(|input| !is_parent[input.index()]));
    }
}
