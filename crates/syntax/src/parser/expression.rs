//! Expressions, by precedence climbing.

use super::ranges::starts_below_one;
use super::{Parsed, Parser};
use crate::lexer::{Kind, Token, number_value};
use crate::{Argument, Call, Expr, ExprKind, Name, Operator, Reference};

/// How tightly operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Lowest,
    Or,
    And,
    Comparison,
    LooseRange,
    Sum,
    Product,
    Percent,
    Range,
    Sign,
    Power,
}

fn infix_level(kind: Kind, colon_binds_loosely: bool) -> Option<Level> {
    use Operator::*;
    Some(match kind {
        Kind::Plus | Kind::Minus => Level::Sum,
        Kind::Infix(Or) => Level::Or,
        Kind::Infix(And) => Level::And,
        Kind::Infix(Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual) => {
            Level::Comparison
        }
        Kind::Infix(Multiply | Divide) => Level::Product,
        Kind::Infix(MatrixProduct | Modulo | Quotient) => Level::Percent,
        Kind::Infix(Range) if colon_binds_loosely => Level::LooseRange,
        Kind::Infix(Range) => Level::Range,
        Kind::Infix(Power) => Level::Power,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.tighter_than(Level::Lowest)
    }

    /// An expression, or nothing where a comma or closing bracket comes first.
    pub(super) fn optional_expression(&mut self) -> Parsed<Option<Expr>> {
        match self.peek().kind {
            Kind::Comma | Kind::CloseParen | Kind::CloseBracket => Ok(None),
            _ => self.expression().map(Some),
        }
    }

    /// An expression whose operators all bind tighter than `floor`.
    fn tighter_than(&mut self, floor: Level) -> Parsed<Expr> {
        self.nested(|parser| {
            let around = std::mem::replace(&mut parser.deepest, parser.depth);
            let expr = parser.chain(floor);
            parser.deepest = parser.deepest.max(around);
            expr
        })
    }

    fn next_level(&self) -> Option<Level> {
        infix_level(self.peek().kind, self.colon_binds_loosely)
    }

    fn chain(&mut self, floor: Level) -> Parsed<Expr> {
        let first = self.peek().span;
        let mut left = self.operand()?;
        while let Some(level) = self.next_level().filter(|&level| level > floor) {
            // All that has been parsed so far sinks one level, below the new operator.
            self.deepest += 1;
            self.check_nesting(self.deepest)?;
            let infix = self.peek();
            let kind = match infix.kind {
                Kind::Infix(operator) => self.binary(left, operator, level)?,
                _ => self.sum(left)?,
            };
            left = Expr { kind, span: self.span_from(first) };
            let is_arithmetic = |level| matches!(level, Level::Sum | Level::Product);
            if level == Level::Range
                && (is_arithmetic(floor) || self.next_level().is_some_and(is_arithmetic))
            {
                self.note_bare_range(left.span, infix.span);
            }
        }
        Ok(left)
    }

    fn binary(&mut self, left: Expr, operator: Operator, level: Level) -> Parsed<ExprKind> {
        self.advance();
        // Powers group from the right.
        let right = self.tighter_than(level.min(Level::Sign))?;
        if self.next_level() == Some(level) {
            let again = self.peek().span;
            if level == Level::Comparison {
                let help = "write `a < b < c` as `a < b && b < c`";
                return Err(self.refuse(again, "comparisons cannot be chained", help));
            }
            if operator == Operator::Range {
                let help = "a range is `first:last`, and always rises in steps of 1";
                return Err(self.refuse(again, "ranges cannot be chained", help));
            }
        }
        Ok(ExprKind::Binary(operator, Box::new(left), Box::new(right)))
    }

    fn sum(&mut self, first: Expr) -> Parsed<ExprKind> {
        let mut terms = vec![(false, first)];
        while matches!(self.peek().kind, Kind::Plus | Kind::Minus) {
            let subtracted = self.advance().kind == Kind::Minus;
            terms.push((subtracted, self.tighter_than(Level::Sum)?));
        }
        Ok(ExprKind::Sum(terms))
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let first = self.peek();
        let kind = if self.eat(Kind::Number) {
            ExprKind::Number(number_value(self.source(first.span)))
        } else if self.eat(Kind::Minus) {
            ExprKind::Negate(Box::new(self.tighter_than(Level::Sign)?))
        } else if self.eat(Kind::Plus) {
            return self.tighter_than(Level::Sign);
        } else if self.eat(Kind::Bang) {
            // As in R, `!a == b` negates the comparison.
            ExprKind::Not(Box::new(self.tighter_than(Level::And)?))
        } else if self.eat(Kind::OpenParen) {
            let inner = self.expression()?;
            self.close(first, "an operator or `)`")?;
            return self.refuse_subscript().map(|()| inner);
        } else if self.at_call_of("if") {
            return Err(self.refuse_control_flow());
        } else {
            let name = self.name("a number, a name or `(`")?;
            if self.at(Kind::OpenParen) {
                ExprKind::Call(self.call(name)?.into())
            } else {
                ExprKind::Reference(self.reference(name)?.into())
            }
        };
        self.refuse_subscript()?;
        Ok(Expr { kind, span: self.span_from(first.span) })
    }

    pub(super) fn refuse_subscript(&mut self) -> Parsed<()> {
        if !self.at(Kind::OpenBracket) {
            return Ok(());
        }
        let help = match self.previous().kind {
            Kind::CloseBracket => "put all subscripts in one pair of brackets: `x[i, j]`",
            _ => "give the value a name with `<-`, then index that name",
        };
        Err(self.refuse(self.peek().span, "only a name can be indexed", help))
    }

    /// The subscripts, if any, that follow `name`.
    pub(super) fn reference(&mut self, name: Name) -> Parsed<Reference> {
        let mut indices = Vec::new();
        if self.at(Kind::OpenBracket) {
            let open = self.advance();
            indices = self.comma_list(open, Self::optional_expression)?;
            self.reaches_subscript_zero |= indices.iter().flatten().any(starts_below_one);
        }
        Ok(Reference { span: self.span_from(name.span), name, indices })
    }

    /// The arguments that follow `name`.
    pub(super) fn call(&mut self, name: Name) -> Parsed<Call> {
        let open = self.expect(Kind::OpenParen, "`(` and the parameters")?;
        let arguments = match self.eat(Kind::CloseParen) {
            true => Vec::new(),
            false => self.comma_list(open, Self::argument)?,
        };
        Ok(Call { span: self.span_from(name.span), name, arguments })
    }

    fn argument(&mut self) -> Parsed<Argument> {
        let mut name = None;
        if self.at(Kind::Name) && self.ahead(1).kind == Kind::Equals {
            name = Some(self.name("a name")?.into());
            self.advance();
        }
        Ok(Argument { name, value: self.expression()? })
    }

    /// Items between commas, up to and including the bracket that closes `open`.
    pub(super) fn comma_list<T>(
        &mut self,
        open: Token,
        item: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        items.shrink_to_fit();
        let wanted = if open.kind == Kind::OpenParen { "`,` or `)`" } else { "`,` or `]`" };
        self.close(open, wanted).map(|()| items)
    }

    /// Takes the bracket that closes `open`.
    pub(super) fn close(&mut self, open: Token, wanted: &str) -> Parsed<()> {
        let closer =
            if open.kind == Kind::OpenParen { Kind::CloseParen } else { Kind::CloseBracket };
        if self.eat(closer) { Ok(()) } else { Err(self.unclosed(open, wanted)) }
    }
}
