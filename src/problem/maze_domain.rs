//! Adapts the maze to the harness's `InputDomain`.

use std::path::Path;

use common::{CancellationToken, InputProperty};
use harness::DomainError;
use harness::problem::cases::{self, Cases};
use harness::problem::{
    AnswerFile, GeneratorHints, InputDomain, InputGenerator, ShrinkCandidate, ShrinkCandidates, Size, ValidatedInput,
    Visualization,
};
use maze::stress::{INITIAL_PHASE_LENGTH, StressGenerator};
use maze::{BOOK_MAX_SIDE, MAX_SUPPORTED_SIDE, Maze, Rules, draw, format};

use crate::error::{MazeError, SettingsError, reject_if};
use crate::settings::Settings;

pub struct MazeDomain {
    pub rules: Rules,
    /// If set, a stress test generates only mazes with this `row_count` and `column_count`.
    pub row_count: Option<usize>,
    pub column_count: Option<usize>,
}

pub fn resolve_rules(settings: &Settings) -> crate::error::Result<Rules> {
    let (max_side, no_path) = (settings.max_side.unwrap_or(BOOK_MAX_SIDE), settings.no_path.clone());
    reject_if(!(1..=MAX_SUPPORTED_SIDE).contains(&max_side), SettingsError::MaxSideOutOfRange(max_side))?;
    reject_if(no_path.as_ref().is_some_and(|text| text.trim().is_empty()), SettingsError::BlankNoPath)?;
    Ok(Rules { max_side, no_path_output: no_path })
}

pub fn is_maze_file(path: &Path, max_side: usize) -> bool {
    cases::read_file(path).is_ok_and(|bytes| format::parse_maze(&bytes, max_side).is_ok())
}

/// Whether any of the first five `cases` is a maze.
pub fn contains_mazes(cases: &Cases) -> bool {
    cases.list.iter().take(5).any(|case| is_maze_file(&cases.get_input_path(case), MAX_SUPPORTED_SIDE))
}

/// Another problem's input can parse as a maze by chance, so a minority of mazes counts only if no answer file
/// contradicts one of them.
pub fn is_maze_directory(cases: &Cases, rules: &Rules, cancellation: &CancellationToken) -> crate::error::Result<bool> {
    let mut maze_count = 0;
    for case in &cases.list {
        cancellation.check()?;
        let path = cases.get_input_path(case);
        let is_small = path.metadata().is_ok_and(|metadata| metadata.len() <= format::MAX_FILE_BYTES);
        let bytes = is_small.then(|| cases::read_file(&path).ok()).flatten();
        let Some(maze) = bytes.and_then(|bytes| format::parse_maze(&bytes, MAX_SUPPORTED_SIDE).ok()) else { continue };
        let (answer, answer_files) = (rules.compute_answer(&maze), AnswerFile::read_all(cases, case)?);
        if answer_files.iter().all(|file| file.bytes.trim_ascii() == answer.as_bytes()) {
            return Ok(true);
        }
        maze_count += 1;
    }
    Ok(2 * maze_count >= cases.list.len())
}

impl MazeDomain {
    pub fn new(rules: Rules) -> Self {
        Self { rules, row_count: None, column_count: None }
    }

    pub fn parse_maze(&self, input: &[u8]) -> Result<Maze, MazeError> {
        format::parse_maze(input, self.rules.max_side).map_err(|error| {
            if error.exceeds_side_limit() && self.rules.max_side < MAX_SUPPORTED_SIDE {
                MazeError::SideOverLimit(error)
            } else {
                MazeError::Malformed(error)
            }
        })
    }

    fn to_validated_input(&self, maze: &Maze) -> ValidatedInput {
        ValidatedInput { bytes: format::serialize_maze(maze), answer: Some(self.rules.compute_answer(maze).into()) }
    }

    /// Candidates before `start_index` were rejected for the parent maze, so they are yielded last.
    fn generate_candidates(&self, maze: Maze, start_index: usize) -> ShrinkCandidates<'_> {
        let enumerate_candidates = |maze| maze::shrink::generate_shrink_candidates(maze, &self.rules).enumerate();
        let rotated_candidates =
            enumerate_candidates(maze.clone()).skip(start_index).chain(enumerate_candidates(maze).take(start_index));
        Box::new(rotated_candidates.map(move |(index, maze)| ShrinkCandidate {
            input: self.to_validated_input(&maze),
            next_candidates: Box::new(move || self.generate_candidates(maze, index)),
        }))
    }
}

impl InputDomain for MazeDomain {
    fn get_input_noun(&self) -> &'static str {
        "maze"
    }

    fn parse_input(&self, input: Vec<u8>) -> Result<ValidatedInput, DomainError> {
        Ok(self.to_validated_input(&self.parse_maze(&input)?))
    }

    fn create_generator(&self, seed: u64, _: GeneratorHints) -> Option<Box<dyn InputGenerator + '_>> {
        let generator = StressGenerator::new(seed, &self.rules, self.row_count, self.column_count);
        Some(Box::new(MazeGenerator { domain: self, generator }))
    }

    fn generate_shrink_candidates(&self, input: &[u8]) -> Option<ShrinkCandidates<'_>> {
        Some(self.generate_candidates(self.parse_maze(input).ok()?, 0))
    }

    fn measure_size(&self, input: &[u8]) -> Size {
        let cell_count = self.parse_maze(input).map_or(0, |maze| maze.grid.cell_count());
        Size { value_count: cell_count as u64, magnitude: 0 }
    }

    fn describe_size(&self, input: &[u8]) -> String {
        let format_dimensions = |maze: Maze| format!("{}×{}", maze.grid.row_count(), maze.grid.col_count());
        self.parse_maze(input).map(format_dimensions).unwrap_or_default()
    }

    fn evaluate_properties(&self, input: &[u8], _answer: &[u8]) -> Vec<InputProperty> {
        let features = self.parse_maze(input).map(|maze| maze::features::extract_features(&maze)).unwrap_or_default();
        features.into_iter().map(|(description, is_present)| InputProperty::new(description, is_present)).collect()
    }

    fn visualize_input(&self, input: &[u8]) -> Option<Visualization> {
        let maze = self.parse_maze(input).ok()?;
        Some(Visualization { text: draw::render_text(&maze), svg: Some(draw::render_svg(&maze)) })
    }
}

struct MazeGenerator<'a> {
    domain: &'a MazeDomain,
    generator: StressGenerator,
}

impl InputGenerator for MazeGenerator<'_> {
    fn generate_input(&self, round: u64, max_size: Size) -> Option<ValidatedInput> {
        let maze = self.generator.generate_maze(round);
        (maze.grid.cell_count() as u64 <= max_size.value_count).then(|| self.domain.to_validated_input(&maze))
    }

    fn count_required_rounds(&self) -> u64 {
        INITIAL_PHASE_LENGTH
    }
}
