//! What is recorded, and when.

use std::ops::Range;
use std::str::FromStr;

use gibbous_model::{Node, Value};

use super::cells::Cells;
use super::penalty::{Measure, Penalty};
use super::setup::mix;
use super::store::Store;
use super::{Session, state};
use crate::draws::Trace;
use crate::{Error, ErrorKind, Result};

/// What a monitor keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MonitorKind {
    /// Every kept draw.
    Trace,
    /// The mean of the draws.
    Mean,
    /// Their variance.
    Variance,
}

impl MonitorKind {
    /// The word for it in scripts and in R.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "trace",
            Self::Mean => "mean",
            Self::Variance => "variance",
        }
    }
}

impl FromStr for MonitorKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let kinds = [Self::Trace, Self::Mean, Self::Variance];
        kinds.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
            Error::usage(format!("there is no monitor of type {name:?}"))
                .with_help("the types are trace, mean and variance")
        })
    }
}

/// A monitor as the user asks for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// A variable or a part of one, such as `B[1,1:2]`.
    pub name: String,
    /// What to keep.
    pub kind: MonitorKind,
    /// Keeps one iteration in this many.
    pub thin: u64,
    /// The iterations to let pass before the first that is kept.
    pub delay: u64,
}

impl Request {
    /// Keeps every iteration, from the next on.
    pub fn new(name: impl Into<String>, kind: MonitorKind) -> Self {
        Self { name: name.into(), kind, thin: 1, delay: 0 }
    }
}

/// The iterations that a monitor keeps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Schedule {
    first: u64,
    pub thin: u64,
}

impl Schedule {
    /// The iterations from this one to the next that is kept; 0 if this one is.
    pub fn wait(self, iteration: u64) -> u64 {
        match iteration.checked_sub(self.first) {
            Some(since) => since.next_multiple_of(self.thin) - since,
            None => self.first - iteration,
        }
    }
}

/// How the chains' stores become a monitor's values.
enum Pooling {
    /// Each chain has its own.
    None,
    /// The chains' moments are averaged.
    Average(MonitorKind),
    /// The chains are compared with each other.
    Penalty(Box<Penalty>),
}

/// A node's draws, or their moments.
pub struct Monitor {
    request: Request,
    schedule: Schedule,
    cells: Cells,
    /// What is computed at each kept iteration.
    inputs: Vec<Value>,
    stores: Vec<Store>,
    pooling: Pooling,
}

impl Session {
    pub(super) fn new_monitor(&mut self, request: Request) -> Result<Monitor> {
        Error::check_range("thin", request.thin.try_into().ok(), 1..=u32::MAX as usize)?;
        let name = request.name.as_str();
        let is_own = self.model.names().contains(name);
        let (cells, inputs, pooling) = match (name, request.kind) {
            _ if is_own => self.of_node(name)?,
            ("deviance", MonitorKind::Mean) => self.pointwise(-2.0, MonitorKind::Mean)?,
            ("WAIC", MonitorKind::Mean) => self.pointwise(1.0, MonitorKind::Variance)?,
            ("pD", MonitorKind::Trace) => self.penalty(Measure::TotalPd)?,
            ("pD", MonitorKind::Mean) => self.penalty(Measure::Pd)?,
            ("popt", MonitorKind::Mean) => self.penalty(Measure::Optimism)?,
            _ => self.of_node(name)?,
        };
        Ok(Monitor::new(request, cells, inputs, pooling, self))
    }

    fn of_node(&mut self, name: &str) -> Result<(Cells, Vec<Value>, Pooling)> {
        let mut monitor = self.look_up(name)?;
        monitor.elements.sort_by_key(|element| element.offset);
        monitor.elements.dedup_by_key(|element| element.offset);
        if monitor.elements.is_empty() {
            let text = format!("the model defines no element of `{name}`");
            return Err(Error::new(ErrorKind::Model, text));
        }
        let inputs = monitor.elements.iter().map(|element| element.value).collect();
        Ok((Cells::of(&monitor, !name.contains('[')), inputs, Pooling::None))
    }

    pub(super) fn look_up(&mut self, name: &str) -> Result<gibbous_model::Monitor> {
        let mut sources = self.sources.clone();
        let what = sources.formula("monitor", name)?;
        self.sampler.model_mut().monitor(&what).map_err(|fault| sources.error([fault]))
    }

    /// A moment of a multiple of each observed node's log density.
    fn pointwise(
        &mut self,
        scale: f64,
        moment: MonitorKind,
    ) -> Result<(Cells, Vec<Value>, Pooling)> {
        let (observed, cells) = self.observed()?;
        let (graph, nodes) = self.sampler.model_mut().parts();
        let inputs =
            observed.iter().map(|node| nodes.log_likelihood(graph, node) * scale).collect();
        Ok((cells, inputs, Pooling::Average(moment)))
    }

    fn penalty(&mut self, measure: Measure) -> Result<(Cells, Vec<Value>, Pooling)> {
        if self.chains() < 2 {
            return Err(Error::usage("pD and popt need at least 2 chains"));
        }
        let (observed, cells) = self.observed()?;
        let seed = mix([self.recipe.run_seed(), self.history.iteration]);
        let (penalty, inputs) = Penalty::new(self.sampler.model(), &observed, measure, seed)?;
        let cells =
            if measure == Measure::TotalPd { Cells::list(vec!["pD".into()]) } else { cells };
        Ok((cells, inputs, Pooling::Penalty(Box::new(penalty))))
    }

