//! Appends new rows to the data that a model was fitted to, so that old effects keep their places.

use foldhash::HashMap;
use gibbous_data::{Array, Data, Origin};
use gibbous_syntax::{Diagnostic, Expr, Program};

use super::freeze::Freezer;
use super::matching::{match_columns, plain};
use super::usage::Usage;
use crate::{CompileOptions, Model};

/// A model whose data go on past the rows that were fitted.
pub struct Extended {
    /// The model of the old and the new rows.
    pub model: Model,
    /// The numbers of old and new rows; `None` if the new data only replace constants.
    pub rows: Option<(usize, usize)>,
    /// The responses that have new rows, or all of them if there are none.
    pub responses: Vec<String>,
    /// What was assumed about the new data.
    pub warnings: Vec<Diagnostic>,
}

impl Extended {
    /// Compiles a model with `new` appended to `old`. New rows may leave the `responses` out.
    pub fn compile(
        program: &Program,
        [old, new]: [&Data; 2],
        options: &CompileOptions,
        responses: &[String],
    ) -> Result<Self, Vec<Diagnostic>> {
        let usage = Usage::of(&program.declarations, &[&program.data, &program.model]);
        let (mut data, mut new, mut warnings) = (old.clone(), new.clone(), Vec::new());
        match_columns(&mut data, &usage, &mut Vec::new());
        match_columns(&mut new, &usage, &mut warnings);
        let (mut program, mut options) = (program.clone(), options.clone());
        settle(&usage, &mut data, &mut options.settings).map_err(|fault| vec![fault])?;
        let fitted = data.clone();
        let has_settings = !options.settings.is_empty();
        let is_used = |name: &String| {
            usage.names.contains_key(name.as_str()) || has_settings && fitted.contains_key(name)
        };
        new.retain(|name, array| is_used(name) && !array.values.is_empty());
        if new.is_empty() {
            let fault = Diagnostic::new("the new data have no variable that the model uses");
            let help = "if it has no covariates, give the number of new rows under the name that ends its loop, such as `N`";
            return Err(vec![fault.with_help(help)]);
        }
        let table = responses.iter().find_map(|name| Table::of(name, &usage, &data, &new));
        let mut responses = responses.to_vec();
        if let Some(table) = &table {
            table
                .append(&usage, &mut data, &mut new, &mut warnings)
                .map_err(|fault| vec![fault])?;
            responses.retain(|name| table.columns.contains(name) || !data.contains_key(name));
        }
        data.extend(new);
        count_groups(&usage, &mut data);

        if table.is_some() {
            let mut freezer = Freezer { fitted: &fitted, data: &mut data };
            freezer.statements(&mut program.data);
            freezer.statements(&mut program.model);
            options.settings.iter_mut().for_each(|setting| freezer.expression(&mut setting.1));
        }
        let model = super::compile(&program, &data, &options, super::Mode::Posterior);
        let rows = table.map(|table| table.rows);
        let note = rows.map(|(old, _)| format!("the first new row is row {} here", old + 1));
        let noted = |faults: Vec<Diagnostic>| -> Vec<_> {
            faults.into_iter().map(|fault| fault.with_notes(note.clone())).collect()
        };
        Ok(Self { model: model.map_err(noted)?, rows, responses, warnings })
    }
}

/// The variables that have one row for each row of a response.
struct Table {
    columns: Vec<String>,
    /// The loop bounds that count the rows.
    counts: Vec<String>,
    rows: (usize, usize),
}

impl Table {
    /// `None` unless the new data add rows to it.
    fn of(response: &str, usage: &Usage, old: &Data, new: &Data) -> Option<Self> {
        let bounds =
            || usage.names.iter().filter(|(_, found)| found.counts.contains(&(response, 0)));
        let counted: Vec<&str> =
            bounds().flat_map(|x| &x.1.counts).filter(|x| x.1 == 0).map(|x| x.0).collect();
        let has_rows = |name: &str| usage.names.get(name).is_none_or(|x| !x.ranks.is_empty());
        let sample = [response].into_iter().chain(counted.iter().copied());
        let rows = sample.filter(|name| has_rows(name)).find_map(|name| old.get(name))?.shape[0];
        let is_column = |(name, array): &(&String, &Array)| {
            let is_listed = counted.is_empty() || counted.contains(&name.as_str());
            let is_read = usage.names.contains_key(name.as_str());
            array.shape[0] == rows
                && if is_read { is_listed && has_rows(name) } else { new.contains_key(*name) }
        };
        let columns: Vec<String> = old.iter().filter(is_column).map(|x| x.0.clone()).collect();
        let counts: Vec<String> = bounds().map(|x| x.0.to_string()).collect();
        let width = |name: &String| old[name].values.len() / rows;
        let listed =
            columns.iter().find_map(|name| Some(new.get(name)?.values.len() / width(name)));
        let stated = || counts.iter().find_map(|name| Some(new.get(name)?.values[0] as usize));
        Some(Self { rows: (rows, listed.or_else(stated)?), columns, counts })
    }

