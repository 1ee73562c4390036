//! The variables that a model explains, and replicates of them.

use foldhash::HashMap;
use gibbous_tape::Value;

use crate::{Law, Model, Monitor, Node};

impl Model {
    /// The observed random variables. Where there are none, those that no distribution reads.
    pub fn responses(&self) -> Vec<String> {
        let (nodes, variables) = (&self.nodes, &self.scope.variables);
        let random = || nodes.list().iter().filter(|node| matches!(node.law, Law::Family(_)));
        let mut ids: Vec<u32> = random().map(|node| node.variable).collect();
        ids.sort_unstable();
        ids.dedup();
        let mut chosen = vec![false; variables.len()];
        for node in random() {
            let variable = &variables[node.variable as usize];
            chosen[node.variable as usize] |=
                nodes.offsets(node).iter().any(|&at| variable.datum(at as usize).is_some());
        }
        if !chosen.contains(&true) {
            ids.iter().for_each(|&id| chosen[id as usize] = true);
            let mut by_variable: Vec<&Node> = random().collect();
            by_variable.sort_by_key(|node| node.variable);
            for own in by_variable.chunk_by(|a, b| a.variable == b.variable) {
                let arguments = own.iter().flat_map(|node| nodes.arguments(node)).copied();
                let read = self.graph().subgraph(arguments);
                let parents = read.into_iter().filter_map(|input| nodes.owner(input));
                for parent in parents.filter(|parent| parent.variable != own[0].variable) {
                    chosen[parent.variable as usize] = false;
                }
            }
        }
        ids.retain(|&id| chosen[id as usize]);
        ids.into_iter().map(|id| variables[id as usize].name.clone()).collect()
    }

    /// The random elements of a variable. Each node that `is_redrawn` gets a fresh draw given its
    /// parents, and the others keep their own values.
    pub fn replicate(&mut self, name: &str, is_redrawn: impl Fn(&Self, &Node) -> bool) -> Monitor {
        let id = self.scope.names[name];
        let is_own =
            |node: &&Node| node.variable as usize == id && matches!(node.law, Law::Family(_));
        let own: Vec<Node> = self.nodes.list().iter().filter(is_own).copied().collect();
        let mut cells: HashMap<usize, Option<Value>> = HashMap::default();
        for node in &own {
            let is_redrawn = is_redrawn(self, node);
            let (graph, nodes) = self.parts();
            let drawn = is_redrawn.then(|| nodes.draw(graph, node)).flatten().unwrap_or_default();
            let offsets = nodes.offsets(node).iter().enumerate();
            cells.extend(offsets.map(|(at, &offset)| (offset as usize, drawn.get(at).copied())));
        }
        let size = self.scope.variables[id].len();
        let mut monitor = self.watch(id, (0..size).filter(|offset| cells.contains_key(offset)));
        for element in &mut monitor.elements {
            element.value = cells[&element.offset].unwrap_or(element.value);
            element.is_discrete = self.graph().range(element.value).whole;
        }
        monitor
    }

    /// A variable's data, with NaN where there are none; empty if it has no data at all.
    pub fn data_of(&self, name: &str) -> &[f64] {
        self.scope.names.get(name).map_or(&[], |&id| &self.scope.variables[id].data)
    }
}
