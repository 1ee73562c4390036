//! Expressions with their names looked up, once for all passes of their loops.

use gibbous_syntax::{Call, Diagnostic, Expr, ExprKind, Reference, Span, nearest};

use super::{Function, Scope, functions};

#[derive(Clone)]
pub struct Term {
    pub kind: TermKind,
    pub span: Span,
    /// A bit for the depth of each loop counter that the term reads.
    pub counters: u64,
}

#[derive(Clone)]
pub enum TermKind {
    Number(f64),
    Counter(usize),
    Place(Box<Place>),
    Call(Box<Application>),
}

/// A function with its arguments.
#[derive(Clone)]
pub struct Application {
    pub function: Function,
    pub arguments: Vec<Term>,
    /// A slot for the last result, where the loops repeat the call.
    pub memory: Option<usize>,
}

/// A variable with its subscripts, `None` where blank.
#[derive(Clone)]
pub struct Place {
    pub variable: usize,
    pub indices: Vec<Option<Term>>,
    pub span: Span,
}

pub struct Resolver<'a> {
    pub scope: &'a mut Scope,
    /// The counters in view, outermost first.
    pub counters: Vec<String>,
    /// The variables named so far.
    pub reads: Vec<usize>,
}

impl<'a> Resolver<'a> {
    pub fn new(scope: &'a mut Scope) -> Self {
        Self { scope, counters: Vec::new(), reads: Vec::new() }
    }

    pub fn term(&mut self, expr: &Expr) -> Result<Term, Diagnostic> {
        let span = expr.span;
        let (function, arguments) = match &expr.kind {
            ExprKind::Number(number) => {
                return Ok(Term { kind: TermKind::Number(*number), span, counters: 0 });
            }
            ExprKind::Reference(reference) => return self.reference(reference),
            ExprKind::Call(call) => {
                (Self::function(call)?, self.terms(call.arguments.iter().map(|x| &x.value))?)
            }
            ExprKind::Negate(inner) => (Function::Sum(vec![true]), self.terms([&**inner])?),
            ExprKind::Not(inner) => (functions::NOT, self.terms([&**inner])?),
            ExprKind::Sum(parts) => (
                Function::Sum(parts.iter().map(|part| part.0).collect()),
                self.terms(parts.iter().map(|part| &part.1))?,
            ),
            ExprKind::Binary(operator, left, right) => {
                (functions::operator(*operator), self.terms([&**left, right])?)
            }
        };
        let counters = arguments.iter().fold(0, |mask, argument| mask | argument.counters);
        let is_repeated = counters.count_ones() < self.counters.len() as u32;
        let memory = (is_repeated && matches!(function, Function::Array(..))).then(|| {
            self.scope.remembered.push(None);
            self.scope.remembered.len() - 1
        });
        let kind = TermKind::Call(Application { function, arguments, memory }.into());
        Ok(Term { kind, span, counters })
    }

    pub fn terms<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr, IntoIter: ExactSizeIterator>,
    ) -> Result<Vec<Term>, Diagnostic> {
        collect_exactly(exprs.into_iter().map(|expr| self.term(expr)))
    }

    pub fn place(&mut self, reference: &Reference) -> Result<Place, Diagnostic> {
        let name = &reference.name;
        let Some(&variable) = self.scope.names.get(&name.text) else {
            let fault = Diagnostic::at(
                name.span,
                format!("`{}` is neither in the data nor defined by the model", name.text),
            );
            let known = self.scope.variables.iter().map(|variable| variable.name.as_str());
            return Err(match nearest(&name.text, known).first() {
                Some(near) => fault.with_help(format!("did you mean `{near}`?")),
                None => fault.with_help(format!(
                    "add `{}` to the data, or give it a distribution",
                    name.text
                )),
            });
        };
        self.reads.push(variable);
        let indices = reference.indices.iter().enumerate().map(|(dimension, index)| {
            index.as_ref().map(|index| self.subscript(index, variable, dimension)).transpose()
        });
        Ok(Place { variable, indices: collect_exactly(indices)?, span: reference.span })
    }

    /// A name that is no variable's may be one of the labels that results are shown with.
    fn subscript(
        &mut self,
        index: &Expr,
        variable: usize,
        dimension: usize,
    ) -> Result<Term, Diagnostic> {
        let labels = self.scope.variables[variable].labels.get(dimension);
        if let (ExprKind::Reference(reference), Some(labels)) = (&index.kind, labels)
            && reference.indices.is_empty()
            && !self.scope.names.contains_key(&reference.name.text)
            && let Some(at) = labels.iter().position(|label| *label == reference.name.text)
        {
            let kind = TermKind::Number((at + 1) as f64);
            return Ok(Term { kind, span: index.span, counters: 0 });
        }
        self.term(index)
    }

    fn reference(&mut self, reference: &Reference) -> Result<Term, Diagnostic> {
        let span = reference.span;
        // JAGS sees the outer of two counters with one name, and working models rely on nothing else.
        let counter = self.counters.iter().position(|counter| *counter == reference.name.text);
        if let Some(depth) = counter.filter(|_| reference.indices.is_empty()) {
            return Ok(Term { kind: TermKind::Counter(depth), span, counters: 1 << depth });
        }
        let place = self.place(reference)?;
        let counters = place.indices.iter().flatten().fold(0, |mask, index| mask | index.counters);
        Ok(Term { kind: TermKind::Place(place.into()), span, counters })
    }

    fn function(call: &Call) -> Result<Function, Diagnostic> {
        let name = &call.name.text;
        if let Some(named) = call.arguments.iter().find_map(|argument| argument.name.as_ref()) {
            return Err(Diagnostic::at(
                named.span,
                format!("the function `{name}` takes no named arguments"),
            ));
        }
        let function = functions::named(name).ok_or_else(|| functions::unknown(&call.name))?;
        let (fewest, most) = function.arity();
        if (fewest..=most).contains(&call.arguments.len()) {
            return Ok(function);
        }
        let wanted = if fewest == most { fewest.to_string() } else { format!("at least {fewest}") };
        let wanted = if most == fewest + 1 { format!("{fewest} or {most}") } else { wanted };
        let plural = if most == 1 { "" } else { "s" };
        Err(Diagnostic::at(
            call.span,
            format!(
                "`{name}` takes {wanted} argument{plural}, but is given {}",
                call.arguments.len()
            ),
        ))
    }
}

/// Collecting results the usual way leaves spare room, which adds up over many statements.
fn collect_exactly<T>(
    results: impl ExactSizeIterator<Item = Result<T, Diagnostic>>,
) -> Result<Vec<T>, Diagnostic> {
    let mut items = Vec::with_capacity(results.len());
    for result in results {
        items.push(result?);
    }
    Ok(items)
}
