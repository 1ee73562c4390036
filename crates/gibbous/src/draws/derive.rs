//! New quantities computed from finished draws.

use gibbous_model::Formula;

use super::{Draws, Variable};
use crate::sources::Sources;
use crate::{Error, Result};

/// A formula with the places of its inputs.
struct Step {
    formula: Formula,
    inputs: Vec<f64>,
    /// Each input's place, and the column that fills it.
    feeds: Vec<(usize, usize)>,
    size: usize,
}

impl Draws {
    /// A copy with a variable added for each `NAME=EXPR`; later formulas may use earlier names.
    pub fn derive(&self, definitions: &[String]) -> Result<Self> {
        let (mut sources, mut layout, mut steps) =
            (Sources::default(), self.layout.clone(), Vec::new());
        for text in definitions {
            let (name, expression) = sources.definition("--derive", text)?;
            if layout.variables.iter().any(|variable| variable.name == name) {
                return Err(Error::usage(format!(
                    "--derive cannot define {name}: the draws have it already"
                )));
            }
            let compile = |variables: &[&Variable]| {
                let parts = variables.iter().map(|v| (&*v.name, &*v.shape, &*v.labels));
                Formula::compile(&expression, parts)
            };
            let all: Vec<_> = layout.variables.iter().collect();
            // Only what the formula can name is copied at each draw; a message may suggest any name.
            let named: Vec<_> = all.iter().copied().filter(|v| text.contains(&v.name)).collect();
            let formula = compile(&named)
                .map_err(|fault| sources.error([compile(&all).err().unwrap_or(fault)]))?;
            let (mut inputs, mut feeds) = (Vec::new(), Vec::new());
            for variable in named {
                feeds.extend(
                    variable.elements.iter().map(|&(at, column)| (inputs.len() + at, column)),
                );
                inputs.resize(inputs.len() + variable.size(), f64::NAN);
            }
            layout.append(&name, formula.shape());
            steps.push(Step { size: formula.shape().iter().product(), formula, inputs, feeds });
        }

        let mut derived = self.empty_like(layout);
        self.for_each_row(|chain, _, old| {
            let row = derived.traces[chain].new_row()?;
            row[..old.len()].copy_from_slice(old);
            let mut filled = old.len();
            for Step { formula, inputs, feeds, size } in &mut steps {
                feeds.iter().for_each(|&(place, column)| inputs[place] = row[column]);
                formula.evaluate(inputs, &mut row[filled..filled + *size]);
                filled += *size;
            }
            Ok(())
        })?;
        Ok(derived)
    }
}
