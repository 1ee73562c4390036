//! Reads parts of variables, through fixed and unknown subscripts.

use gibbous_syntax::Diagnostic;
use gibbous_tape::Value;
use smallvec::SmallVec;

use super::{Place, Progress, Scope, Stop, Tensor, Term, TermKind};
use crate::variable::{describe_number, describe_shape};

/// The positions, from 0, that one subscript picks.
#[derive(Clone)]
pub enum Subscript {
    Run {
        first: usize,
        len: usize,
    },
    List(Vec<usize>),
    /// One position, from 1, that is known only at run time.
    Unknown(Value),
}

pub type Subscripts = SmallVec<[Subscript; 3]>;

impl Subscript {
    pub fn len(&self) -> usize {
        match self {
            Self::Run { len, .. } => *len,
            Self::List(positions) => positions.len(),
            Self::Unknown(_) => 1,
        }
    }

    fn position(&self, step: usize) -> usize {
        match self {
            Self::Run { first, .. } => first + step,
            Self::List(positions) => positions[step],
            Self::Unknown(_) => 0,
        }
    }

    /// The offsets that the subscripts pick together, with unknown ones at their first position.
    pub fn offsets(subscripts: &[Self], shape: &[usize]) -> SmallVec<[u32; 4]> {
        let mut offsets = SmallVec::from_elem(
            0,
            usize::from(subscripts.iter().all(|subscript| subscript.len() > 0)),
        );
        let mut stride = 1;
        for (subscript, extent) in subscripts
            .iter()
            .zip(shape)
            .filter(|_| !offsets.is_empty())
            .collect::<SmallVec<[_; 4]>>()
        {
            let inner = offsets.len();
            for step in 1..subscript.len() {
                let shift = (subscript.position(step) * stride) as u32;
                (0..inner).for_each(|earlier| offsets.push(offsets[earlier] + shift));
            }
            offsets[..inner]
                .iter_mut()
                .for_each(|offset| *offset += (subscript.position(0) * stride) as u32);
            stride *= extent;
        }
        offsets
    }
}

/// The whole number that `x` is, but for rounding noise.
pub fn whole_number(x: f64) -> Option<i64> {
    let whole = x as i64;
    if whole as f64 == x {
        Some(whole)
    } else {
        ((x - x.round()).abs() <= 1e-14 * x.abs().max(1.0)).then(|| x.round() as i64)
    }
}

impl Scope {
    pub(super) fn read(&mut self, place: &Place, counters: &[i32]) -> Result<Tensor, Stop> {
        let subscripts = self.subscripts(place, counters)?;
        let awaited = self.awaited.len();
        let offsets = Subscript::offsets(&subscripts, &self.variables[place.variable].shape);
        let mut tensor = Tensor::new(subscripts.iter().map(Subscript::len), []);
        tensor.values.reserve(offsets.len());
        let has_unknown =
            subscripts.iter().any(|subscript| matches!(subscript, Subscript::Unknown(_)));
        for offset in offsets {
            tensor.values.push(if has_unknown {
                self.choose(place.variable, &subscripts, offset as usize)?
            } else {
                self.element(place.variable, offset as usize)?
                    .ok_or_else(|| self.no_value(place, offset as usize))?
            });
        }
        if self.awaited.len() > awaited { Err(Stop::Wait) } else { Ok(tensor) }
    }

    /// One subscript for each of the variable's dimensions, all within its extents.
    pub fn subscripts(&mut self, place: &Place, counters: &[i32]) -> Result<Subscripts, Stop> {
        let variable = &self.variables[place.variable];
        if variable.shape.is_empty() {
            // A variable that takes its shape from its formula has that one definer.
            self.element(place.variable, 0)?.ok_or_else(|| self.no_value(place, 0))?;
            return Err(Stop::Wait);
        }
        if place.indices.is_empty() {
            return Ok(variable
                .shape
                .iter()
                .map(|&len| Subscript::Run { first: 0, len })
                .collect());
        }
        self.check_rank(place)?;
        let mut subscripts = Subscripts::new();
        for (dimension, index) in place.indices.iter().enumerate() {
            let extent = self.variables[place.variable].shape[dimension];
            subscripts.push(match index {
                None => Subscript::Run { first: 0, len: extent },
                Some(index) => self.subscript(place, index, extent, counters)?,
            });
        }
        Ok(subscripts)
    }

