//! Shrink candidates with fewer rows or columns. Their endpoints may be walls or disconnected.

use std::ops::Range;

use super::iter_halvings;
use crate::{Cell, Grid, Maze};

/// The row or column indices to retain.
#[derive(Clone)]
enum IndexSelection {
    Include(Range<usize>),
    Exclude(Range<usize>),
}

const ALL_INDICES: IndexSelection = IndexSelection::Exclude(0..0);

impl IndexSelection {
    fn list_indices(&self, side_length: usize) -> Vec<usize> {
        match self {
            Self::Include(range) => range.clone().collect(),
            Self::Exclude(range) => (0..range.start).chain(range.end..side_length).collect(),
        }
    }
}

/// Crops to the endpoints and to `path`, then deletes blocks of rows or columns of decreasing size.
pub fn generate_crop_candidates(maze: Maze, path: &[Cell]) -> impl Iterator<Item = Maze> + use<> {
    let (row_count, col_count) = maze.grid.dimensions();
    let mut selections = vec![find_bounding_box(&[maze.start, maze.target]), find_bounding_box(path)];
    for block_size in iter_halvings(row_count.max(col_count)) {
        selections.extend(list_block_deletions(row_count, block_size).map(|rows| (rows, ALL_INDICES)));
        selections.extend(list_block_deletions(col_count, block_size).map(|cols| (ALL_INDICES, cols)));
    }
    // Some failures persist only if a row and a column are deleted together, to preserve the shape or remove a turn.
    let sampled_cells = path.iter().filter(|_| row_count > 1 && col_count > 1).step_by(path.len().div_ceil(16));
    let intersections = sampled_cells.copied().chain([Cell::new(0, 0), Cell::new(row_count - 1, col_count - 1)]);
    let exclude_index = |index| IndexSelection::Exclude(index..index + 1);
    selections.extend(intersections.map(|cell| (exclude_index(cell.row), exclude_index(cell.col))));

    selections.into_iter().filter_map(move |(rows, cols)| {
        let (rows, cols) = (rows.list_indices(row_count), cols.list_indices(col_count));
        (1..row_count * col_count).contains(&(rows.len() * cols.len())).then(|| extract_submaze(&maze, &rows, &cols))
    })
}

fn find_bounding_box(cells: &[Cell]) -> (IndexSelection, IndexSelection) {
    let find_range = |get_coordinate: fn(&Cell) -> usize| {
        let coordinates = cells.iter().map(get_coordinate);
        IndexSelection::Include(coordinates.clone().min().unwrap_or(0)..coordinates.max().unwrap_or(0) + 1)
    };
    (find_range(|cell| cell.row), find_range(|cell| cell.col))
}

/// Starts at the highest index, because a deletion there changes no coordinates.
fn list_block_deletions(side_length: usize, block_size: usize) -> impl Iterator<Item = IndexSelection> {
    // A corridor and its wall form a block of size 2, which may start at any index.
    let stride = if block_size == 2 { 1 } else { block_size };
    let block_ends = (1..=side_length).rev().step_by(stride).filter(move |_| block_size < side_length);
    block_ends.map(move |end| IndexSelection::Exclude(end.saturating_sub(block_size)..end))
}

/// An endpoint in a deleted row or column moves to the next retained one, or to the last if none follows.
fn extract_submaze(maze: &Maze, row_indices: &[usize], col_indices: &[usize]) -> Maze {
    let grid = Grid::from_fn(row_indices.len(), col_indices.len(), |Cell { row, col }| {
        maze.grid.is_wall(Cell::new(row_indices[row], col_indices[col]))
    });
    let remap_index = |retained_indices: &[usize], index| {
        retained_indices.partition_point(|&retained_index| retained_index < index).min(retained_indices.len() - 1)
    };
    maze.map_endpoints(grid, |cell| Cell::new(remap_index(row_indices, cell.row), remap_index(col_indices, cell.col)))
}