    fn observed(&self) -> Result<(Vec<Node>, Cells)> {
        let (model, nodes) = (self.sampler.model(), self.sampler.model().nodes());
        let mut observed: Vec<_> =
            state::random_nodes(nodes).filter(|node| nodes.has_data(node)).copied().collect();
        if observed.is_empty() {
            return Err(Error::new(ErrorKind::Model, "the model has no observed node"));
        }
        // Two models of the same data must list them alike.
        observed.sort_by_key(|node| (model.variable_name(node), nodes.offsets(node)[0]));
        let cells = Cells::list(observed.iter().map(|node| model.node_name(node)).collect());
        Ok((observed, cells))
    }
}

impl Monitor {
    fn new(
        request: Request,
        cells: Cells,
        inputs: Vec<Value>,
        pooling: Pooling,
        session: &Session,
    ) -> Self {
        let store = |_| match (&pooling, request.kind) {
            (Pooling::Penalty(_), _) => Store::Pending(Vec::new()),
            (_, MonitorKind::Trace) => Store::Trace(Trace::new(inputs.len(), session.chains())),
            _ => Store::moments(inputs.len()),
        };
        let stores = (0..session.chains()).map(store).collect();
        let first = session.iteration().saturating_add(request.delay).saturating_add(1);
        let schedule = Schedule { first, thin: request.thin };
        Self { request, schedule, cells, inputs, stores, pooling }
    }

    /// A trace that the user never sees.
    pub(super) fn of_values(values: Vec<Value>, session: &Session) -> Self {
        let cells = Cells::list(vec![String::new(); values.len()]);
        Self::new(Request::new("", MonitorKind::Trace), cells, values, Pooling::None, session)
    }

    pub(super) fn is_named(&self) -> bool {
        !self.name().is_empty()
    }

    pub(super) fn schedule(&self) -> Schedule {
        self.schedule
    }

    pub(super) fn inputs(&self) -> &[Value] {
        &self.inputs
    }

    pub(super) fn stores(&mut self) -> &mut [Store] {
        &mut self.stores
    }

    /// Takes in what the chains have left pending.
    pub(super) fn pool(&mut self) {
        if let Pooling::Penalty(penalty) = &mut self.pooling {
            let pending = self.stores.iter_mut().filter_map(|store| match store {
                Store::Pending(rows) => Some(std::mem::take(rows)),
                _ => None,
            });
            penalty.absorb(&pending.collect::<Vec<_>>());
        }
    }

    /// The name that it was asked for by.
    pub fn name(&self) -> &str {
        &self.request.name
    }

    /// What it keeps.
    pub fn kind(&self) -> MonitorKind {
        self.request.kind
    }

    /// The number of chains that have values of their own; `None` if all are pooled as chain 0.
    pub fn chains(&self) -> Option<usize> {
        matches!(self.pooling, Pooling::None).then_some(self.stores.len())
    }

    /// The extents of the monitored array; `[1]` for a scalar.
    pub fn shape(&self) -> &[usize] {
        &self.cells.shape
    }

    /// The name of each cell of that array, first index fastest.
    pub fn cell_names(&self) -> &[String] {
        &self.cells.names
    }

    /// For each column of [`Monitor::values`], its cell. Cells that the model leaves undefined
    /// have none.
    pub fn defined_cells(&self) -> &[usize] {
        &self.cells.defined
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.cells.defined.len()
    }

    /// The iterations that were kept.
    pub fn iterations(&self) -> impl ExactSizeIterator<Item = u64> + Clone + use<> {
        let count = match (&self.pooling, &self.stores[0]) {
            (Pooling::Penalty(penalty), _) => penalty.rows(),
            (_, Store::Trace(trace)) => trace.rows(),
            (_, Store::Moments { rows, .. }) => *rows,
            (_, Store::Pending(_)) => 0,
        };
        let Schedule { first, thin } = self.schedule;
        (0..count).map(move |row| first + row as u64 * thin)
    }

    /// The length of a column: one for each kept iteration of a trace, and otherwise 1.
    pub fn rows(&self) -> usize {
        if self.kind() == MonitorKind::Trace { self.iterations().len() } else { 1 }
    }

    /// Some columns of a chain, counted from 0, one after another.
    pub fn values(&self, chain: usize, columns: Range<usize>) -> Result<Vec<f64>> {
        let moment = |store: &Store, kind, column: usize| match (store, kind) {
            (Store::Moments { rows: 1.., columns }, MonitorKind::Mean) => columns[column].0,
            (Store::Moments { rows: rows @ 2.., columns }, _) => {
                columns[column].1 / (rows - 1) as f64
            }
            _ => f64::NAN,
        };
        Ok(match (&self.pooling, &self.stores[chain]) {
            (Pooling::Penalty(penalty), _) => penalty.values(columns),
            (&Pooling::Average(kind), _) => {
                let sum = |at| self.stores.iter().map(|own| moment(own, kind, at)).sum::<f64>();
                columns.map(|column| sum(column) / self.stores.len() as f64).collect()
            }
            (_, Store::Trace(trace)) => {
                let mut values = vec![0.0; columns.len() * trace.rows()];
                let mut slices: Vec<_> = values.chunks_mut(trace.rows().max(1)).collect();
                trace.read_columns(columns.start, 1, &mut slices)?;
                values
            }
            (_, store) => columns.map(|column| moment(store, self.kind(), column)).collect(),
        })
    }

    /// A chain's column for every cell, with NaN where the model leaves the cell undefined.
    pub fn filled_values(&self, chain: usize) -> Result<Vec<f64>> {
        let (values, rows) = (self.values(chain, 0..self.width())?, self.rows());
        if self.width() == self.cells.names.len() {
            return Ok(values);
        }
        let mut filled = vec![f64::NAN; self.cells.names.len() * rows];
        for (column, cell) in values.chunks(rows.max(1)).zip(&self.cells.defined) {
            filled[cell * rows..][..rows].copy_from_slice(column);
        }
        Ok(filled)
    }
}