    pub fn check_rank(&self, place: &Place) -> Result<(), Stop> {
        let (variable, given) = (&self.variables[place.variable], place.indices.len());
        if given == variable.shape.len() {
            return Ok(());
        }
        let (name, shape, plural) =
            (&variable.name, describe_shape(&variable.shape), if given == 1 { "" } else { "s" });
        Err(Stop::at(
            place.span,
            format!("`{name}` is {shape}, but is given {given} subscript{plural}"),
        ))
    }

    /// The positions that one index picks, which must not pass `extent`.
    pub fn subscript(
        &mut self,
        place: &Place,
        index: &Term,
        extent: usize,
        counters: &[i32],
    ) -> Result<Subscript, Stop> {
        if let TermKind::Counter(depth) = index.kind
            && (1..=extent as i64).contains(&counters[depth].into())
        {
            return Ok(Subscript::Run { first: counters[depth] as usize - 1, len: 1 });
        }
        let tensor = self.evaluate(index, counters)?;
        let mut positions = SmallVec::<[usize; 8]>::new();
        for value in &tensor.values {
            let Some(number) = value.known() else {
                let range = self.graph.range(*value);
                return match (tensor.len(), range.whole || range.lumpy) {
                    (1, true) => Ok(Subscript::Unknown(*value)),
                    (1, false) => Err(Stop::at(
                        index.span,
                        "a subscript must be a whole number, but this is continuous",
                    )),
                    _ => Err(Stop::at(
                        index.span,
                        "a subscript that depends on unknowns must be a single number",
                    )),
                };
            };
            match whole_number(number).filter(|whole| (1..=extent as i64).contains(whole)) {
                Some(whole) => positions.push(whole as usize - 1),
                None => return Err(self.bad_subscript(place, index, number, counters).into()),
            }
        }
        Ok(if positions.windows(2).all(|pair| pair[1] == pair[0] + 1) {
            Subscript::Run { first: positions.first().copied().unwrap_or(0), len: positions.len() }
        } else {
            Subscript::List(positions.to_vec())
        })
    }

    /// A place as the user wrote it, with the values of its subscripts.
    pub fn spell(&mut self, place: &Place, counters: &[i32]) -> String {
        self.spell_with(place, counters, None)
    }

    /// Where the data behind a term come from, if it is one element of them.
    pub fn provenance(&mut self, term: &Term, counters: &[i32]) -> Option<String> {
        let TermKind::Place(place) = &term.kind else { return None };
        let subscripts = self.subscripts(place, counters).ok()?;
        let variable = &self.variables[place.variable];
        match Subscript::offsets(&subscripts, &variable.shape)[..] {
            [offset] => variable.provenance(offset as usize),
            _ => None,
        }
    }

    fn spell_with(
        &mut self,
        place: &Place,
        counters: &[i32],
        faulty: Option<(&Term, f64)>,
    ) -> String {
        let mut parts = Vec::new();
        for index in &place.indices {
            let numbers = match (index, faulty) {
                (Some(index), Some((term, number))) if std::ptr::eq(index, term) => vec![number],
                (Some(index), _) => self
                    .evaluate(index, counters)
                    .iter()
                    .flat_map(|x| &x.values)
                    .filter_map(|x| x.known())
                    .collect(),
                (None, _) => Vec::new(),
            };
            parts.push(match numbers[..] {
                [] => String::new(),
                [only] => describe_number(only),
                [first, .., last] => format!("{first}:{last}"),
            });
        }
        let name = &self.variables[place.variable].name;
        if parts.is_empty() { name.clone() } else { format!("{name}[{}]", parts.join(",")) }
    }

