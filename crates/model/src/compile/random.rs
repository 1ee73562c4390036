//! Turns one pass of a `~` statement into a node.

use gibbous_math::{Family, Unary};
use gibbous_syntax::{BoundsKind, Diagnostic};
use gibbous_tape::{Range, Value, split_parameters};
use smallvec::SmallVec;

use super::Mode;
use super::define::{Definer, Pass};
use super::relation::Right;
use super::unroll::target_block;
use crate::expression::{Observable, Stop, Tensor, check_parameters};
use crate::variable::describe_number;
use crate::{Law, node};

type Values = SmallVec<[Value; 4]>;
type Known = SmallVec<[Option<f64>; 4]>;

impl Definer<'_> {
    pub fn random(&mut self, pass: Pass, family: Family, arguments: &[Tensor]) -> Result<(), Stop> {
        let span = pass.relation.span;
        let shape = check_parameters(family, arguments, |position| {
            self.argument_name(pass, position, None).unwrap_or_default()
        });
        let shape = shape.map_err(|message| Stop::at(span, message.replace("  ", " ")))?;
        let limits = match &pass.relation.bounds {
            Some((BoundsKind::Truncation, _)) => Some(self.limits(pass, 1)?[0]),
            _ => None,
        };
        let offsets = self.target(pass, &shape)?;
        let parameters: Values =
            arguments.iter().flat_map(|argument| argument.values.iter().copied()).collect();
        let observed = self.observations(pass, &offsets);
        self.check(pass, family, &offsets, &observed, &parameters, limits)?;
        if family == Family::Pick && observed[0].is_none() && self.mode != Mode::Simulation {
            // Its two values need not be whole, so the unknown is which of them it takes.
            let choice = self.scope.graph.input(Range::counts(0.0, 1.0)).into();
            self.nodes.push(
                &pass.site(&offsets),
                Law::Family(Family::Bernoulli),
                &[choice],
                &parameters[..1],
                None,
            );
            let value = self.scope.graph.select(choice + 1.0, &[parameters[2], parameters[1]]);
            return self.assign(pass, Tensor::scalar(value));
        }
        let values = if let Some(values) = observed.iter().map(|x| x.map(Value::constant)).collect()
        {
            values
        } else if self.mode == Mode::Simulation {
            self.simulate(family, &parameters, limits, offsets.len())
        } else if observed.iter().any(Option::is_some)
            && (shape.len() == 2 || family == Family::Dirichlet)
        {
            return Err(Stop::at(
                span,
                format!(
                    "{} is partly observed, which `{}` does not allow",
                    self.name(pass),
                    family.name()
                ),
            ));
        } else {
            self.unknowns(family, &observed, &parameters, limits, &shape)
        };
        self.store(pass, &offsets, &observed, &values);
        self.nodes.push(&pass.site(&offsets), Law::Family(family), &values, &parameters, limits);
        Ok(())
    }

    pub fn observable(
        &mut self,
        pass: Pass,
        observable: Observable,
        arguments: &[Tensor],
    ) -> Result<(), Stop> {
        let span = pass.relation.span;
        let shape = if observable == Observable::Sum {
            arguments.iter().map(|x| &x.shape[..]).max_by_key(|x| x.len())
        } else {
            None
        };
        let shape = shape.unwrap_or_default();
        let offsets = self.target(pass, shape)?;
        let observed = self.observations(pass, &offsets);
        let Some(seen) =
            observed.iter().map(|x| x.map(Value::constant)).collect::<Option<Values>>()
        else {
            if observed.iter().any(Option::is_some) {
                return Err(Stop::at(
                    span,
                    format!("{} must be wholly observed or wholly missing", self.name(pass)),
                ));
            }
            let value = observable
                .value(&mut self.scope.graph, arguments)
                .map_err(|message| Stop::at(span, message))?;
            return self.assign(pass, value);
        };
        let tensor = Tensor::new(shape.iter().copied(), seen.iter().copied());
        let guard = observable
            .log_density(&mut self.scope.graph, &tensor, arguments)
            .map_err(|message| Stop::at(span, message))?;
        if guard.is_impossible() {
            let first = arguments[0].values[0].known().zip(self.argument_name(pass, 0, None));
            let cause = first.map_or("its arguments cannot give".into(), |(x, name)| {
                format!("disagrees with {name} = {}", describe_number(x))
            });
            let fault = Diagnostic::at(
                span,
                format!(
                    "{} is {}, which {cause}",
                    self.name(pass),
                    describe_number(seen[0].offset)
                ),
            );
            let fault = fault.with_notes(
                self.scope.variables[pass.relation.target.variable].provenance(offsets[0] as usize),
            );
            let is_censoring = observable == Observable::Interval;
            return Err(if is_censoring {
                fault.with_help(
                    "0 means at or below the limit and 1 above it; a censored value must be NA",
                )
            } else {
                fault
            }
            .into());
        }
        if guard.known().is_none() {
            self.nodes.push(&pass.site(&offsets), Law::Constraint, &seen, &[guard], None);
        }
        Ok(())
    }

    pub fn log_likelihood(&mut self, pass: Pass, term: &Tensor) -> Result<(), Stop> {
        let term = term
            .single("the argument of `dloglik`")
            .map_err(|message| Stop::at(pass.relation.span, message))?;
        let offsets = self.target(pass, &[])?;
        let observed = self.observations(pass, &offsets);
        let value = [observed[0].unwrap_or(0.0).into()];
        self.store(pass, &offsets, &observed, &value);
        let term = if self.mode == Mode::Prior { Value::ZERO } else { term };
        self.nodes.push(&pass.site(&offsets), Law::Potential, &value, &[term], None);
        Ok(())
    }

    /// Adds the limits of `C(,)` or `I(,)` on an unobserved node, which do not renormalise its density.
    pub fn censor(&mut self, pass: Pass) -> Result<(), Stop> {
        let variable = &self.scope.variables[pass.relation.target.variable];
        let offsets = target_block(pass.relation, pass.number, &variable.shape).1;
        let values: Values =
            offsets.iter().filter_map(|&offset| variable.value(offset as usize)).collect();
        let is_withheld = self.mode == Mode::Prior && variable.data.iter().any(|x| !x.is_nan());
        if is_withheld || values.iter().all(|value| value.known().is_some()) {
            return Ok(());
        }
        let limits = self.limits(pass, values.len())?;
        self.adopt_cuts(pass);
        let graph = &mut self.scope.graph;
        let mut terms = Values::new();
        for (&x, &(lower, upper)) in values.iter().zip(&limits).filter(|(x, _)| x.known().is_none())
        {
            let rooms = [graph.subtract(x, lower), graph.subtract(upper, x)];
            terms.extend(rooms.map(|room| graph.unary(Unary::RequireNonNegative, room)));
        }
        // On a prior with nothing unknown in it, the limits are a truncation, and the evidence must say so.
        if let (Right::Family(family), Some(node), &[(lower, upper)]) =
            (pass.relation.right, self.nodes.owner(values[0].node), &limits[..])
            && family.has_cdf()
            && self.scope.variables[pass.relation.target.variable].data.is_empty()
            && let Some(known) = [&[lower, upper], self.nodes.parameters(node)]
                .concat()
                .iter()
                .map(|x| x.known())
                .collect::<Option<Vec<f64>>>()
        {
            terms.push((-family.ln_interval(known[0], known[1], &known[2..])).into());
        }
        let guard = graph.sum(terms);
        if guard.known().is_some_and(|x| !x.is_finite()) {
            return Err(Stop::at(
                pass.relation.span,
                format!("{} has no possible value between its limits", self.name(pass)),
            ));
        }
        self.nodes.push(&pass.site(&offsets[..1]), Law::Constraint, &[Value::ONE], &[guard], None);
        Ok(())
    }

    /// The intrinsic conditional autoregression: neighbours, weights, neighbour counts and precision.
    pub fn car(
        &mut self,
        pass: Pass,
        arguments: &[Tensor],
        sums_to_zero: bool,
    ) -> Result<(), Stop> {
        let fault = |message: String| Stop::at(pass.relation.span, message);
        let precision = arguments[3].single("the precision").map_err(fault)?;
        let map = super::neighbours::Neighbours::new(&arguments[0], &arguments[1], &arguments[2])
            .map_err(fault)?;
        let offsets = self.target(pass, &[map.has_neighbours.len()])?;
        let observed = self.observations(pass, &offsets);
        let graph = &mut self.scope.graph;
        // Only differences matter, so the unknowns are the areas less the first, and the constraint is met by
        // centring them. Solving the sum for one area would tie it to all the others.
        let is_centred =
            sums_to_zero && self.mode != Mode::Structure && observed.iter().all(Option::is_none);
        let mut needs_anchor = is_centred;
        let value = |(&seen, &is_linked): (&Option<f64>, &bool)| match seen {
            None if is_linked && !std::mem::take(&mut needs_anchor) => {
                graph.input(Range::REAL).into()
            }
            _ => seen.unwrap_or(0.0).into(),
        };
        let values: Values = observed.iter().zip(&map.has_neighbours).map(value).collect();
        let mut terms = vec![graph.ln(precision) * (0.5 * map.rank as f64)];
        for &(a, b, weight) in &map.pairs {
            let difference = graph.subtract(values[a], values[b]);
            terms.push(graph.quadratic(precision, difference, difference) * (-0.5 * weight));
        }
        if sums_to_zero && !is_centred && observed.contains(&None) {
            let total = graph.sum(values.iter().copied());
            terms.push(graph.unary(Unary::RequireZero, total));
        }
        let density = graph.sum(terms);
        let linked = map.has_neighbours.iter().filter(|&&is_linked| is_linked).count();
        let mean = if is_centred {
            graph.sum(values.iter().copied()) / linked as f64
        } else {
            Value::ZERO
        };
        let centred = |(&value, &is_linked): (&Value, &bool)| {
            if is_linked { graph.subtract(value, mean) } else { value }
        };
        let areas: Values = values.iter().zip(&map.has_neighbours).map(centred).collect();
        self.store(pass, &offsets, &observed, &areas);
        self.nodes.push(&pass.site(&offsets), Law::Potential, &values, &[density, precision], None);
        Ok(())
    }

    fn limits(&mut self, pass: Pass, size: usize) -> Result<SmallVec<[(Value, Value); 1]>, Stop> {
        let mut limits = SmallVec::<[(Value, Value); 1]>::from_elem(
            (f64::NEG_INFINITY.into(), f64::INFINITY.into()),
            size,
        );
        let ends = pass.relation.bounds.iter().flat_map(|bounds| bounds.1.iter().enumerate());
        for (side, end) in ends.filter_map(|(side, end)| Some((side, end.as_ref()?))) {
            let tensor = self.scope.evaluate(end, pass.counters())?;
            if tensor.len() != 1 && tensor.len() != size {
                return Err(Stop::at(
                    end.span,
                    format!(
                        "this limit is {}, which does not fit the left side",
                        tensor.describe()
                    ),
                ));
            }
            for (limit, &value) in limits.iter_mut().zip(tensor.values.iter().cycle()) {
                *(if side == 0 { &mut limit.0 } else { &mut limit.1 }) = value;
            }
        }
        Ok(limits)
    }

    fn observations(&mut self, pass: Pass, offsets: &[u32]) -> Known {
        let variable = &mut self.scope.variables[pass.relation.target.variable];
        let observe = |&offset: &u32| {
            let datum = variable.datum(offset as usize)?;
            variable.used[offset as usize] = true;
            Some(datum).filter(|_| !self.scope.withholds)
        };
        offsets.iter().map(observe).collect()
    }

    fn store(&mut self, pass: Pass, offsets: &[u32], observed: &[Option<f64>], values: &[Value]) {
        for ((&offset, _), &value) in
            offsets.iter().zip(observed).zip(values).filter(|((_, seen), _)| seen.is_none())
        {
            self.scope.variables[pass.relation.target.variable].set(offset as usize, value);
        }
    }

    fn simulate(
        &mut self,
        family: Family,
        parameters: &[Value],
        limits: Option<(Value, Value)>,
        size: usize,
    ) -> Values {
        let parameters: Vec<f64> = parameters.iter().map(|value| value.offset).collect();
        let mut draw = vec![0.0; size];
        match limits {
            Some((lower, upper)) => {
                draw[0] =
                    family.draw_between(lower.offset, upper.offset, &parameters, &mut self.rng)
            }
            None => family.draw(&split_parameters(family, &parameters), &mut self.rng, &mut draw),
        }
        draw.into_iter().map(Value::constant).collect()
    }

    fn unknowns(
        &mut self,
        family: Family,
        observed: &[Option<f64>],
        parameters: &[Value],
        limits: Option<(Value, Value)>,
        shape: &[usize],
    ) -> Values {
        let graph = &mut self.scope.graph;
        if family == Family::Dirichlet {
            let mut free = graph
                .simplex(parameters.iter().filter(|&&alpha| alpha != Value::ZERO).count())
                .into_iter();
            let only = free.len() == 1;
            let element =
                |&alpha: &Value| match (alpha != Value::ZERO).then(|| free.next()).flatten() {
                    Some(_) if only => Value::ONE,
                    input => input.map_or(Value::ZERO, Value::from),
                };
            return parameters.iter().map(element).collect();
        }
        if let [side, _] = *shape {
            let mut matrix = Values::from_elem(Value::ZERO, side * side);
            for (row, column) in
                (0..side).flat_map(|column| (column..side).map(move |row| (row, column)))
            {
                let input = graph.input(if row == column {
                    Range::between(0.0, f64::INFINITY)
                } else {
                    Range::REAL
                });
                (matrix[row + column * side], matrix[column + row * side]) =
                    (input.into(), input.into());
            }
            return matrix;
        }
        let (lowest, highest) = node::support(graph, family, parameters, limits);
        let (lower, upper) = (graph.range(lowest).lower, graph.range(highest).upper);
        let range = if family.is_discrete() {
            Range::counts(lower, upper)
        } else {
            Range::between(lower, upper)
        };
        observed
            .iter()
            .map(|seen| seen.map_or_else(|| graph.input(range).into(), Value::constant))
            .collect()
    }
}
