//! Mutated formats and inputs never cause a panic. `XIAOHA_FUZZ_RUNS` sets the number of runs.

use inputs::CompiledFormat;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::random_formats::{generate_any_format, generate_element_format, get_run_count};
use crate::{assert_round_trip, limit_values};

const FUZZ_TOKENS: &str = "( ) [ ] { } | , ; \n \" # \\ _ ^ - * / % .. < <= = != > or and in as all repeat either \
    n m t 0 1 -1 2 0.5 1e18 9223372036854775807 -2^63 1e400 2^n n*m n/m ≤ （ ² é \\frac \\, [a-z] {1,2} \"\" \
    sum(n) index(n) prime( abs( min( count( distinct( tree( decimals(n)<=9 \
    matches balanced( connected( \"()\" \"(a|b)*\" {9999} ? + \
    i j [i] [1] [n] [i+1] [i][j] _i _{i-1} _{ij} count(distinct distinct";

/// Returns `text` with one or two tokens deleted, extended, swapped or replaced.
fn mutate_text(text: &str, rng: &mut ChaCha8Rng) -> String {
    let characters: Vec<char> = text.chars().collect();
    let tokens = characters.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric());
    let mut tokens: Vec<String> = tokens.map(String::from_iter).collect();
    let fuzz_tokens: Vec<&str> = FUZZ_TOKENS.split(' ').collect();
    for _ in 0..rng.random_range(1..3) {
        let [index, other_index] = [0; 2].map(|_| rng.random_range(0..tokens.len()));
        let fuzz_token = fuzz_tokens[rng.random_range(0..fuzz_tokens.len())];
        // Replacing an atom (a name or number) often preserves the syntax, and so tests the stages after parsing.
        let atom_indices: Vec<_> =
            (0..tokens.len()).filter(|&index| tokens[index].starts_with(char::is_alphanumeric)).collect();
        let [atom, other_atom] = [index, other_index]
            .map(|index| atom_indices.get(index % atom_indices.len().max(1)).copied().unwrap_or(index));
        match rng.random_range(0..7) {
            0 => tokens[index].clear(),
            1 => tokens[index] += fuzz_token,
            2 => tokens.swap(index, other_index),
            3 | 4 => tokens[atom] = fuzz_token.into(),
            _ => tokens[atom] = tokens[other_atom].clone(),
        }
    }
    tokens.concat()
}

#[test]
fn mutated_format_is_rejected_or_generates_valid_inputs() {
    let (mut checked_count, mut element_format_count) = (0, 0);
    for seed in 0..get_run_count(600) {
        let original_text = generate_any_format(seed);
        let text = mutate_text(&original_text, &mut ChaCha8Rng::seed_from_u64(seed));
        let result = std::panic::catch_unwind(|| match CompiledFormat::parse(&text) {
            Err(error) => {
                assert!(error.get_help().is_some(), "{error}");
                0
            }
            Ok(format) => {
                let (generator, max_size) = (format.build_search(seed, &[], &[]), limit_values(200));
                let mut inputs = [98, 99].map(|round| generator.generate_input(round, max_size)).to_vec();
                inputs.push(generator.generate_max_input(seed % 30, max_size));
                inputs.iter().flatten().for_each(|input| assert_round_trip(&format, input));
                inputs.iter().flatten().count() as u64
            }
        });
        let input_count = result.unwrap_or_else(|_| panic!("{text}"));
        checked_count += input_count;
        element_format_count += u64::from(input_count > 0 && original_text == generate_element_format(seed));
    }
    assert!(element_format_count * 100 >= get_run_count(600), "only {element_format_count} formats on elements parsed");
    assert!(checked_count * 7 >= get_run_count(600), "only {checked_count} generated inputs were checked");
}

#[test]
fn mutated_input_is_valid_or_error_line_is_in_range() {
    let (mut valid_count, mut invalid_count) = (0, 0);
    for seed in 0..get_run_count(60) {
        let Ok(format) = CompiledFormat::parse(&generate_any_format(seed)) else { continue };
        let Some(input) = format.generate_max_input(seed) else { continue };
        let (valid_text, mut rng) = (crate::write_to_string(&format, &input), ChaCha8Rng::seed_from_u64(seed));
        for _ in 0..30 {
            let text = mutate_text(&valid_text, &mut rng);
            match format.read(text.as_bytes()) {
                Ok(input) => {
                    assert_round_trip(&format, &input);
                    valid_count += 1;
                }
                Err(error) => {
                    assert!(error.line <= text.lines().count() + 1, "{error}");
                    invalid_count += 1;
                }
            }
        }
    }
    assert!(valid_count >= get_run_count(60), "only {valid_count} valid inputs were checked");
    assert!(invalid_count >= 15 * get_run_count(60), "only {invalid_count} invalid inputs were checked");
}
