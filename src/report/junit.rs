//! The report as JUnit XML, with one suite per solution. Jenkins shows a failure's `message`, and GitLab its text.

use std::collections::HashSet;
use std::io::{Result, Write};
use std::time::Duration;

use common::verdict::Verdict;
use harness::judging::CaseResult;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};

use crate::gradebook::{self, Entry};
use crate::messages;
use crate::model::{Report, Solution};

struct TestCase<'a> {
    name: &'a str,
    wall_time: Option<Duration>,
    /// `None` if the test passed.
    failure: Option<TestFailure>,
}

struct TestFailure {
    /// Whether the submission was not judged, which is an `<error>` rather than a `<failure>`.
    is_error: bool,
    verdict: Option<Verdict>,
    message: String,
    details: String,
}

impl<'a> TestCase<'a> {
    /// `describe_failure` returns the message and the details, and is called only for a failing `verdict`.
    fn from_verdict(name: &'a str, verdict: Verdict, describe_failure: impl FnOnce() -> (String, String)) -> Self {
        let failure = (verdict != Verdict::Accepted).then(describe_failure).map(|(message, details)| TestFailure {
            is_error: false,
            verdict: Some(verdict),
            message: format!("{verdict}: {message}"),
            details: format!("{verdict}\n{details}"),
        });
        Self { name, wall_time: None, failure }
    }

    fn from_message(name: &'a str, is_error: bool, message: Option<String>) -> Self {
        let failure = message.map(|message| TestFailure { is_error, verdict: None, details: message.clone(), message });
        Self { name, wall_time: None, failure }
    }
}

pub fn write_junit(report: &Report, writer: &mut impl Write) -> Result<()> {
    // GitLab drops a test whose class name and name repeat those of an earlier test.
    let (mut class_names, mut used_case_names) = (HashSet::new(), HashSet::new());
    let case_names: Vec<_> =
        report.case_names.iter().map(|name| deduplicate_name(name.clone(), &mut used_case_names)).collect();
    let suites: Vec<_> =
        gradebook::list_entries(report).map(|entry| (entry, build_tests(report, entry, &case_names))).collect();

    let xml = &mut Writer::new_with_indent(writer, b' ', 4);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let [test_count, failure_count, error_count] = count_tests(suites.iter().flat_map(|(_, tests)| tests));
    let attributes = [
        ("name", "xiaoha"),
        ("tests", &test_count),
        ("skipped", "0"),
        ("failures", &failure_count),
        ("errors", &error_count),
    ];
    write_element(xml, create_tag("testsuites", attributes), |xml| {
        suites.iter().try_for_each(|(entry, tests)| {
            // Jenkins treats the text after the last dot as the class name.
            let class_name = deduplicate_name(entry.name.replace('.', "_"), &mut class_names);
            write_suite(xml, report, *entry, &class_name, tests)
        })
    })?;
    xml.write_indent()
}

fn write_suite(
    xml: &mut Writer<impl Write>,
    report: &Report,
    entry: Entry,
    class_name: &str,
    tests: &[TestCase],
) -> Result<()> {
    let [test_count, failure_count, error_count] = count_tests(tests.iter());
    let attributes = [
        ("name", entry.name),
        ("tests", &test_count),
        ("skipped", "0"),
        ("errors", &error_count),
        ("failures", &failure_count),
    ];
    let scores = entry.solution.map(|solution| list_scores(report, solution)).unwrap_or_default();
    write_element(xml, create_tag("testsuite", attributes), |xml| {
        if !scores.is_empty() {
            let tags = scores.iter().map(|(name, score)| create_tag("property", [("name", &**name), ("value", score)]));
            write_element(xml, BytesStart::new("properties"), |xml| {
                tags.map(Event::Empty).try_for_each(|event| xml.write_event(event))
            })?;
        }
        tests.iter().try_for_each(|test| write_test(xml, class_name, test))
    })
}

fn write_test(xml: &mut Writer<impl Write>, class_name: &str, test: &TestCase) -> Result<()> {
    let mut test_tag = create_tag("testcase", [("name", test.name), ("classname", class_name)]);
    if let Some(time) = test.wall_time {
        test_tag.push_attribute(("time", &*format!("{:.3}", time.as_secs_f64())));
    }
    let Some(failure) = &test.failure else { return xml.write_event(Event::Empty(test_tag)) };
    let mut failure_tag =
        create_tag(if failure.is_error { "error" } else { "failure" }, [("message", &*failure.message)]);
    failure_tag.extend_attributes(failure.verdict.map(|verdict| ("type", verdict.code())));
    let details = strip_control_chars(&failure.details);
    write_element(xml, test_tag, |xml| {
        write_element(xml, failure_tag, |xml| xml.write_event(Event::Text(BytesText::new(&details))))
    })
}

