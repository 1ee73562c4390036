//! Runs the loops, to find each variable's shape and the pass that defines each element.

use foldhash::{HashMap, HashSet};
use gibbous_syntax::{Diagnostic, Reference, Statement};
use smallvec::SmallVec;

use super::relation::{Relation, Right};
use crate::MOST_ELEMENTS;
use crate::expression::{Progress, Resolver, Scope, Stop, Subscript, Term, TermKind, whole_number};
use crate::variable::{UNDEFINED, describe_shape, shapes_agree};

/// The deepest nest of loops; each counter has a bit in a mask.
const MOST_LOOPS: usize = 64;

enum Item {
    Loop(Term, Vec<Item>),
    Relation(usize),
}

#[derive(Default)]
pub struct Unrolled {
    pub relations: Vec<Relation>,
    /// For a `~` pass whose elements also have a formula, as WinBUGS allows: one formula's pass.
    pub transformed: HashMap<u32, u32>,
    /// The elements that have both, by variable and offset.
    shared: HashSet<(usize, usize)>,
    faults: Vec<Diagnostic>,
    passes: usize,
}

pub fn unroll(
    scope: &mut Scope,
    declarations: &[Reference],
    statements: &[Statement],
) -> Result<Unrolled, Vec<Diagnostic>> {
    let mut unrolled = Unrolled::default();
    let items = unrolled.resolve(&mut Resolver::new(scope), statements);
    for declared in declarations {
        unrolled.faults.extend(declare(scope, declared).err().map(Stop::into_fault));
    }
    if unrolled.faults.is_empty() {
        for item in &items {
            let fault = unrolled.run(scope, std::slice::from_ref(item), &mut Vec::new(), 1.0).err();
            unrolled.faults.extend(fault.map(Stop::into_fault));
        }
    }
    if unrolled.faults.is_empty() {
        unrolled.settle_shapes(scope);
    }
    if unrolled.faults.is_empty() {
        unrolled.assign_definers(scope);
    }
    if unrolled.faults.is_empty() { Ok(unrolled) } else { Err(unrolled.faults) }
}

fn declare(scope: &mut Scope, declared: &Reference) -> Result<(), Stop> {
    let Some(&id) = scope.names.get(&declared.name.text) else { return Ok(()) };
    let mut shape = Vec::new();
    for size in declared.indices.iter().flatten() {
        let term = Resolver::new(scope).term(size)?;
        let extent = scope
            .evaluate(&term, &[])?
            .single("a size")
            .ok()
            .and_then(|size| whole_number(size.known()?));
        let extent = extent.filter(|extent| (1..=MOST_ELEMENTS as i64).contains(extent));
        shape.push(extent.ok_or_else(|| {
            Stop::at(size.span, "a declared size must be a positive whole number fixed by the data")
        })? as usize);
    }
    let variable = &mut scope.variables[id];
    if shape.is_empty() {
        return Ok(());
    }
    if variable.is_sized && !shapes_agree(&variable.shape, &shape) {
        let (declared_shape, given) = (describe_shape(&shape), describe_shape(&variable.shape));
        return Err(Stop::at(
            declared.span,
            format!(
                "`{}` is declared as {declared_shape}, but the data hold {given}",
                variable.name
            ),
        ));
    }
    (variable.shape, variable.is_sized) = (shape, true);
    Ok(())
}

impl Unrolled {
    /// The position of the relation that a pass belongs to.
    pub fn relation_of(&self, pass: u32) -> usize {
        self.relations.partition_point(|relation| relation.first_pass <= pass) - 1
    }

    fn resolve(&mut self, resolver: &mut Resolver, statements: &[Statement]) -> Vec<Item> {
        let mut items = Vec::new();
        for statement in statements {
            let item = match statement {
                Statement::Relation(relation) => {
                    Relation::resolve(resolver, relation).map(|relation| {
                        self.relations.push(relation);
                        Item::Relation(self.relations.len() - 1)
                    })
                }
                Statement::Loop { counter, .. } if resolver.counters.len() == MOST_LOOPS => {
                    Err(Diagnostic::at(
                        counter.span,
                        format!("loops may be nested at most {MOST_LOOPS} deep"),
                    ))
                }
                Statement::Loop { counter, range, body } => {
                    let range = resolver.term(range);
                    // The body of a loop that never runs is not checked, as in JAGS.
                    let fixed = range.as_ref().ok().filter(|range| range.counters == 0);
                    if fixed.is_some_and(|range| {
                        resolver.scope.evaluate(range, &[]).is_ok_and(|values| values.len() == 0)
                    }) {
                        continue;
                    }
                    resolver.counters.push(counter.text.clone());
                    let body = self.resolve(resolver, body);
                    resolver.counters.pop();
                    range.map(|range| Item::Loop(range, body))
                }
            };
            match item {
                Ok(item) => items.push(item),
                Err(fault)
                    if self.faults.iter().all(|earlier| earlier.message != fault.message) =>
                {
                    self.faults.push(fault)
                }
                Err(_) => {}
            }
        }
        items
    }