    fn bad_subscript(
        &mut self,
        place: &Place,
        index: &Term,
        number: f64,
        counters: &[i32],
    ) -> Diagnostic {
        let element = self.spell_with(place, counters, Some((index, number)));
        let variable = &self.variables[place.variable];
        let reason = match whole_number(number) {
            None => "subscripts must be whole numbers".into(),
            Some(..=0) => "subscripts start at 1".into(),
            Some(_) if variable.shape.is_empty() => {
                format!("an array may have at most {} elements", crate::MOST_ELEMENTS)
            }
            Some(_) => format!("`{}` is {}", variable.name, describe_shape(&variable.shape)),
        };
        let source = match &index.kind {
            TermKind::Place(inner) => {
                Some(format!("the subscript is {}", self.spell(inner, counters)))
            }
            _ => None,
        };
        let fault = Diagnostic::at(place.span, format!("{element} does not exist: {reason}"));
        let fault = fault.with_notes(source).with_notes(self.provenance(index, counters));
        match (number, &index.kind) {
            (0.0, TermKind::Place(_)) => {
                fault.with_help("if the codes start at 0, add 1 to the subscript")
            }
            (0.0, _) => {
                fault.with_help("start the loop one later, and define the first element on its own")
            }
            _ => fault,
        }
    }

    fn no_value(&self, place: &Place, offset: usize) -> Stop {
        let variable = &self.variables[place.variable];
        let element = variable.element_name(offset);
        // No pass has a place in `progress` until the loops have run.
        if variable.data.is_empty() && self.progress.is_empty() {
            let message =
                format!("{element} is defined by the model, but must be fixed by the data here");
            let help = "loop up to a fixed maximum, and switch off the rest with `step()`";
            return Diagnostic::at(place.span, message).with_help(help).into();
        }
        if variable.data.is_empty() {
            return Stop::at(
                place.span,
                format!(
                    "{element} has no value here: no statement defines it and it is not in the data"
                ),
            );
        }
        let fault = Diagnostic::at(
            place.span,
            format!("{element} is missing from the data, but its value is needed here"),
        );
        let help = "fill it in, leave out its row, or give it a distribution so that it is imputed";
        fault.with_notes(variable.provenance(offset)).with_help(help).into()
    }

    /// An element's value, or `None` if nothing gives it one. One still to be evaluated is noted in `awaited`.
    pub fn element(&mut self, variable: usize, offset: usize) -> Result<Option<Value>, Stop> {
        let variable = &mut self.variables[variable];
        let definer = variable.definer(offset);
        if let Some(datum) = variable.datum(offset).filter(|_| !self.withholds || definer.is_none())
        {
            variable.used[offset] = true;
            return Ok(Some(datum.into()));
        }
        match definer.map(|pass| (pass, self.progress[pass as usize])) {
            None | Some((_, Progress::Done)) => Ok(variable.value(offset)),
            Some((_, Progress::Failed)) => Err(Stop::Inherited),
            Some((pass, _)) => {
                self.awaited.push(pass);
                Ok(Some(Value::ZERO))
            }
        }
    }

    /// The element that the unknown subscripts pick; `offset` has the fixed ones' part.
    fn choose(
        &mut self,
        variable: usize,
        subscripts: &[Subscript],
        offset: usize,
    ) -> Result<Value, Stop> {
        let Some((last, inner)) = subscripts.split_last() else {
            return Ok(self.element(variable, offset)?.unwrap_or(f64::NAN.into()));
        };
        let &Subscript::Unknown(index) = last else { return self.choose(variable, inner, offset) };
        let shape = &self.variables[variable].shape;
        let (extent, stride) = (shape[inner.len()], shape[..inner.len()].iter().product::<usize>());
        let range = self.graph.range(index);
        let (first, last) =
            (range.lower.ceil().max(1.0) as usize, range.upper.min(extent as f64) as usize);
        let mut options = SmallVec::<[Value; 8]>::new();
        for position in first..=last {
            options.push(self.choose(variable, inner, offset + (position - 1) * stride)?);
        }
        Ok(self.graph.select(index - (first - 1) as f64, &options))
    }
}