fn write_element<W: Write>(
    xml: &mut Writer<W>,
    tag: BytesStart,
    write_content: impl FnOnce(&mut Writer<W>) -> Result<()>,
) -> Result<()> {
    xml.write_event(Event::Start(tag.borrow()))?;
    write_content(xml)?;
    xml.write_event(Event::End(tag.to_end()))
}

fn create_tag<'a>(name: &'static str, attributes: impl IntoIterator<Item = (&'a str, &'a str)>) -> BytesStart<'static> {
    let mut tag = BytesStart::new(name);
    attributes.into_iter().for_each(|(key, value)| tag.push_attribute((key, &*strip_control_chars(value))));
    tag
}

/// Removes ANSI escape sequences, and ASCII control characters except newline: XML 1.0 forbids most even if escaped.
fn strip_control_chars(text: &str) -> String {
    let chars = anstream::adapter::strip_str(text).flat_map(str::chars);
    chars.filter(|&character| character == '\n' || !character.is_ascii_control()).collect()
}

/// The counts of all tests, of failures and of errors.
fn count_tests<'a>(tests: impl Iterator<Item = &'a TestCase<'a>> + Clone) -> [String; 3] {
    let failures = tests.clone().flat_map(|test| &test.failure);
    let error_count = failures.clone().filter(|failure| failure.is_error).count();
    [tests.count(), failures.count() - error_count, error_count].map(|count| count.to_string())
}

fn deduplicate_name(name: String, used_names: &mut HashSet<String>) -> String {
    let numbered_names = (2..).map(|number| format!("{name} ({number})"));
    [name.clone()].into_iter().chain(numbered_names).find(|name| used_names.insert(name.clone())).unwrap_or(name)
}

fn list_scores(report: &Report, solution: &Solution) -> Vec<(String, String)> {
    let result = &solution.result;
    let subtasks = report.subtasks.iter().zip(&result.subtasks);
    let subtasks = subtasks.map(|(subtask, result)| (format!("subtask {}", subtask.name), result.score));
    let scores = result.score.map(|score| ("score".into(), score)).into_iter().chain(subtasks);
    scores.map(|(name, score)| (name, score.to_string())).collect()
}

fn build_tests<'a>(report: &Report, entry: Entry, case_names: &'a [String]) -> Vec<TestCase<'a>> {
    let solution = match entry.solution {
        Ok(solution) => solution,
        Err(file) => return vec![TestCase::from_message("build", true, Some(format!("not judged: {}", file.reason)))],
    };
    let result = &solution.result;
    if let Some(verification) = report.verifications.get(entry.index) {
        // A package's submission passes if its verdict matches the declared verdict, even if that is not `Accepted`.
        let mismatch = verification.as_ref().err().map(|mismatch| format!("{} {mismatch}", entry.name));
        return vec![TestCase::from_message("as declared", false, mismatch)];
    }
    let build_summary = || messages::summarize_solution(report, solution);
    if let Some(build_failure) = &result.build_failure {
        let describe_failure = || (build_summary(), build_failure.message.to_string());
        return vec![TestCase::from_verdict("build", result.verdict, describe_failure)];
    }
    if result.results.is_empty() {
        let details = solution.findings.counterexamples.iter().map(|counterexample| {
            let message = messages::describe_counterexample(report, counterexample, Some(&solution.command));
            format!("Input:\n{}\n\n{message}", counterexample.preview.input)
        });
        let describe_failure = || (build_summary(), details.collect::<Vec<_>>().join("\n\n"));
        return vec![TestCase::from_verdict("stress", result.verdict, describe_failure)];
    }
    let tests = result.results.iter().map(|&CaseResult { case_index, verdict, usage, .. }| {
        let test = TestCase::from_verdict(&case_names[case_index], verdict, || {
            let summary = result.failures.get(&case_index).map(messages::summarize_failure);
            let purpose = report.purposes.get(&case_index).map(|purpose| format!("Case: {purpose}\n"));
            let details =
                purpose.unwrap_or_default() + &messages::describe_case(report, solution, case_index).to_string();
            (summary.unwrap_or("details omitted because too many cases failed".into()), details)
        });
        TestCase { wall_time: Some(usage.wall_time), ..test }
    });
    tests.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped_and_control_chars_are_removed() {
        let test = TestCase::from_message("a\"b", true, Some("\x1b[31m<&\0>".into()));
        let mut xml = Writer::new(Vec::new());
        write_test(&mut xml, "c", &test).unwrap();
        let expected = r#"<testcase name="a&quot;b" classname="c"><error message="&lt;&amp;&gt;">&lt;&amp;&gt;</error></testcase>"#;
        assert_eq!(String::from_utf8(xml.into_inner()).unwrap(), expected);
    }
}