    /// `repeats` is how often the enclosing loops run, so that a huge nest is refused before it is run.
    fn run(
        &mut self,
        scope: &mut Scope,
        items: &[Item],
        counters: &mut Vec<i32>,
        repeats: f64,
    ) -> Result<(), Stop> {
        for item in items {
            match item {
                Item::Relation(id) => self.add_pass(scope, *id, counters)?,
                Item::Loop(range, body) => {
                    let values = loop_values(scope, range, counters)?;
                    let repeats =
                        values.len() as f64 * if range.counters == 0 { repeats } else { 1.0 };
                    self.passes += values.len();
                    if repeats > MOST_ELEMENTS as f64 || self.passes > 4 * MOST_ELEMENTS {
                        return Err(Stop::at(
                            range.span,
                            format!(
                                "these loops run more than {MOST_ELEMENTS} times, which is the limit"
                            ),
                        ));
                    }
                    for value in values {
                        counters.push(value);
                        self.run(scope, body, counters, repeats)?;
                        counters.pop();
                    }
                }
            }
        }
        Ok(())
    }

    fn add_pass(&mut self, scope: &mut Scope, id: usize, counters: &[i32]) -> Result<(), Stop> {
        let Relation { target, blocks, counters: all_counters, passes, .. } =
            &mut self.relations[id];
        let is_sized = scope.variables[target.variable].is_sized;
        if is_sized && !target.indices.is_empty() {
            scope.check_rank(target)?;
        }
        let mut block = SmallVec::<[(u32, u32); 4]>::new();
        for (dimension, index) in target.indices.iter().enumerate() {
            let extent = if is_sized {
                scope.variables[target.variable].shape[dimension]
            } else {
                MOST_ELEMENTS
            };
            block.push(match index.as_ref().map(|index| scope.subscript(target, index, extent, counters)).transpose()? {
                None => (0, 0),
                Some(Subscript::Run { len: 0, .. }) => return Ok(()),
                Some(Subscript::Run { first, len }) => (first as u32, len as u32),
                Some(_) => return Err(Stop::at(target.span, "a subscript on the left must be one number or a rising run, fixed by the data")),
            });
        }
        blocks.extend(block);
        all_counters.extend_from_slice(counters);
        *passes += 1;
        self.passes += 1;
        Ok(())
    }

    fn settle_shapes(&mut self, scope: &mut Scope) {
        for relation in self.relations.iter().filter(|relation| !relation.blocks.is_empty()) {
            let variable = &mut scope.variables[relation.target.variable];
            if variable.is_sized || relation.target.indices.iter().all(Option::is_none) {
                continue;
            }
            if variable.shape.is_empty() {
                variable.shape = vec![0; relation.target.indices.len()];
            }
            for block in relation.blocks.chunks(relation.target.indices.len()) {
                variable.shape.iter_mut().zip(block).for_each(|(extent, (first, len))| {
                    *extent = (*extent).max((first + len) as usize)
                });
            }
        }
        for relation in self.relations.iter().filter(|relation| relation.passes > 0) {
            let (variable, span) =
                (&scope.variables[relation.target.variable], relation.target.span);
            let name = &variable.name;
            if variable.shape.iter().map(|&extent| extent as f64).product::<f64>()
                > MOST_ELEMENTS as f64
            {
                let shape = describe_shape(&variable.shape);
                self.faults.push(Diagnostic::at(
                    span,
                    format!(
                        "`{name}` would be {shape}, above the limit of {MOST_ELEMENTS} elements"
                    ),
                ));
            } else if variable.shape.contains(&0) {
                let fault = Diagnostic::at(
                    span,
                    format!(
                        "the size of `{name}` is not known, so a subscript cannot be blank here"
                    ),
                );
                self.faults.push(fault.with_help("write the range out, as in `1:K`"));
            } else if !variable.shape.is_empty() && !relation.target.indices.is_empty() {
                self.faults.extend(scope.check_rank(&relation.target).err().map(Stop::into_fault));
            }
        }
    }

