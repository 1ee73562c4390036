//! Keeps new rows from moving the centres and scales of covariates.

use gibbous_data::Data;
use gibbous_syntax::{Definition, Expr, ExprKind, Statement};

/// Functions by which covariates are centred and scaled. They keep the values they had in the fit.
const SUMMARIES: [&str; 3] = ["mean", "sd", "median"];

/// Points summaries such as `mean(x)` at copies of the data that were fitted.
pub struct Freezer<'a> {
    pub fitted: &'a Data,
    pub data: &'a mut Data,
}

impl Freezer<'_> {
    pub fn statements(&mut self, statements: &mut [Statement]) {
        for statement in statements {
            match statement {
                Statement::Loop { body, .. } => self.statements(body),
                Statement::Relation(relation) => match &mut relation.definition {
                    Definition::Formula(formula) => self.expression(formula),
                    Definition::Distribution { call, .. } => {
                        call.arguments.iter_mut().for_each(|x| self.expression(&mut x.value));
                    }
                },
            }
        }
    }

    pub fn expression(&mut self, expression: &mut Expr) {
        let is_summary = matches!(&expression.kind,
            ExprKind::Call(call) if SUMMARIES.contains(&call.name.text.as_str()));
        if is_summary && self.is_of_data(expression) {
            return self.freeze(expression);
        }
        expression.parts_mut().into_iter().for_each(|part| self.expression(part));
    }

    fn is_of_data(&self, expression: &mut Expr) -> bool {
        let is_other = matches!(&expression.kind,
            ExprKind::Reference(reference) if !self.fitted.contains_key(&reference.name.text));
        !is_other && expression.parts_mut().into_iter().all(|part| self.is_of_data(part))
    }

    fn freeze(&mut self, expression: &mut Expr) {
        if let ExprKind::Reference(reference) = &mut expression.kind {
            let name = &mut reference.name.text;
            let array = self.fitted[name].clone();
            name.push_str(" as fitted");
            self.data.insert(name.clone(), array);
        }
        expression.parts_mut().into_iter().for_each(|part| self.freeze(part));
    }
}
