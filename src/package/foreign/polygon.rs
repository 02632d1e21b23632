//! Polygon's `problem.xml`.

use harness::problem::groups::{CaseScoring, ScoreMode};
use harness::problem::{AnswerSource, Channel, Checker, Group, JuryProgramSpec, Protocol};
use roxmltree::{Document, Node};

use super::builder::{ProblemBuilder, ScoredGroup};
use crate::foreign_error::{ConfigError, Result};

pub fn read_config(text: &str, builder: &mut ProblemBuilder) -> Result<()> {
    let document = Document::parse(text)?;
    let root = document.root_element();
    let judging = get_element(root, "judging")?;
    if let Some(run_count) = judging.attribute("run-count").filter(|count| *count != "1") {
        return Err(ConfigError::UnsupportedValue("run-count", run_count.into()));
    }
    let mut resource_assets = find_elements(root, "files/resources/file/assets/asset").into_iter();
    if resource_assets.any(|asset| asset.attribute("name") == Some("solution")) {
        return Err(ConfigError::UnsupportedValue("files/resources/file/assets", "solution".into()));
    }
    let title = find_preferred(find_elements(root, "names/name"), "language", "english");
    builder.problem.title = title.and_then(|name| name.attribute("value")).map(Into::into);
    let mut statements = find_elements(root, "statements/statement");
    statements.retain(|statement| statement.attribute("type") == Some("application/pdf"));
    let statement_name = find_preferred(statements, "language", "english").and_then(|node| node.attribute("path"));
    builder.problem.statement = statement_name.and_then(|name| builder.resolve_file(name).ok());

    let get_file_name = |key, stream| judging.attribute(key).filter(|name| !["", stream].contains(name));
    let names = [get_file_name("input-file", "stdin"), get_file_name("output-file", "stdout")];
    builder.set_named_files("input-file` or `output-file", names.map(|name| name.map(Into::into)))?;
    read_programs(root, builder)?;

    let testsets = find_elements(judging, "testset");
    if testsets.len() > 1 {
        builder.notes.push("only the main testset of problem.xml is judged".into());
    }
    let testset = find_preferred(testsets, "name", "tests").ok_or(ConfigError::MissingKey("testset"))?;
    builder.set_time_limit("time-limit", &[read_number(testset, "time-limit")?])?;
    builder.set_memory_limit("memory-limit", &[read_number(testset, "memory-limit")?])?;
    read_tests(testset, judging.attribute("treat-points-from-checker-as-percent") == Some("true"), builder)
}

fn read_programs(root: Node, builder: &mut ProblemBuilder) -> Result<()> {
    let create_program = |builder: &ProblemBuilder, asset: Node| {
        // A package may have only the `copy` of a checker's source.
        let sources = [find_elements(asset, "source"), find_elements(asset, "copy")].concat();
        let names: Vec<&str> = sources.iter().filter_map(|source| source.attribute("path")).collect();
        let name = names.iter().find(|name| builder.resolve_file(name).is_ok()).or(names.first());
        builder.create_program(name.ok_or(ConfigError::MissingKey("source"))?, Protocol::Testlib)
    };
    for checker in find_elements(root, "assets/checker") {
        if let Some(kind) = checker.attribute("type").filter(|kind| *kind != "testlib") {
            return Err(ConfigError::UnsupportedValue("checker/type", kind.into()));
        }
        builder.problem.checker = Checker::Program(create_program(builder, checker)?);
    }
    for interactor in find_elements(root, "assets/interactor") {
        if find_elements(interactor, "runs/run").len() > 1 {
            return Err(ConfigError::UnsupportedKey("interactor/runs"));
        }
        builder.problem.channel = Channel::Interactor(create_program(builder, interactor)?);
    }
    for validator in find_elements(root, "assets/validators/validator") {
        builder.problem.validators.push(create_program(builder, validator)?);
    }
    let mut solutions = find_elements(root, "assets/solutions/solution").into_iter();
    let main_solution = solutions.find(|solution| solution.attribute("tag") == Some("main"));
    builder.model_solution = main_solution.and_then(|solution| Some(create_program(builder, solution).ok()?.path));
    Ok(())
}

