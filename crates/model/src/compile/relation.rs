//! A statement with its names looked up, and the passes that its loops make.

use gibbous_math::Family;
use gibbous_syntax::{self as syntax, BoundsKind, Call, Definition, Diagnostic, Span, nearest};

use crate::expression::{Observable, Place, Resolver, Term, positional};

pub struct Relation {
    pub target: Place,
    pub right: Right,
    pub arguments: Vec<Term>,
    pub bounds: Option<(BoundsKind, Box<[Option<Term>; 2]>)>,
    pub span: Span,
    /// The variables that the right side names.
    pub reads: Box<[usize]>,
    /// The number of loops around it.
    pub depth: usize,
    /// The number of passes.
    pub passes: usize,
    /// Numbers its first pass among all passes.
    pub first_pass: u32,
    /// Each pass's counters, end to end.
    pub counters: Vec<i32>,
    /// Each pass's first position and length in each dimension of the target; a length of 0 stands for a blank.
    pub blocks: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Right {
    Formula,
    Family(Family),
    Observable(Observable),
    /// `dloglik`.
    LogLikelihood,
    /// The intrinsic conditional autoregression; WinBUGS's sums to zero, and NIMBLE's only if asked.
    Car {
        sums_to_zero: bool,
    },
}

const OTHERS: [(&str, Right, (usize, usize)); 3] = [
    ("dloglik", Right::LogLikelihood, (1, 1)),
    ("car.normal", Right::Car { sums_to_zero: true }, (4, 4)),
    ("dcar_normal", Right::Car { sums_to_zero: false }, (4, 6)),
];

/// Distributions of other dialects that are refused by name.
const UNSUPPORTED: &[&str] = &[
    "car.l1",
    "car.proper",
    "mv.car",
    "spatial.exp",
    "spatial.disc",
    "spatial.pred",
    "spatial.unipred",
    "pois.conv",
    "dcar_proper",
    "dlkj_corr_cholesky",
    "dCRP",
];

impl Relation {
    pub fn resolve(
        resolver: &mut Resolver,
        relation: &syntax::Relation,
    ) -> Result<Self, Diagnostic> {
        let target = resolver.place(&relation.target)?;
        resolver.reads.clear();
        let (right, arguments, bounds) = match &relation.definition {
            Definition::Formula(formula) => (Right::Formula, vec![resolver.term(formula)?], None),
            Definition::Distribution { call, bounds } => {
                let (right, arguments) = distribution(resolver, call)?;
                let mut resolved = None;
                if let Some(bounds) = bounds {
                    // A flat density has no total to renormalise by.
                    let is_flat = matches!(right, Right::Family(family) if !family.is_proper());
                    let kind = if is_flat { BoundsKind::Censoring } else { bounds.kind };
                    if !matches!(right, Right::Family(family) if takes_limits(family, kind)) {
                        return Err(Diagnostic::at(
                            relation.span,
                            format!("`{}` cannot be given limits", call.name.text),
                        ));
                    }
                    let [lower, upper] = [&bounds.lower, &bounds.upper]
                        .map(|end| end.as_ref().map(|end| resolver.term(end)).transpose());
                    resolved = Some((kind, Box::new([lower?, upper?])));
                }
                (right, arguments, resolved)
            }
        };
        let (span, depth, reads) =
            (relation.span, resolver.counters.len(), resolver.reads[..].into());
        Ok(Self {
            target,
            right,
            arguments,
            bounds,
            span,
            reads,
            depth,
            passes: 0,
            first_pass: 0,
            counters: vec![],
            blocks: vec![],
        })
    }

    pub fn counters_of(&self, pass: usize) -> &[i32] {
        &self.counters[pass * self.depth..][..self.depth]
    }

    pub fn block_of(&self, pass: usize) -> &[(u32, u32)] {
        &self.blocks[pass * self.target.indices.len()..][..self.target.indices.len()]
    }
}

fn takes_limits(family: Family, kind: BoundsKind) -> bool {
    family.has_cdf()
        || (kind == BoundsKind::Censoring && !matches!(family, Family::Wishart | Family::Dirichlet))
}

fn distribution(resolver: &mut Resolver, call: &Call) -> Result<(Right, Vec<Term>), Diagnostic> {
    let name = call.name.text.as_str();
    if let Some(family) = Family::from_name(name) {
        let (arguments, parameters) = (positional(family, call)?, family.parameters());
        if arguments.len() != parameters.len() {
            let names =
                parameters.iter().map(|parameter| parameter.name).collect::<Vec<_>>().join(", ");
            return Err(
                wrong_count(call, parameters.len()).with_help(format!("write {name}({names})"))
            );
        }
        return Ok((Right::Family(family), resolver.terms(&arguments)?));
    }
    let observable = Observable::named(name)
        .map(|observable| (name, Right::Observable(observable), observable.arity()));
    let Some((_, right, (fewest, most))) =
        observable.or(OTHERS.into_iter().find(|other| other.0 == name))
    else {
        return Err(unknown(call));
    };
    if !(fewest..=most).contains(&call.arguments.len()) {
        return Err(wrong_count(call, fewest));
    }
    let mut arguments: Vec<_> = call.arguments.iter().collect();
    let mut right = right;
    if let Right::Car { sums_to_zero } = &mut right {
        const ORDER: [&str; 6] = ["adj", "weights", "num", "tau", "c", "zero_mean"];
        let place = |at: usize| {
            arguments[at]
                .name
                .as_ref()
                .map_or(Some(at), |name| ORDER.iter().position(|x| *x == name.text))
        };
        let places: Vec<_> = (0..arguments.len()).map(place).collect();
        let given = |wanted: usize| {
            places.iter().position(|&place| place == Some(wanted)).map(|at| arguments[at])
        };
        *sums_to_zero |=
            given(5).is_some_and(|flag| !matches!(flag.value.kind, syntax::ExprKind::Number(0.0)));
        arguments = (0..4)
            .map(given)
            .collect::<Option<_>>()
            .ok_or_else(|| wrong_count(call, 4).with_help("give adj, weights, num and tau"))?;
    }
    Ok((right, resolver.terms(arguments.into_iter().map(|argument| &argument.value))?))
}

fn wrong_count(call: &Call, wanted: usize) -> Diagnostic {
    let (name, given, plural) =
        (&call.name.text, call.arguments.len(), if wanted == 1 { "" } else { "s" });
    Diagnostic::at(
        call.span,
        format!("`{name}` takes {wanted} parameter{plural}, but is given {given}"),
    )
}

fn unknown(call: &Call) -> Diagnostic {
    let name = call.name.text.as_str();
    if UNSUPPORTED.contains(&name) {
        return Diagnostic::at(
            call.name.span,
            format!("the distribution `{name}` is not supported"),
        );
    }
    let fault = Diagnostic::at(call.name.span, format!("there is no distribution `{name}`"));
    let others =
        Observable::NAMES.iter().map(|entry| entry.0).chain(OTHERS.iter().map(|other| other.0));
    match (
        name,
        nearest(name, Family::ALL.iter().map(|family| family.name()).chain(others)).first(),
    ) {
        ("dcauchy", _) => fault.with_help("a Cauchy is dt(location, 1 / scale^2, 1)"),
        ("dgeom", _) => fault.with_help("a geometric is dnegbin(p, 1)"),
        (_, Some(near)) => fault.with_help(format!("did you mean `{near}`?")),
        _ => fault,
    }
}
