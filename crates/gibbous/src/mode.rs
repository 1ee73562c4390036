//! The posterior mode.

use std::fmt;

use gibbous_infer::{Peak, Settings};
use serde::{Serialize, Serializer};

use crate::fit::engine::{lay_out, monitors};
use crate::summary::table::{aligned, rounded};
use crate::{Control, FitOptions, Message, Model, Quantity, Result};

/// The maximum of the posterior density. `Display` gives its table, and `Serialize` its JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Mode {
    /// Each monitored quantity at the mode.
    #[serde(rename = "mode", serialize_with = "by_name")]
    pub values: Vec<(Quantity, f64)>,
    /// The log of the likelihood times the prior there, with all constants.
    pub log_density: f64,
    /// Discrete variables that were summed out. Their values are the likeliest given the mode.
    pub summed_out: Vec<String>,
    /// The quantities with no value here: predictions, censored values, and functions of them.
    pub left_out: Vec<String>,
    /// What the user should know about the model and the result.
    #[serde(skip)]
    pub warnings: Vec<Message>,
}

fn by_name<S: Serializer>(values: &[(Quantity, f64)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(values.iter().map(|(quantity, value)| (&quantity.name, value)))
}

impl Model {
    /// The mode in the parameters as the model writes them. Of the options it follows `monitor`,
    /// `derive`, `inits` and `seed`, which is 1 by default.
    pub fn mode(&self, options: &FitOptions, control: &mut Control) -> Result<Mode> {
        let seed = options.seed.unwrap_or(1);
        let (mut compiled, mut sources) = self.compile(seed)?;
        let mut warnings = control.warn(sources.warnings(compiled.warnings()));
        let monitors = monitors(&mut compiled, &mut sources, options)?;
        let (layout, values) = lay_out(monitors, compiled.nodes());
        let settings = Settings { seed, inits: options.inits.clone(), ..Settings::default() };
        let peak = Peak::find(&mut compiled, &values, &settings, &control.cancel)
            .map_err(|failure| sources.failure(failure))?;
        let local = peak.unbounded.map(|name| {
            format!(
                "this is a local mode: the density grows without bound as {name} goes to an extreme"
            )
        });
        let remote = peak.typical.map(|height| format!(
            "this mode is far from a lower one, of log density {height:.4}, around which the posterior was sampled; `gibbous fit` describes it better"
        ));
        let spike = "this mode is a spike, far above the posterior's draws; `gibbous fit` describes the posterior better";
        let remote = remote.or(peak.is_spike.then(|| spike.into()));
        warnings.extend(control.warn(local.into_iter().chain(remote).map(Message::warning)));
        let (mut values, mut left_out) = (Vec::new(), Vec::new());
        for (quantity, value) in layout.quantities.into_iter().zip(peak.values) {
            match value {
                Some(value) => values.push((quantity, value)),
                None => left_out.push(quantity.name),
            }
        }
        Ok(Mode {
            values,
            log_density: peak.log_density,
            summed_out: peak.summed_out,
            left_out,
            warnings,
        })
    }
}

impl Mode {
    /// The value of the quantity with this name or label.
    pub fn get(&self, name: &str) -> Option<f64> {
        let found = self.values.iter().find(|(x, _)| x.name == name || x.label == name);
        found.map(|pair| pair.1)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = vec![vec![String::new(), "mode".into()]];
        lines.extend(self.values.iter().map(|(quantity, x)| {
            vec![quantity.label.replace(char::is_control, " "), rounded(*x, x / 100.0)]
        }));
        writeln!(f, "{}\nlog density {:.4}", aligned(&lines), self.log_density)?;
        if !self.summed_out.is_empty() {
            writeln!(
                f,
                "Summed out, and likeliest given the mode: {}.",
                self.summed_out.join(", ")
            )?;
        }
        if let Some((first, others)) = self.left_out.split_first() {
            let others =
                if others.is_empty() { "".into() } else { format!(" and {} more", others.len()) };
            writeln!(f, "Integrated out, as no density depends on the value: {first}{others}.")?;
        }
        Ok(())
    }
}
