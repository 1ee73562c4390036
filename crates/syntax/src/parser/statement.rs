//! Loops and relations.

use super::ranges::{indexes_by, starts_below_one};
use super::{Parsed, Parser};
use crate::lexer::{Kind, Token};
use crate::{
    Argument, Bounds, BoundsKind, Call, Definition, Expr, ExprKind, Name, Operator, Reference,
    Relation, Statement,
};

/// The links allowed on the left, each with its inverse.
const LINKS: [(&str, &str); 4] =
    [("log", "exp"), ("logit", "ilogit"), ("probit", "phi"), ("cloglog", "icloglog")];

impl Parser<'_> {
    /// `{ statements }`, added to `into`.
    pub(super) fn block(&mut self, into: &mut Vec<Statement>) -> Parsed<()> {
        self.expect(Kind::OpenBrace, "`{`")?;
        self.nested(|parser| {
            parser.statements(into);
            Ok(())
        })?;
        if self.eat(Kind::CloseBrace) { Ok(()) } else { Err(self.unclosed_brace()) }
    }

    /// Statements up to the end of their block, going on past those with mistakes.
    pub(super) fn statements(&mut self, into: &mut Vec<Statement>) {
        while !matches!(self.peek().kind, Kind::CloseBrace | Kind::End) && !self.at_section() {
            let start = self.position;
            if !self.eat(Kind::Semicolon) && self.statement(into).is_err() {
                self.skip_to_statement(start);
            }
        }
    }

    fn statement(&mut self, into: &mut Vec<Statement>) -> Parsed<()> {
        if self.at(Kind::OpenBrace) {
            return self.block(into);
        }
        if self.at_call_of("if") || self.at_call_of("while") {
            return Err(self.refuse_control_flow());
        }
        if self.word() == "else" && !self.mistakes.is_empty() {
            // Its `if` has been refused already.
            self.advance();
            return Ok(());
        }
        let is_loop =
            self.at_call_of("for") || (self.word() == "for" && self.ahead(1).kind == Kind::Name);
        into.push(if is_loop { self.for_loop()? } else { Statement::Relation(self.relation()?) });
        Ok(())
    }

    fn for_loop(&mut self) -> Parsed<Statement> {
        const FORM: &str = "a loop is written `for (i in 1:N) { ... }`";
        self.advance();
        let open = self.peek();
        if !self.eat(Kind::OpenParen) {
            return Err(self.unexpected_with_help("`(`", FORM));
        }
        let counter = self.name("the loop's counter")?;
        if self.word() != "in" {
            return Err(self.unexpected_with_help("`in`", FORM));
        }
        self.advance();
        let range = self.expression()?;
        self.close(open, "`)`")?;
        let mut body = Vec::new();
        match self.peek().kind {
            Kind::OpenBrace => self.block(&mut body)?,
            _ => self.nested(|parser| parser.statement(&mut body))?,
        }
        self.reaches_subscript_zero |= starts_below_one(&range) && indexes_by(&body, &counter.text);
        Ok(Statement::Loop { counter, range, body })
    }

    fn relation(&mut self) -> Parsed<Relation> {
        let first = self.peek();
        let name = self.name("a relation or a loop")?;
        let (target, inverse_link) = match self.peek().kind {
            Kind::OpenParen => self.linked_target(&name)?,
            _ => (self.reference(name)?, None),
        };
        self.refuse_subscript()?;
        let definition = if self.eat_assignment() {
            let formula = self.expression()?;
            Definition::Formula(match inverse_link {
                Some(function) => apply(function, formula),
                None => formula,
            })
        } else if self.at(Kind::Tilde) {
            if inverse_link.is_some() {
                let (link, node) = (self.source(first.span), self.source(target.span));
                let help = format!(
                    "give the distribution to a new node `z`, then write `{link}({node}) <- z`"
                );
                return Err(self.refuse(
                    first.span,
                    "a link function cannot stand before `~`",
                    help,
                ));
            }
            self.advance();
            self.distribution()?
        } else {
            return Err(self.missing_definition(first, &target));
        };
        Ok(Relation { target, definition, span: self.span_from(first.span) })
    }

    /// Takes `<-` or `=`. WinBUGS allows a space inside the arrow.
    fn eat_assignment(&mut self) -> bool {
        if self.at(Kind::Infix(Operator::Less)) && self.ahead(1).kind == Kind::Minus {
            self.advance();
            return self.eat(Kind::Minus);
        }
        self.eat(Kind::LeftArrow) || self.eat(Kind::Equals)
    }

    /// The `(target)` after `link`, and the name of the link's inverse.
    fn linked_target(&mut self, link: &Name) -> Parsed<(Reference, Option<Name>)> {
        let Some((_, inverse)) = LINKS.iter().find(|(name, _)| *name == link.text) else {
            return Err(self.unknown_link(link, LINKS.map(|(name, _)| name)));
        };
        let open = self.advance();
        let name = self.name("the name of a node")?;
        let target = self.reference(name)?;
        self.close(open, "`)`")?;
        Ok((target, Some(Name { text: (*inverse).to_owned(), span: link.span })))
    }

    fn distribution(&mut self) -> Parsed<Definition> {
        // NIMBLE wraps the distribution: `T(dnorm(0, 1), lower, upper)`.
        let wrapper = self.bounds_opening();
        let name = self.name("the name of a distribution")?;
        let call = self.call(name)?;
        if wrapper.is_some() {
            self.expect(Kind::Comma, "`,` and the limits")?;
        } else if self.eat(Kind::Glue) && self.bounds_kind().is_none() {
            return Err(self.unexpected("`T(,)` or `I(,)`"));
        }
        let opening = wrapper.or_else(|| self.bounds_opening());
        let bounds = opening.map(|(kind, open)| self.limits(kind, open)).transpose()?;
        if self.bounds_kind().is_some() {
            let help = "keep `T(,)`, and express the censoring with `dinterval`";
            return Err(self.refuse(
                self.peek().span,
                "a distribution takes only one pair of limits",
                help,
            ));
        }
        if matches!(self.peek().kind, Kind::Plus | Kind::Minus | Kind::Infix(_)) {
            let help =
                "give the distribution to one node, and do the arithmetic in another with `<-`";
            return Err(self.refuse(
                self.peek().span,
                "a distribution cannot be part of a formula",
                help,
            ));
        }
        Ok(Definition::Distribution { call, bounds })
    }

    fn bounds_kind(&self) -> Option<BoundsKind> {
        if self.at_call_of("T") {
            return Some(BoundsKind::Truncation);
        }
        (self.at_call_of("C") || self.at_call_of("I")).then_some(BoundsKind::Censoring)
    }

    /// Takes `T(`, `C(` or `I(` if one comes next.
    fn bounds_opening(&mut self) -> Option<(BoundsKind, Token)> {
        let kind = self.bounds_kind()?;
        self.advance();
        Some((kind, self.advance()))
    }

    fn limits(&mut self, kind: BoundsKind, open: Token) -> Parsed<Box<Bounds>> {
        match <[_; 2]>::try_from(self.comma_list(open, Self::optional_expression)?) {
            Ok([lower, upper]) => Ok(Box::new(Bounds { kind, lower, upper })),
            Err(_) => Err(self.refuse(
                self.span_from(open.span),
                "expected a lower and an upper limit",
                "leave a limit blank but keep its comma, as in `T(0, )` or `T(, 1)`",
            )),
        }
    }
}

fn apply(function: Name, value: Expr) -> Expr {
    let span = value.span;
    let call = Call { name: function, arguments: vec![Argument { name: None, value }], span };
    Expr { kind: ExprKind::Call(call.into()), span }
}