    fn assign_definers(&mut self, scope: &mut Scope) {
        let mut count = 0;
        for relation in &mut self.relations {
            relation.first_pass = count;
            count += relation.passes as u32;
        }
        scope.progress = vec![Progress::Pending; count as usize];
        for id in 0..self.relations.len() {
            let fault =
                (0..self.relations[id].passes).find_map(|pass| self.claim(scope, id, pass).err());
            self.faults.extend(fault);
        }
    }

    fn claim(&mut self, scope: &mut Scope, id: usize, pass: usize) -> Result<(), Diagnostic> {
        let relation = &self.relations[id];
        let variable = &mut scope.variables[relation.target.variable];
        if variable.definers.is_empty() {
            variable.definers = vec![UNDEFINED; variable.len().max(1)];
        }
        let own = relation.first_pass + pass as u32;
        for offset in target_block(relation, pass, &variable.shape).1 {
            let offset = offset as usize;
            if relation.right == Right::Formula && variable.datum(offset).is_some() {
                let fault = Diagnostic::at(
                    relation.target.span,
                    format!(
                        "{} is defined by a formula, but the data give it a value",
                        variable.element_name(offset)
                    ),
                );
                return Err(fault
                    .with_notes(variable.provenance(offset))
                    .with_help("take it out of the data, or make it NA there"));
            }
            let Some(earlier) = variable.definer(offset) else {
                variable.definers[offset] = own;
                continue;
            };
            let other = &self.relations[self.relation_of(earlier)];
            let (formula, random) =
                if relation.right == Right::Formula { (own, earlier) } else { (earlier, own) };
            if (other.right == Right::Formula) != (relation.right == Right::Formula)
                && self.shared.insert((relation.target.variable, offset))
            {
                self.transformed.insert(random, formula);
                variable.definers[offset] = formula;
            } else if std::ptr::eq(other, relation) {
                let fault = Diagnostic::at(
                    relation.target.span,
                    format!(
                        "{} is defined again in each pass of the loop",
                        variable.element_name(offset)
                    ),
                );
                return Err(fault.with_help(
                    "give it the loop's counter as a subscript, or move it out of the loop",
                ));
            } else {
                return Err(Diagnostic::at(
                    relation.target.span,
                    format!("{} is defined twice", variable.element_name(offset)),
                ));
            }
        }
        Ok(())
    }
}

/// The extents and offsets of what one pass defines. A variable of unknown shape has one stand-in element.
pub fn target_block(
    relation: &Relation,
    pass: usize,
    shape: &[usize],
) -> (SmallVec<[usize; 4]>, SmallVec<[u32; 4]>) {
    let block = relation.block_of(pass);
    let run = |(dimension, &extent): (usize, &usize)| match block.get(dimension) {
        None | Some((_, 0)) => Subscript::Run { first: 0, len: extent },
        Some(&(first, len)) => Subscript::Run { first: first as usize, len: len as usize },
    };
    let subscripts: SmallVec<[Subscript; 3]> = shape.iter().enumerate().map(run).collect();
    (subscripts.iter().map(Subscript::len).collect(), Subscript::offsets(&subscripts, shape))
}

fn loop_values(scope: &mut Scope, range: &Term, counters: &[i32]) -> Result<Vec<i32>, Stop> {
    let values = scope.evaluate(range, counters).map_err(|stop| {
        let mut fault = stop.into_fault();
        // The bound's own name says more than its value does.
        if let TermKind::Call(call) = &range.kind
            && let Some(end @ Term { kind: TermKind::Place(place), .. }) = call.arguments.last()
            && fault.span == Some(range.span)
        {
            fault.message = format!(
                "the loop up to {} cannot run: {}",
                scope.spell(place, counters),
                fault.message
            );
            fault.notes.extend(scope.provenance(end, counters));
        }
        fault
    })?;
    let whole = |value: &gibbous_tape::Value| i32::try_from(whole_number(value.known()?)?).ok();
    let values = values.values.iter().map(whole).collect::<Option<_>>();
    values
        .ok_or_else(|| Stop::at(range.span, "a loop must run over whole numbers that the data fix"))
}
