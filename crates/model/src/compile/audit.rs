//! Finds data that the model passes over, which would otherwise mean a silent misfit.

use std::collections::{BTreeMap, BTreeSet};

use gibbous_syntax::Diagnostic;

use super::matching::plain;
use super::usage::Usage;
use crate::variable::Variable;
use crate::{Law, Model};

/// The most unread names in one message.
const MOST_LISTED: usize = 30;

fn is_near(a: &str, b: &str) -> bool {
    let (a, b) = (plain(a), plain(b));
    let is_numbered = |name: &str| name.ends_with(|c: char| c.is_ascii_digit());
    a == b
        || (a.len().max(b.len()) >= 5
            && !is_numbered(&a)
            && !is_numbered(&b)
            && strsim::damerau_levenshtein(&a, &b) == 1)
}

/// Finds a table with a row for each group whose rows are not in the order of the groups' labels,
/// so that each group would get another's covariates. Only its unread column of labels shows it.
fn misordered_groups(
    variables: &[Variable],
    unread: &BTreeMap<String, usize>,
    usage: &Usage,
) -> Option<Diagnostic> {
    let subscripts: BTreeSet<&str> =
        usage.names.values().flat_map(|found| &found.indexed_by).map(|by| by.1).collect();
    let columns = || variables.iter().filter(|variable| variable.origin.is_column);
    let share_table =
        |a: &Variable, b: &Variable| a.origin.file == b.origin.file && a.data.len() == b.data.len();
    let is_key = |key: &&Variable| {
        key.levels.len() == key.data.len()
            && unread.contains_key(&key.name)
            && columns().any(|x| share_table(x, key) && !unread.contains_key(&x.name))
    };
    columns().filter(is_key).find_map(|key| {
        let known: BTreeSet<&String> = key.levels.iter().collect();
        let mut indices = variables.iter().filter(|index| {
            subscripts.contains(index.name.as_str())
                && !share_table(index, key)
                && index.levels.iter().all(|level| known.contains(level))
        });
        indices.find_map(|index| {
            let listed = key.data.iter().map(|&code| key.levels.get((code as usize).wrapping_sub(1)));
            let (row, level) = (listed.zip(&index.levels).enumerate())
                .find_map(|(row, (listed, level))| (listed != Some(level)).then_some((row, level)))?;
            let (key_name, index, number) = (&key.name, &index.name, row + 1);
            let message = format!(
                "the rows of `{key_name}` are not in the order of the labels of `{index}`: group {number} is \"{level}\", but {key_name}[{number}] is not"
            );
            let help = format!(
                "put that table's rows in the order of the labels (text sorts as site1, site10, site2), or number the groups; if its rows are not those groups, take out `{key_name}`"
            );
            Some(Diagnostic::new(message).with_notes(key.provenance(row)).with_help(help))
        })
    })
}

/// `unread` holds the size of each supplied variable that the text never names.
pub fn audit(
    model: &mut Model,
    unread: &BTreeMap<String, usize>,
    usage: &Usage,
) -> Result<(), Vec<Diagnostic>> {
    let (nodes, variables) = (&model.nodes, &model.scope.variables);
    let mut faults = Vec::from_iter(misordered_groups(variables, unread, usage));
    let without_data: Vec<_> =
        variables.iter().filter(|variable| variable.data.is_empty()).collect();
    for (name, &size) in unread {
        let is_lookalike = |variable: &&Variable| {
            let found = usage.names.get(variable.name.as_str());
            // A response is read by nothing, so a like name is enough; a parameter must match in size too.
            let could_be = found.is_some_and(|found| !found.is_read || variable.len() == size);
            could_be && is_near(name, &variable.name)
        };
        for variable in without_data.iter().copied().filter(is_lookalike) {
            if let Some(node) =
                nodes.list().iter().find(|node| model.variable_name(node) == variable.name)
            {
                let message = format!(
                    "`{}` is not observed, and the data's `{name}` is never read",
                    variable.name
                );
                let help =
                    "if they are the same, give them one name; if not, take it out of the data";
                faults.push(Diagnostic::at(model.span(node), message).with_help(help));
            }
        }
    }
    let named = unread.keys().take(MOST_LISTED).map(|name| format!("`{name}`"));
    let mut listed = named.collect::<Vec<_>>().join(", ");
    if unread.len() > MOST_LISTED {
        listed += &format!(" and {} more", unread.len() - MOST_LISTED);
    }
    let is_data = |node: &crate::Node| {
        node.law == Law::Potential || nodes.values(node).iter().any(|x| x.known().is_some())
    };
    if faults.is_empty()
        && !unread.is_empty()
        && !nodes.list().is_empty()
        && !nodes.list().iter().any(is_data)
    {
        let fault = Diagnostic::new(format!(
            "nothing is observed, and the model never reads {listed} from the data"
        ));
        faults.push(fault.with_help("give the response the same name in the model and the data, or join columns with --set 'y=cbind(y1, y2)'; to simulate, leave these out"));
    }
    if !faults.is_empty() {
        return Err(faults);
    }
    if !unread.is_empty() {
        model
            .warnings
            .push(Diagnostic::new(format!("the model does not use {listed} from the data")));
    }
    for variable in variables
        .iter()
        .filter(|variable| !variable.definers.is_empty() && variable.shape.len() == 1)
    {
        let skipped: Vec<usize> = (0..variable.data.len())
            .filter(|&at| variable.datum(at).is_some() && !variable.used[at])
            .collect();
        if let Some(&first) = skipped.first() {
            let (count, total, name) = (skipped.len(), variable.data.len(), &variable.name);
            let message = format!(
                "the loops never reach {count} of the {total} values of `{name}`, from {} on",
                variable.element_name(first)
            );
            model.warnings.push(Diagnostic::new(message).with_notes(variable.provenance(first)));
        }
    }
    Ok(())
}
