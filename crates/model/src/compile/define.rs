//! Evaluates every pass of every relation, each after those that it reads.

use gibbous_syntax::{BoundsKind, Diagnostic};
use gibbous_tape::Value;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use smallvec::SmallVec;

use super::Mode;
use super::relation::{Relation, Right};
use super::unroll::{Unrolled, target_block};
use crate::expression::{Progress, Scope, Stop, Tensor};
use crate::node::Site;
use crate::variable::{describe_shape, shapes_agree};
use crate::{Law, Nodes};

/// A graph with more operands than this is refused before it exhausts memory.
const MOST_EDGES: usize = 400_000_000;

pub struct Definer<'a> {
    pub scope: &'a mut Scope,
    pub unrolled: &'a Unrolled,
    pub nodes: Nodes,
    pub mode: Mode,
    pub rng: Xoshiro256PlusPlus,
    /// The `cut` copies that already have their nodes.
    cuts: usize,
}

/// One pass of a relation.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub relation: &'a Relation,
    pub statement: u32,
    pub number: usize,
}

impl<'a> Pass<'a> {
    pub fn counters(self) -> &'a [i32] {
        self.relation.counters_of(self.number)
    }

    pub fn site(self, offsets: &[u32]) -> Site<'_> {
        Site { statement: self.statement, variable: self.relation.target.variable as u32, offsets }
    }
}

pub fn define(
    scope: &mut Scope,
    unrolled: &Unrolled,
    mode: Mode,
    seed: u64,
) -> Result<Nodes, Vec<Diagnostic>> {
    scope.withholds = matches!(mode, Mode::Prior | Mode::Structure);
    let order = parents_first(scope, &unrolled.relations);
    for relation in unrolled.relations.iter().filter(|relation| relation.right == Right::Formula) {
        scope.variables[relation.target.variable].is_recurrent |=
            relation.reads.contains(&relation.target.variable);
    }
    let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut definer = Definer { scope, unrolled, nodes: Nodes::default(), mode, rng, cuts: 0 };
    definer.nodes.spans = unrolled.relations.iter().map(|relation| relation.span).collect();
    let mut faults: Vec<Option<Diagnostic>> = vec![None; unrolled.relations.len()];
    let mut stack = Vec::new();
    for relation in order.iter().map(|&id| &unrolled.relations[id]) {
        for pass in relation.first_pass..relation.first_pass + relation.passes as u32 {
            stack.push(pass);
            definer.drain(&mut stack, &mut faults);
            if definer.scope.graph.edges() > MOST_EDGES {
                return Err(vec![Diagnostic::at(
                    relation.span,
                    format!("the model has more than {MOST_EDGES} terms, which is the limit"),
                )]);
            }
        }
    }
    // Censoring limits come last: WinBUGS orders parameters by letting two of them limit each other.
    for (statement, relation) in unrolled.relations.iter().enumerate() {
        if matches!(relation.bounds, Some((BoundsKind::Censoring, _)))
            && faults.iter().all(Option::is_none)
        {
            let mut passes = (0..relation.passes).map(|number| Pass {
                relation,
                statement: statement as u32,
                number,
            });
            faults[statement] =
                passes.find_map(|pass| definer.censor(pass).err()).map(Stop::into_fault);
        }
    }
    let faults: Vec<Diagnostic> = faults.into_iter().flatten().collect();
    if faults.is_empty() { Ok(definer.nodes) } else { Err(faults) }
}

/// The relations, with those of a variable after those of the variables it reads where that is possible.
fn parents_first(scope: &Scope, relations: &[Relation]) -> Vec<usize> {
    let mut reads = vec![Vec::new(); scope.variables.len()];
    relations
        .iter()
        .for_each(|relation| reads[relation.target.variable].extend(relation.reads.iter().rev()));
    let (mut ranks, mut finished) = (vec![None; reads.len()], 0);
    let mut stack: Vec<usize> = Vec::new();
    for root in relations.iter().map(|relation| relation.target.variable) {
        stack.extend(ranks[root].is_none().then_some(root));
        while let Some(&variable) = stack.last() {
            ranks[variable] = Some(finished);
            match reads[variable].pop() {
                Some(parent) => {
                    stack.extend(Some(parent).filter(|&parent: &usize| ranks[parent].is_none()))
                }
                None => (_, finished) = (stack.pop(), finished + 1),
            }
        }
    }
    let mut order: Vec<usize> = (0..relations.len()).collect();
    order.sort_by_key(|&id| ranks[relations[id].target.variable]);
    order
}

