//! Generates random mazes or the maze suite, without running any program.

use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use harness::workers::Workers;
use maze::generate::{EndpointPlacement, GeneratorConfig, Style};
use maze::{Maze, Rules, format, suite};

use super::distinct::select_distinct_inputs;
use super::request::GenerationRequest;
use crate::config::MazeConfig;
use crate::error::{Result, UsageError, reject_if};
use crate::session::case_directory::{CaseDirectory, NewCase};
use crate::session::environment::count_jobs;

/// Mazes beyond this total size are generated again for writing, which bounds memory.
const MAX_CACHED_CELLS: usize = 8 << 20;

pub fn generate_input(request: GenerationRequest, rules: &Rules) -> Result<Vec<u8>> {
    let generator = create_generator(&request.config.maze, rules)?;
    Ok(format::serialize_maze(&generator.generate_maze(request.resolve_seed(), 0)))
}

/// Returns the number of cases.
pub fn write_cases(request: GenerationRequest, rules: &Rules, directory: &CaseDirectory) -> Result<usize> {
    let GenerationRequest { session_config, config, context } = request;
    let workers = &mut Workers { context, pool: &mut vec![(); count_jobs(session_config)?] };
    let create_case = |maze: &Maze, purpose| {
        Ok(NewCase { input: format::serialize_maze(maze), answer: Some(rules.compute_answer(maze).into()), purpose })
    };
    let hash_maze = |maze: &Maze| FixedState::default().hash_one(maze);
    let hash_input = |input: Vec<u8>| format::parse_maze(&input, rules.max_side).ok().as_ref().map(hash_maze);
    if config.is_suite {
        let (mut cases, mut seen_mazes) = (suite::build_cases(rules), HashSet::new());
        cases.retain(|case| seen_mazes.insert(case.maze.clone()));
        let existing_hashes = directory.hash_existing_inputs(cases.len(), hash_input)?;
        cases.retain(|case| !existing_hashes.contains(&hash_maze(&case.maze)));
        directory.write_cases(cases.len(), workers, |index| {
            create_case(&cases[index].maze, Some(cases[index].description.clone()))
        })?;
        return Ok(cases.len());
    }
    let generator = create_generator(&config.maze, rules)?;
    let (seed, count) = (request.resolve_seed(), config.case_count.unwrap_or(1));
    let generate_maze = |index| generator.generate_maze(seed, index as u64);
    let cached_count = MAX_CACHED_CELLS / (generator.row_count * generator.col_count + size_of::<Maze>());
    let existing_hashes = directory.hash_existing_inputs(count, hash_input)?;
    let mut mazes = select_distinct_inputs(count, &existing_hashes, workers, |_, index| {
        let maze = generate_maze(index);
        Ok((hash_maze(&maze), (index < cached_count).then(|| Box::new(maze))))
    })?;
    mazes.retain(|(_, hash, _)| !existing_hashes.contains(hash));
    directory.write_cases(mazes.len(), workers, |case_index| match &mazes[case_index] {
        (_, _, Some(maze)) => create_case(maze, None),
        &(index, _, None) => create_case(&generate_maze(index), None),
    })?;
    Ok(mazes.len())
}

fn create_generator(config: &MazeConfig, rules: &Rules) -> Result<GeneratorConfig> {
    let [row_count, col_count] = [config.row_count, config.column_count].map(|side| side.unwrap_or(rules.max_side));
    let side = row_count.max(col_count);
    reject_if(side > rules.max_side, UsageError::GeneratedSideTooLarge { side, max_side: rules.max_side })?;
    let style = config.style.unwrap_or(Style::SCATTER);
    let placement = config.placement.unwrap_or(EndpointPlacement::Random);
    let density = config.density.unwrap_or(style.default_density);
    let allow_unsolvable = rules.no_path_output.is_some();
    Ok(GeneratorConfig { row_count, col_count, style, density, placement, allow_unsolvable })
}
