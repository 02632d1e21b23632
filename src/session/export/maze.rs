//! The maze's defaults for an export: English and Chinese statements, the book's sample, a validator and a solution.

use common::text;
use maze::{BOOK_NO_PATH_OUTPUT, Rules, format, oracle};
use package::export::{ExportContext, ExportedProgram, Statement};

use crate::error::Result;
use crate::problem::MazeDomain;

/// The parts of the statement that depend on the rules and the cases.
struct StatementParameters {
    max_side: usize,
    /// `None` when every case has a path.
    no_path: Option<String>,
    has_endpoint_on_wall: bool,
}

/// Adds the sample, validator and solution to `context`, and the statements if `context.statements` is empty.
pub fn add_maze_defaults(context: &mut ExportContext, rules: &Rules) -> Result<()> {
    let parameters = derive_statement_parameters(context, rules)?;
    // The suite's first case is the book's sample, if the sample is within `rules.max_side`.
    let sample = maze::suite::build_cases(rules).swap_remove(0).maze;
    context.sample = Some(context.data.jury.solve_input(context.worker, format::serialize_maze(&sample), &[])?);
    context.checktestdata = Some(include_str!("validate.ctd").replace("{max_side}", &parameters.max_side.to_string()));
    context.accepted_solution = Some(build_solution(&parameters));
    if context.statements.is_empty() {
        context.statements = build_statements(&parameters, context)?;
        context.title.clone_from(&context.statements[0].title);
        context.rights_owner = Some("The Xiaoha project");
    }
    Ok(())
}

/// Scans the cases, so that the statement's constraints are valid for every case.
fn derive_statement_parameters(context: &mut ExportContext, rules: &Rules) -> Result<StatementParameters> {
    let domain = MazeDomain::new(rules.clone());
    let no_path = rules.no_path_output.clone();
    let mut parameters = StatementParameters { max_side: rules.max_side, no_path, has_endpoint_on_wall: false };
    for index in 0..context.data.cases.list.len() {
        context.worker.cancellation().check()?;
        let maze = domain.parse_maze(&context.data.load_test(index, context.worker)?.input)?;
        parameters.has_endpoint_on_wall |= maze.grid.is_wall(maze.start) || maze.grid.is_wall(maze.target);
        if parameters.no_path.is_none() && oracle::find_shortest_distance(&maze).is_none() {
            parameters.no_path = Some(BOOK_NO_PATH_OUTPUT.into());
        }
    }
    Ok(parameters)
}

fn build_statements(parameters: &StatementParameters, context: &ExportContext) -> Result<Vec<Statement>> {
    let templates: toml::Table = include_str!("statements.toml").parse().expect("statements.toml is valid TOML");
    let build_statement = |language| {
        let get_text = |key: &str| templates[language][key].as_str().unwrap_or_default();
        let endpoint_rule =
            get_text(if parameters.has_endpoint_on_wall { "ends_may_be_walls" } else { "ends_are_free" });
        let no_path = parameters.no_path.as_ref().map_or(get_text("always_a_path").into(), |answer| {
            get_text("no_path").replace("{no_path}", &format_markdown_code(answer))
        });
        let paragraphs = [
            get_text("story").into(),
            format!("## {}", get_text("input_heading")),
            format!("{} {endpoint_rule}", get_text("input").replace("{max_side}", &parameters.max_side.to_string())),
            format!("## {}", get_text("output_heading")),
            format!("{} {no_path}", get_text("output")),
            get_text("limits")
                .replace("{time}", &text::format_duration(context.limits.cpu_time))
                .replace("{memory}", &text::format_size(context.limits.memory_bytes)),
        ];
        let title = context.data.jury.problem.title.as_deref().unwrap_or(get_text("title"));
        Statement::from_markdown(language, title, &paragraphs.join("\n\n"))
    };
    Ok(["en", "zh"].map(build_statement).into())
}

fn format_markdown_code(text: &str) -> String {
    match text.matches('`').count() {
        0 => format!("`{text}`"),
        backtick_count => format!("{0} {text} {0}", "`".repeat(backtick_count + 1)),
    }
}

/// Returns a solution in C, which every judge supports.
fn build_solution(parameters: &StatementParameters) -> ExportedProgram {
    let escape_byte = |byte: u8| match byte {
        b' ' | b'!' | b'-' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    let no_path: String =
        parameters.no_path.as_deref().unwrap_or(BOOK_NO_PATH_OUTPUT).bytes().map(escape_byte).collect();
    let text = include_str!("solution.c")
        .replacen("MAX_SIDE 50", &format!("MAX_SIDE {}", parameters.max_side), 1)
        .replacen("NO_PATH \"\"", &format!("NO_PATH \"{no_path}\""), 1);
    ExportedProgram::from_file("c", "bfs.c", text)
}
