//! Checks that a distribution's parameters have the shapes it needs.

use gibbous_math::Family;

use super::Tensor;

/// The shape of a distribution's value, if its parameters have shapes that fit. `spell` names an argument.
pub fn check_parameters(
    family: Family,
    arguments: &[Tensor],
    mut spell: impl FnMut(usize) -> String,
) -> Result<Vec<usize>, String> {
    let mut describe = |position: usize| {
        format!(
            "the {} {} is {}",
            family.parameters()[position].name,
            spell(position),
            arguments[position].describe()
        )
    };
    for (position, (argument, parameter)) in arguments.iter().zip(family.parameters()).enumerate() {
        let needed = match parameter.rank {
            0 if argument.len() != 1 => "a single number",
            1 if argument.len() == 0 || !argument.has_shape(&[argument.len()]) => "a vector",
            2 if argument.len() == 0 || argument.side().is_none() => "a square matrix",
            _ => continue,
        };
        return Err(format!("{}, but `{}` needs {needed}", describe(position), family.name()));
    }
    family
        .value_shape(&arguments.iter().map(Tensor::len).collect::<smallvec::SmallVec<[usize; 4]>>())
        .ok_or_else(|| {
            let arrays =
                (0..arguments.len()).filter(|&position| family.parameters()[position].rank > 0);
            format!(
                "the parameters of `{}` do not fit: {}",
                family.name(),
                arrays.map(describe).collect::<Vec<_>>().join(" and ")
            )
        })
}
