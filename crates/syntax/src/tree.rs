//! The syntax tree of a BUGS model.

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

/// A whole model file.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The `var` list; each index is an extent.
    pub declarations: Vec<Reference>,
    /// The statements of the `data` block.
    pub data: Vec<Statement>,
    /// The statements of the `model` block.
    pub model: Vec<Statement>,
    /// What may not mean what its author thinks.
    pub warnings: Vec<crate::Diagnostic>,
    /// The model as WinBUGS would read its ranges, where that differs and the text does not show
    /// which is meant. Each of the two then has a warning for each such range.
    pub as_in_winbugs: Option<Box<Program>>,
}

/// A name as written.
#[derive(Clone, Debug)]
pub struct Name {
    /// Its spelling.
    pub text: String,
    /// Where it stands.
    pub span: Span,
}

/// A loop or a relation.
#[derive(Clone, Debug)]
pub enum Statement {
    /// `for (counter in range) { body }`.
    Loop {
        /// The loop's counter.
        counter: Name,
        /// The values it takes.
        range: Expr,
        /// The statements repeated.
        body: Vec<Statement>,
    },
    /// A definition of some elements of a variable.
    Relation(Relation),
}

/// `target <- formula` or `target ~ distribution`.
#[derive(Clone, Debug)]
pub struct Relation {
    /// The elements defined.
    pub target: Reference,
    /// How they are defined.
    pub definition: Definition,
    /// The whole statement.
    pub span: Span,
}

/// The right side of a relation.
#[derive(Clone, Debug)]
pub enum Definition {
    /// `<-` or `=`. A link on the left is stored as a call of its inverse around the formula.
    Formula(Expr),
    /// `~`.
    Distribution {
        /// The distribution and its parameters.
        call: Call,
        /// `T(,)`, `C(,)` or `I(,)`.
        bounds: Option<Box<Bounds>>,
    },
}

/// Limits written after a distribution.
#[derive(Clone, Debug)]
pub struct Bounds {
    /// Which letter introduced them.
    pub kind: BoundsKind,
    /// The lower limit, unless blank.
    pub lower: Option<Expr>,
    /// The upper limit, unless blank.
    pub upper: Option<Expr>,
}

/// Whether limits renormalise the density.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoundsKind {
    /// `T(,)`: they do.
    Truncation,
    /// `C(,)` and `I(,)`: they do not.
    Censoring,
}

/// A variable, or part of one.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The variable.
    pub name: Name,
    /// One entry for each subscript, `None` where it is blank; empty without brackets.
    pub indices: Vec<Option<Expr>>,
    /// The name with its brackets.
    pub span: Span,
}

/// A function or distribution with its arguments.
#[derive(Clone, Debug)]
pub struct Call {
    /// What is called.
    pub name: Name,
    /// The arguments in the order written.
    pub arguments: Vec<Argument>,
    /// The name with its parentheses.
    pub span: Span,
}

/// One argument of a call.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The name in NIMBLE's `sd = 2`.
    pub name: Option<Box<Name>>,
    /// The argument's value.
    pub value: Expr,
}

/// An expression with its place.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Where it stands.
    pub span: Span,
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn parts_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            ExprKind::Number(_) => Vec::new(),
            ExprKind::Reference(reference) => reference.indices.iter_mut().flatten().collect(),
            ExprKind::Call(call) => call.arguments.iter_mut().map(|x| &mut x.value).collect(),
            ExprKind::Negate(inner) | ExprKind::Not(inner) => vec![inner],
            ExprKind::Sum(terms) => terms.iter_mut().map(|term| &mut term.1).collect(),
            ExprKind::Binary(_, left, right) => vec![left, right],
        }
    }
}

/// The forms of an expression. The large ones are boxed, as a written-out table is mostly numbers.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A literal.
    Number(f64),
    /// A variable, a loop counter, or part of a variable.
    Reference(Box<Reference>),
    /// A function call.
    Call(Box<Call>),
    /// `-x`.
    Negate(Box<Expr>),
    /// `!x`.
    Not(Box<Expr>),
    /// A run of `+` and `-`, kept flat so that long sums do not nest. The flag marks subtraction.
    Sum(Vec<(bool, Expr)>),
    /// Any other infix operator.
    Binary(Operator, Box<Expr>, Box<Expr>),
}

/// Infix operators other than `+` and `-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `^` or `**`
    Power,
    /// `%*%`
    MatrixProduct,
    /// `%%`
    Modulo,
    /// `%/%`
    Quotient,
    /// `:`
    Range,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `&&` or `&`
    And,
    /// `||` or `|`
    Or,
}
