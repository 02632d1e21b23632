//! Every shrink candidate is valid and smaller, for random formats and random failures.

use std::collections::HashSet;

use inputs::{CompiledFormat, Input, Size};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::assert_round_trip;
use crate::random_formats::{generate_any_format, get_run_count};

fn count_values_and_chars(input: &Input) -> usize {
    let measure_var = |var| input.numbers(var).len() + input.texts(var).concat().chars().count();
    (0..input.var_count()).map(measure_var).sum()
}

fn list_property_names(format: &CompiledFormat, input: &Input) -> Vec<String> {
    format.describe_input(input, b"").into_iter().map(|property| property.description).collect()
}

#[test]
fn shrink_candidates_are_valid_and_smaller() {
    let mut step_count = 0;
    for seed in 0..get_run_count(40) {
        let Ok(format) = &CompiledFormat::parse(&generate_any_format(seed)) else { continue };
        let generator = format.build_search(seed, &[], &[]);
        let Some(initial_input) = generator.generate_max_input(seed % 8, Size::UNLIMITED) else { continue };
        let (mut rng, properties) = (ChaCha8Rng::seed_from_u64(seed), list_property_names(format, &initial_input));
        // A low failure rate keeps the input large, so that the later shrink passes run.
        let failure_period = [1, 5, 40, 300][seed as usize % 4];
        let (mut ancestors, mut shrinker) = (HashSet::new(), format.build_shrinker(initial_input));
        loop {
            let input = shrinker.input();
            assert_eq!(list_property_names(format, input), properties, "{}", format.text());
            assert!(format.render_svg(input).is_none_or(|svg| !svg.contains("NaN")), "{}", format.text());
            ancestors.insert(format.write(input));
            let size = count_values_and_chars(input);
            let candidate = shrinker.by_ref().take(300).find(|candidate| {
                let input = candidate.input();
                assert_round_trip(format, input);
                assert!(count_values_and_chars(input) <= size, "{}", format.text());
                assert!(!ancestors.contains(&format.write(input)), "{}", format.text());
                rng.random_ratio(1, failure_period)
            });
            let Some(candidate) = candidate else { break };
            (shrinker, step_count) = (candidate, step_count + 1);
        }
    }
    assert!(step_count > get_run_count(40), "{step_count}");
}
