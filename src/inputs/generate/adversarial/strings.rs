//! The families for strings and grids.

use super::arrays::MIN_DEPTH;
use super::template::{Template, compute_max_length};
use crate::analysis::VariableRoles;
use crate::generate::plan::SizeMode;
use crate::generate::random::SeededRng;
use crate::model::{Expr, Format, Input, ROOT, Rule, VarId};

/// The Thue-Morse string of this length and its complement have the same hash modulo 2^64, for every odd base.
const BLOCK_LENGTH: i64 = 1024;
/// The number of strings in a list: two colliding pairs.
const STRING_COUNT: usize = 4;
/// A class with more characters is an alphabet, not a set of cell types.
const MAX_CELL_TYPES: usize = 8;

/// Returns each string variable that can hold a block, with two of its characters.
pub(super) fn find_long_strings(format: &Format) -> Vec<(VarId, [char; 2])> {
    let long_vars = format.vars.iter().enumerate().filter(|(_, var)| var.range.1 >= BLOCK_LENGTH);
    let strings = long_vars.filter_map(|(id, var)| {
        let mut characters = var.as_class()?.iter().copied().filter(|character| !character.is_whitespace());
        Some((id, [characters.next()?, characters.next()?]))
    });
    strings.collect()
}

/// The input is as short as possible, so that a slow oracle can answer it.
pub(super) fn generate_thue_morse(template: &Template, rng: &mut SeededRng) -> Option<Input> {
    let (format, roles, strings) = (template.format, template.roles, find_long_strings(template.format));
    let iter_length_vars =
        |var: VarId| (0..=var).filter(move |&id| id == var || roles.vars[id].sized_texts.contains(&var));
    // Each attempt is the length of the lists, and the number of blocks in the first variable and in the others.
    [(STRING_COUNT as i64, 2, 2), (2, 2, 1), (2, 1, 1)].into_iter().find_map(
        |(row_count, first_blocks, other_blocks)| {
            let mut template = template.clone();
            for (index, &(var, _)) in strings.iter().enumerate() {
                let length = BLOCK_LENGTH * if index == 0 { first_blocks } else { other_blocks };
                template.select_single_test(format.vars[var].table);
                template.narrow_length(format.skip_blocks(format.vars[var].table), row_count, row_count);
                iter_length_vars(var).for_each(|var| template.narrow_range(var, length, length));
            }
            let mut input = template.generate_input(SizeMode::UpTo(STRING_COUNT as u64), rng)?;
            let is_valid = template.try_update(&mut input, |input| {
                for (index, &(var, characters)) in strings.iter().enumerate() {
                    for row in 0..input.texts(var).len().min(STRING_COUNT) {
                        let length = input.numbers(var)[row];
                        // The second pair has a long common suffix, so it also collides for an even base.
                        let prefix_length = if row < 2 { length - length % BLOCK_LENGTH } else { BLOCK_LENGTH };
                        let get_char = |position: i64| {
                            let parity = (position.count_ones() as usize + index + row) % 2;
                            characters[if position < prefix_length { parity } else { row / 2 }]
                        };
                        input.set_text(var, row, (0..length).map(get_char).collect());
                    }
                }
                Some(())
            });
            let positions: Vec<_> =
                iter_length_vars(strings[0].0).flat_map(|var| roles.vars[var].labels.clone()).collect();
            align_queries(&template, &positions, &mut input);
            is_valid.then_some(input)
        },
    )
}

/// Makes the `positions` in each table select the two colliding blocks of a string.
fn align_queries(template: &Template, positions: &[VarId], input: &mut Input) {
    for table in &template.format.tables {
        let vars: Vec<_> = table.vars.iter().copied().filter(|var| positions.contains(var)).collect();
        let Some(first) = vars.first().map(|&var| template.format.vars[var].range.0.clamp(0, 1)) else { continue };
        let (second, last) = (first + BLOCK_LENGTH, first + 2 * BLOCK_LENGTH - 1);
        let queries: &[&[i64]] = match vars.len() {
            1 => &[&[BLOCK_LENGTH]],
            2 => &[&[first, last], &[first, second]],
            3 => &[&[first, second, BLOCK_LENGTH], &[BLOCK_LENGTH, first, second]],
            _ => &[&[first, second - 1, second, last]],
        };
        for (row, query) in queries.iter().enumerate() {
            template.try_update(input, |input| {
                vars.iter()
                    .zip(*query)
                    .try_for_each(|(&var, &value)| input.numbers_mut(var).get_mut(row).map(|cell| *cell = value))
            });
        }
    }
}

/// Returns the rows of a large grid, the character at `index` among those that no constraint counts, and the rest.
pub(super) fn find_grid(format: &Format, roles: &VariableRoles, index: usize) -> Option<(VarId, char, Vec<char>)> {
    format.vars.iter().enumerate().find_map(|(id, var)| {
        let class = var.as_class().filter(|class| class.len() <= MAX_CELL_TYPES)?;
        let is_grid = var.table != ROOT
            && !roles.vars[id].is_scalar
            && !roles.vars[id].has_free_length
            && compute_max_length(format, var.table).saturating_mul(var.range.1) >= MIN_DEPTH;
        let terms = format.totals.iter().flat_map(|total| &total.parts).flat_map(|part| &part.terms);
        let exprs: Vec<_> = terms.chain(format.rules.iter().filter_map(Rule::as_condition)).collect();
        let is_counted =
            |character: &char| exprs.iter().any(|expr| expr.contains_leaf(&Expr::CharCount(id, *character)));
        let (counted_chars, free_chars): (Vec<_>, Vec<_>) = class.iter().copied().partition(is_counted);
        is_grid.then_some((id, *free_chars.get(index)?, counted_chars))
    })
}

pub(super) fn generate_open_grid(mut template: Template, index: usize, rng: &mut SeededRng) -> Option<Input> {
    let (var, fill_char, counted_chars) = find_grid(template.format, template.roles, index)?;
    template.select_single_test(template.format.vars[var].table);
    let mut input = template.generate_input(SizeMode::Max, rng)?;
    let is_valid = template.try_update(&mut input, |input| {
        for row in 0..input.texts(var).len() {
            let cells = input.texts(var)[row].chars();
            input.set_text(
                var,
                row,
                cells.map(|cell| if counted_chars.contains(&cell) { cell } else { fill_char }).collect(),
            );
        }
        Some(())
    });
    is_valid.then_some(input)
}
