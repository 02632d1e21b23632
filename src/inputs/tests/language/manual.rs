//! Tests the examples in `docs/input-format.md`.

use inputs::CompiledFormat;

use crate::{assert_round_trip, limit_values, parse_format};

const MANUAL: &str = include_str!("../../../../docs/input-format.md");

/// Returns the contents of the manual's code blocks that are tagged with `language`.
fn find_code_blocks(language: &str) -> Vec<&'static str> {
    let blocks = MANUAL.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn documented_formats_generate_valid_inputs() {
    assert!(find_code_blocks("format").len() >= 15);
    for format in find_code_blocks("format").into_iter().map(parse_format) {
        let (generator, max_size) = (format.build_search(1, &[], &[]), limit_values(300));
        let inputs = [0, 101].map(|round| generator.generate_input(round, max_size));
        for input in inputs.into_iter().chain([generator.generate_max_input(0, max_size)]) {
            assert_round_trip(&format, &input.unwrap_or_else(|| panic!("{}", format.text())));
        }
    }
}

#[test]
fn documented_example_and_errors_match_output() {
    let format = parse_format(find_code_blocks("format")[0]);
    assert!(format.read(find_code_blocks("input")[0].as_bytes()).is_ok());
    assert!(MANUAL.contains(&format.read(b"3 1\n5 -2 7\n3 2\n").unwrap_err().to_string()));
    let error = CompiledFormat::parse("n; a[n]; 1 <= n <= 100; a >= 1").unwrap_err();
    assert!(MANUAL.contains(&error.to_string()), "{error}");
}