fn read_tests(testset: Node, has_percent_points: bool, builder: &mut ProblemBuilder) -> Result<()> {
    let (tests, test_count) = (find_elements(testset, "tests/test"), read_number(testset, "test-count")?);
    if test_count < 1.0 || !tests.is_empty() && tests.len() as f64 != test_count {
        return Err(ConfigError::InvalidValue("test-count", test_count.to_string()));
    }
    let mut groups = read_groups(testset)?;
    for index in 0..test_count as usize {
        let input_name = expand_pattern(testset, "input-path-pattern", index + 1)?;
        let test = tests.get(index);
        let input_path = builder.resolve_file(&input_name).map_err(|error| {
            let is_generated = test.and_then(|test| test.attribute("method")) == Some("generated");
            if is_generated { ConfigError::MissingGeneratedTest(input_name) } else { error }
        })?;
        let answer_path = builder.resolve_file(&expand_pattern(testset, "answer-path-pattern", index + 1)?);
        if answer_path.is_err() && builder.problem.get_interactor().is_none() {
            let Some(model_solution) = &builder.model_solution else { return answer_path.map(drop) };
            builder.problem.answer_source = AnswerSource::Oracle(JuryProgramSpec::new(model_solution));
        }
        let name = builder.add_case(&input_path, answer_path.ok().as_deref())?;

        let group_name = test.and_then(|test| test.attribute("group"));
        let points = test.map(|test| read_points(*test)).transpose()?.flatten();
        let mut validator_args = vec!["--testset".into(), testset.attribute("name").unwrap_or("tests").into()];
        validator_args.extend(group_name.into_iter().flat_map(|name| ["--group".into(), name.into()]));
        let jury_args = builder.problem.validators.iter().map(|spec| (spec.path.clone(), validator_args.clone()));

        let group_name = group_name.unwrap_or("tests");
        let group_index = groups.iter().position(|(group, _)| group.name == group_name).unwrap_or_else(|| {
            let (name, (bundle_score, cases, dependencies)) = (group_name.into(), Default::default());
            groups.push((ScoredGroup { name, bundle_score, cases, dependencies }, None));
            groups.len() - 1
        });
        let (group, group_points) = &mut groups[group_index];
        group.cases.push((name.clone(), points.unwrap_or(0.0)));
        // A checker's points are absolute, unless the package declares them to be percentages.
        let max_points =
            if has_percent_points { Some(100.0) } else { group.bundle_score.and(*group_points).or(points) };
        let max_points = max_points.filter(|&points| points > 0.0);
        let scoring = max_points.map(|max_points| CaseScoring { max_points, mode: ScoreMode::Unspecified });
        let settings = Group { jury_args: jury_args.collect(), scoring, ..Group::default() };
        builder.problem.groups.insert(name, settings);
    }

    let groups: Vec<ScoredGroup> = groups.into_iter().map(apply_group_points).collect();
    let has_points = |group: &ScoredGroup| group.cases.iter().any(|(_, points)| *points > 0.0);
    if groups.iter().any(has_points) { builder.set_scoring(&groups, "dependency") } else { Ok(()) }
}

/// Returns each declared group, without its cases, and its `points`.
fn read_groups(testset: Node) -> Result<Vec<(ScoredGroup, Option<f64>)>> {
    let read_group = |group: Node| {
        let bundle_score = match group.attribute("points-policy") {
            Some("complete-group") => Some(0.0),
            Some("each-test") | None => None,
            Some(policy) => return Err(ConfigError::UnsupportedValue("points-policy", policy.into())),
        };
        let name = group.attribute("name").ok_or(ConfigError::MissingKey("group/name"))?.into();
        let dependencies = find_elements(group, "dependencies/dependency").into_iter();
        let dependencies = dependencies.map(|node| node.attribute("group").unwrap_or_default().into()).collect();
        Ok((ScoredGroup { name, bundle_score, cases: Vec::new(), dependencies }, read_points(group)?))
    };
    find_elements(testset, "groups/group").into_iter().map(read_group).collect()
}

/// The tests share their group's `points` if they have none. A complete group is worth its tests' total.
fn apply_group_points((mut group, group_points): (ScoredGroup, Option<f64>)) -> ScoredGroup {
    let test_total: f64 = group.cases.iter().map(|(_, points)| points).sum();
    let (total, case_count) = (group_points.unwrap_or(test_total), group.cases.len() as f64);
    if test_total == 0.0 {
        group.cases.iter_mut().for_each(|(_, points)| *points = total / case_count);
    }
    ScoredGroup { bundle_score: group.bundle_score.and(Some(total)), ..group }
}

fn read_points(element: Node) -> Result<Option<f64>> {
    element.attribute("points").map(|text| parse_number("points", text)).transpose()
}

fn read_number(parent: Node, key: &'static str) -> Result<f64> {
    parse_number(key, get_element(parent, key)?.text().unwrap_or_default())
}

fn parse_number(key: &'static str, text: &str) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
    number.ok_or_else(|| ConfigError::InvalidValue(key, text.into()))
}

/// Substitutes `number` into a pattern such as `tests/%02d.a`.
fn expand_pattern(testset: Node, key: &'static str, number: usize) -> Result<String> {
    let pattern = get_element(testset, key)?.text().unwrap_or_default().trim();
    let expand_placeholder = || {
        let (prefix, remainder) = pattern.split_once('%')?;
        let (width, suffix) = remainder.split_once('d')?;
        let width = usize::from(format!("0{width}").parse::<u8>().ok()?);
        Some(format!("{prefix}{number:0width$}{suffix}"))
    };
    expand_placeholder().ok_or_else(|| ConfigError::InvalidValue(key, pattern.into()))
}

/// Returns the descendants of `parent` at a slash-separated `path` of tag names.
fn find_elements<'a, 'input>(parent: Node<'a, 'input>, path: &str) -> Vec<Node<'a, 'input>> {
    path.split('/').fold(vec![parent], |parents, name| {
        parents.iter().flat_map(Node::children).filter(|child| child.has_tag_name(name)).collect()
    })
}

fn get_element<'a, 'input>(parent: Node<'a, 'input>, key: &'static str) -> Result<Node<'a, 'input>> {
    find_elements(parent, key).first().copied().ok_or(ConfigError::MissingKey(key))
}

/// Returns the first element whose attribute `key` is `value`, or else the first element.
fn find_preferred<'a, 'input>(elements: Vec<Node<'a, 'input>>, key: &str, value: &str) -> Option<Node<'a, 'input>> {
    elements.into_iter().min_by_key(|element| element.attribute(key) != Some(value))
}