    fn append(
        &self,
        usage: &Usage,
        data: &mut Data,
        new: &mut Data,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let (rows, added) = self.rows;
        if !(1..=crate::MOST_ELEMENTS).contains(&added) {
            return Err(Diagnostic::new(format!("the new data cannot have {added} rows")));
        }
        for (name, array) in data.iter_mut().filter(|(name, _)| self.columns.contains(name)) {
            let size = array.values.len() / rows * added;
            let mut more = match new.remove(name) {
                Some(more) => more,
                None if usage.defines(name) => Array::vector(vec![f64::NAN; size]),
                None => return Err(Diagnostic::new(format!("the new data lack `{name}`"))),
            };
            if more.values.len() != size
                || (added > 1 && more.shape.len() > 1 && more.shape[0] != added)
            {
                return Err(Diagnostic::new(format!(
                    "`{name}` in the new data does not have {added} rows like those that were fitted"
                )));
            }
            recode(name, array, &mut more, warnings)?;
            let columns = array.values.chunks(rows).zip(more.values.chunks(added));
            array.values = columns.flat_map(|(old, new)| old.iter().chain(new)).copied().collect();
            array.shape[0] += added;
            array.origin = Origin { is_column: array.origin.is_column, ..Origin::default() };
        }
        for name in &self.counts {
            new.remove(name);
            data.get_mut(name).into_iter().for_each(|count| count.values[0] += added as f64);
        }
        Ok(())
    }
}

/// Gives known labels their old codes, and unseen ones the codes that follow.
fn recode(
    name: &str,
    old: &mut Array,
    new: &mut Array,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    if old.levels.is_empty() && !new.levels.is_empty() {
        let message = format!("`{name}` is text in the new data, but was numbers in the fit");
        return Err(Diagnostic::new(message));
    }
    if old.levels.is_empty() {
        return Ok(());
    }
    let known = old.levels.len();
    let mut codes: HashMap<String, usize> = old.levels.iter().cloned().zip(1..).collect();
    // The code for each plain spelling, unless several labels share it.
    let mut alike = HashMap::default();
    for (label, code) in old.levels.iter().zip(1..) {
        alike.entry(plain(label)).and_modify(|only| *only = None).or_insert(Some(code));
    }
    for value in new.values.iter_mut().filter(|value| !value.is_nan()) {
        // A file whose labels all look like numbers is read as numbers.
        let label = new.levels.get((*value as usize).wrapping_sub(1)).cloned();
        let code = codes.entry(label.unwrap_or_else(|| value.to_string()));
        *value = *code.or_insert_with_key(|label| {
            let found = alike.get(&plain(label)).copied().flatten().filter(|_| label.len() > 2);
            found.unwrap_or_else(|| {
                old.levels.push(label.clone());
                old.levels.len()
            })
        }) as f64;
    }
    if old.levels.len() > known {
        let (count, first) = (old.levels.len() - known, &old.levels[known]);
        let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        warnings.push(Diagnostic::new(format!(
            "`{name}` has labels that the fit never saw, which get fresh effects: \"{first}\"{others}"
        )));
    }
    Ok(())
}

/// Raises each count of groups to the highest code in use.
fn count_groups(usage: &Usage, data: &mut Data) {
    for (&bound, found) in &usage.names {
        let indices = found.counts.iter().flat_map(|&(name, dimension)| {
            usage.names[name].indexed_by.iter().filter(move |by| by.0 == dimension)
        });
        let codes = indices.filter_map(|by| data.get(by.1)).flat_map(|index| &index.values);
        let highest = codes.copied().fold(0.0, f64::max);
        if highest > 0.0 && found.ranks.is_empty() && !usage.defines(bound) {
            let extents = found.counts.iter().filter_map(|x| data.get(x.0)?.shape.get(x.1));
            let listed = extents.max().map_or(0.0, |&extent| extent as f64);
            let count = data.get(bound).and_then(|x| x.values.first().copied()).unwrap_or(listed);
            data.insert(bound.into(), Array::scalar(count.max(highest)));
        }
    }
}

/// Turns the settings that count rows or groups, or give responses, into data, so that they can grow.
fn settle(
    usage: &Usage,
    data: &mut Data,
    settings: &mut Vec<(String, Expr)>,
) -> Result<(), Diagnostic> {
    let grows = |name: &String| {
        usage.defines(name) || usage.names.get(&**name).is_some_and(|x| !x.counts.is_empty())
    };
    let mut known = data.clone();
    for (name, formula) in &*settings {
        let array = crate::evaluate(formula, &known)?;
        data.extend(grows(name).then(|| (name.clone(), array.clone())));
        known.insert(name.clone(), array);
    }
    settings.retain(|setting| !grows(&setting.0));
    Ok(())
}
