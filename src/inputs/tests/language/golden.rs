//! Hashes of suites, shrink steps, descriptions and exported validators, which must not change within a release.

use std::fmt::Debug;

use crate::generation::TIGHT_FORMATS;
use crate::random_formats::generate_format;
use crate::{limit_values, parse_format};

/// FNV-1a, which is the same on every platform.
fn compute_hash(value: impl Debug) -> u32 {
    format!("{value:?}").bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

fn hash_results(text: &str) -> String {
    let format = parse_format(text);
    let suite = format.build_suite(7, &[], &[]);
    let cases = (0..suite.len()).step_by(3).filter_map(|index| suite.generate_case(index, 0));
    let suite_hash = compute_hash(Vec::from_iter(cases.map(|case| (case.bytes, case.purpose))));

    let input = format.build_search(7, &[], &[]).generate_max_input(0, limit_values(12)).unwrap();
    let (properties, size) = (format.describe_input(&input, b"7"), format.describe_size(&input));
    let properties =
        Vec::from_iter(properties.into_iter().map(|property| (property.description, property.is_satisfied)));
    let description = (properties, size, format.annotate_input(&input), format.render_svg(&input));
    // Every eighth candidate is accepted, so that the later passes run too.
    let steps = std::iter::successors(Some(format.build_shrinker(input)), |shrinker| shrinker.clone().nth(7));
    let shrink_hash = compute_hash(Vec::from_iter(steps.take(20).map(|shrinker| format.write(shrinker.input()))));

    let (description_hash, validator_hash) =
        (compute_hash(description), compute_hash(format.export_checktestdata().program));
    format!(
        "suite {suite_hash:08x}  shrink {shrink_hash:08x}  describe {description_hash:08x}  checktestdata {validator_hash:08x}\n"
    )
}

#[test]
fn results_match_recorded_hashes() {
    let formats = TIGHT_FORMATS.into_iter().map(|(text, _)| text.to_owned()).chain((0..20).map(generate_format));
    insta::assert_snapshot!(String::from_iter(formats.map(|text| hash_results(&text))));
}