impl<'a> Definer<'a> {
    fn pass(&self, pass: u32) -> Pass<'a> {
        let statement = self.unrolled.relation_of(pass);
        let relation = &self.unrolled.relations[statement];
        Pass {
            relation,
            statement: statement as u32,
            number: (pass - relation.first_pass) as usize,
        }
    }

    /// Works through the stack, on which a pass puts those that it has to wait for.
    fn drain(&mut self, stack: &mut Vec<u32>, faults: &mut [Option<Diagnostic>]) {
        while let Some(&id) = stack.last() {
            if matches!(self.scope.progress[id as usize], Progress::Done | Progress::Failed) {
                stack.pop();
                continue;
            }
            let pass = self.pass(id);
            self.scope.awaited.clear();
            self.scope.progress[id as usize] = Progress::Waiting;
            let mut outcome = if faults[pass.statement as usize].is_some() {
                Err(Stop::Inherited)
            } else {
                self.define(pass, id)
            };
            if let Err(Stop::Wait) = outcome {
                let is_waiting =
                    |&&other: &&u32| self.scope.progress[other as usize] == Progress::Waiting;
                match self.scope.awaited.iter().find(is_waiting) {
                    Some(&start) => outcome = Err(self.cycle(stack, start).into()),
                    None => {
                        stack.extend(self.scope.awaited.iter().rev());
                        continue;
                    }
                }
            }
            self.scope.progress[id as usize] =
                if outcome.is_ok() { Progress::Done } else { Progress::Failed };
            if let Err(Stop::Fault(fault)) = outcome {
                faults[pass.statement as usize] = Some(*fault);
            }
        }
    }

    fn cycle(&mut self, stack: &[u32], start: u32) -> Diagnostic {
        let from = stack.iter().rposition(|&id| id == start).unwrap_or(0);
        let mut members: Vec<u32> = stack[from..]
            .iter()
            .copied()
            .filter(|&id| self.scope.progress[id as usize] == Progress::Waiting)
            .collect();
        members.dedup();
        let skipped = if members.len() > 8 { ", ..." } else { "" };
        members.truncate(8);
        let names: Vec<String> = members.iter().map(|&id| self.name(self.pass(id))).collect();
        let message = format!(
            "{0} is defined in terms of itself: {1}{skipped}, which needs {0}",
            names[0],
            names.join(", which needs ")
        );
        Diagnostic::at(self.pass(start).relation.span, message)
            .with_help("give one of them a distribution or a value instead")
    }

    /// The left side of a pass, as written.
    pub fn name(&mut self, pass: Pass) -> String {
        self.scope.spell(&pass.relation.target, pass.counters())
    }

    fn define(&mut self, pass: Pass<'a>, id: u32) -> Result<(), Stop> {
        let mut arguments = self.scope.evaluate_all(&pass.relation.arguments, pass.counters())?;
        let formula = self.unrolled.transformed.get(&id).copied();
        if let Some(formula) = formula {
            self.observe_formula(pass, formula)?;
        }
        match pass.relation.right {
            Right::Formula => self.assign(pass, arguments.remove(0)),
            Right::Family(family) => self.random(pass, family, &arguments),
            Right::Observable(observable) => self.observable(pass, observable, &arguments),
            Right::LogLikelihood => self.log_likelihood(pass, &arguments[0]),
            Right::Car { sums_to_zero } => self.car(pass, &arguments, sums_to_zero),
        }
    }

    /// Gives nodes to the `cut` copies made so far, which must come before any later unknown.
    pub fn adopt_cuts(&mut self, pass: Pass) {
        for &(copy, value) in &self.scope.cuts[self.cuts..] {
            self.nodes.push(&pass.site(&[0]), Law::Cut, &[copy.into()], &[value], None);
        }
        self.cuts = self.scope.cuts.len();
    }

    /// The elements that a pass defines, which must have the right side's shape.
    pub fn target(&mut self, pass: Pass, shape: &[usize]) -> Result<SmallVec<[u32; 4]>, Stop> {
        self.adopt_cuts(pass);
        let variable = &mut self.scope.variables[pass.relation.target.variable];
        if variable.shape.is_empty() {
            variable.shape = if shape.is_empty() { vec![1] } else { shape.to_vec() };
            variable.definers = vec![variable.definers[0]; variable.len()];
        }
        let (extents, offsets) = target_block(pass.relation, pass.number, &variable.shape);
        if offsets.is_empty() || !shapes_agree(&extents, shape) {
            let left = describe_shape(&extents.into_iter().filter(|&x| x != 1).collect::<Vec<_>>());
            let fault = Diagnostic::at(
                pass.relation.span,
                format!(
                    "{} is {left}, but the right side is {}",
                    self.name(pass),
                    describe_shape(shape)
                ),
            );
            return Err(if shape.is_empty() {
                fault.with_help("define its elements one by one, in a loop")
            } else {
                fault
            }
            .into());
        }
        Ok(offsets)
    }

    pub fn assign(&mut self, pass: Pass, tensor: Tensor) -> Result<(), Stop> {
        for (offset, mut value) in self.target(pass, &tensor.shape)?.into_iter().zip(tensor.values)
        {
            if self.mode == Mode::Structure && value.known().is_none() {
                let range = self.scope.graph.range(value);
                let stand_in = Value::from(self.scope.graph.input(range));
                self.nodes.push(&pass.site(&[offset]), Law::Formula, &[stand_in], &[value], None);
                value = stand_in;
            }
            self.scope.variables[pass.relation.target.variable].set(offset as usize, value);
        }
        Ok(())
    }

    /// Makes data of elements that have both a formula and a distribution.
    fn observe_formula(&mut self, pass: Pass, formula: u32) -> Result<(), Stop> {
        let id = pass.relation.target.variable;
        let shape = self.scope.variables[id].shape.clone();
        let offsets = target_block(pass.relation, pass.number, &shape).1;
        let values = offsets
            .iter()
            .map(|&offset| self.scope.element(id, offset as usize))
            .collect::<Result<Vec<_>, _>>()?;
        if !self.scope.awaited.is_empty() {
            return Err(Stop::Wait);
        }
        for (offset, value) in offsets.into_iter().zip(values) {
            let Some(number) = value.and_then(Value::known) else {
                let fault = Diagnostic::at(
                    self.pass(formula).relation.span,
                    format!("{} has both a formula and a distribution", self.name(pass)),
                );
                return Err(fault.with_help("keep one of the two; a node may have both only if the formula uses nothing but data").into());
            };
            let variable = &mut self.scope.variables[id];
            variable.data.resize(variable.len(), f64::NAN);
            variable.used.resize(variable.len(), true);
            variable.data[offset as usize] = number;
        }
        Ok(())
    }
}
