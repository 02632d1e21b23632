//! Properties of the expected output.

use common::InputProperty;

use super::collector::{Priority, PropertyCollector};

impl PropertyCollector<'_> {
    pub fn collect_answer_properties(&mut self, answer: &[u8]) {
        let answer = String::from_utf8_lossy(answer);
        // `inf` and `nan` parse as `f64`, but do not count as numbers.
        let parse_number = |token: &str| token.parse().ok().filter(|_| token.ends_with(char::is_numeric));
        let numbers: Vec<Option<f64>> = answer.split_whitespace().map(parse_number).collect();
        let has_number = |predicate: fn(f64) -> bool| numbers.iter().flatten().any(|&number| predicate(number));
        let has_token = |expected| answer.split_whitespace().any(|token| token.eq_ignore_ascii_case(expected));
        let mut add_property = |priority, is_integer_limit, predicate_text, is_satisfied| {
            let description = format!("where the answer is {predicate_text}");
            let property = InputProperty { description, is_satisfied, needs_answer: true, is_integer_limit };
            self.properties.push((priority, property));
        };
        for (is_integer_limit, predicate_text, is_satisfied) in [
            (true, "over 2^31 - 1", has_number(|number| number >= 2_f64.powi(31))),
            (true, "under -2^31", has_number(|number| number < -(2_f64.powi(31)))),
            (true, "too long for 32 bits", has_number(|number| number.abs() >= 2_f64.powi(31))),
            (true, "over 2^32 - 1", has_number(|number| number >= 2_f64.powi(32))),
            (false, "over 2^53", has_number(|number| number > 2_f64.powi(53))),
            (true, "over 2^63 - 1", has_number(|number| number >= 2_f64.powi(63))),
        ] {
            add_property(Priority::Overflow, is_integer_limit, predicate_text, is_satisfied);
        }
        for (priority, predicate_text, is_satisfied) in [
            (Priority::Detail, "0", numbers.iter().all(|&number| number == Some(0.0))),
            (Priority::Detail, "-1", has_number(|number| number == -1.0)),
            (Priority::Detail, "negative", has_number(|number| number < 0.0)),
            (Priority::Detail, "not a whole number", has_number(|number| number.fract() != 0.0)),
            (Priority::Detail, "yes", has_token("yes")),
            (Priority::Detail, "no", has_token("no")),
            (Priority::Detail, "a word", numbers.contains(&None)),
            (Priority::Size, "over 10^6", has_number(|number| number > 1e6)),
            (Priority::Size, "over 10^9", has_number(|number| number > 1e9)),
        ] {
            add_property(priority, false, predicate_text, is_satisfied);
        }
    }
}
