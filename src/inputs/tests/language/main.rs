//! Tests the input format language through the crate's public API.

mod arithmetic;
mod elements;
mod errors;
mod families;
mod fuzz;
mod generation;
mod golden;
mod manual;
mod notation;
mod patterns;
mod random_formats;
mod reading;
mod search;
mod shrinking;
mod sizes;

use inputs::{CompiledFormat, Input, Size};

#[track_caller]
fn parse_format(text: &str) -> CompiledFormat {
    CompiledFormat::parse(text).unwrap_or_else(|error| panic!("{error}"))
}

fn write_to_string(format: &CompiledFormat, input: &Input) -> String {
    String::from_utf8(format.write(input)).unwrap()
}

fn limit_values(values: u64) -> Size {
    Size { value_count: values, ..Size::UNLIMITED }
}

/// Asserts that `input` is valid and is unchanged by writing and reading it.
#[track_caller]
fn assert_round_trip(format: &CompiledFormat, input: &Input) {
    let text = write_to_string(format, input);
    let excerpt: String = text.chars().take(300).collect();
    let parsed_input =
        format.read(text.as_bytes()).unwrap_or_else(|error| panic!("{}\n{error}\n{excerpt}", format.text()));
    for var in 0..input.var_count() {
        assert_eq!(parsed_input.numbers(var), input.numbers(var), "{}\n{excerpt}", format.text());
        assert_eq!(parsed_input.texts(var), input.texts(var), "{}\n{excerpt}", format.text());
    }
    assert_eq!(write_to_string(format, &parsed_input), text);
}

/// Parses the integers on each line of `text`, independently of the crate under test.
fn parse_lines(text: &str) -> Vec<Vec<i64>> {
    text.lines().map(|line| line.split_whitespace().map(|token| token.parse().unwrap()).collect()).collect()
}
