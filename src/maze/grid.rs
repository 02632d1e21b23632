//! The core types: `Cell`, `Direction`, `Grid` and `Maze`.

/// A 0-based position. Only user-facing text is 1-based.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub row: usize,
    pub col: usize,
}

impl Cell {
    pub const fn new(row: usize, col: usize) -> Self {
        Self { row, col }
    }

    pub fn manhattan_distance(self, other: Self) -> usize {
        self.row.abs_diff(other.row) + self.col.abs_diff(other.col)
    }
}

/// Formats as `(row,column)`, 1-based.
impl std::fmt::Display for Cell {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "({},{})", self.row + 1, self.col + 1)
    }
}

/// The discriminant is the index in [`Direction::ALL`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Right,
    Down,
    Left,
    Up,
}

impl Direction {
    /// In the search order of the book's solution.
    pub const ALL: [Self; 4] = [Self::Right, Self::Down, Self::Left, Self::Up];

    /// Returns the direction from `from` to the adjacent cell `to`.
    pub fn from_cells(from: Cell, to: Cell) -> Self {
        match (to.row == from.row, to > from) {
            (true, true) => Self::Right,
            (false, true) => Self::Down,
            (true, false) => Self::Left,
            (false, false) => Self::Up,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Grid {
    row_count: usize,
    col_count: usize,
    walls: Vec<bool>,
}

impl Grid {
    /// `walls` is in row-major order.
    pub fn new(row_count: usize, col_count: usize, walls: Vec<bool>) -> Self {
        assert!(row_count > 0 && col_count > 0 && walls.len() == row_count * col_count);
        Self { row_count, col_count, walls }
    }

    pub fn from_fn(row_count: usize, col_count: usize, mut is_wall: impl FnMut(Cell) -> bool) -> Self {
        let mut walls = Vec::with_capacity(row_count * col_count);
        for row in 0..row_count {
            walls.extend((0..col_count).map(|col| is_wall(Cell { row, col })));
        }
        Self::new(row_count, col_count, walls)
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    pub fn col_count(&self) -> usize {
        self.col_count
    }

    /// Returns `(row_count, col_count)`.
    pub fn dimensions(&self) -> (usize, usize) {
        (self.row_count, self.col_count)
    }

    pub fn longer_side(&self) -> usize {
        self.row_count.max(self.col_count)
    }

    pub fn cell_count(&self) -> usize {
        self.walls.len()
    }

    /// In row-major order, as indexed by [`Grid::get_index`].
    pub fn walls(&self) -> &[bool] {
        &self.walls
    }

    pub fn get_index(&self, cell: Cell) -> usize {
        cell.row * self.col_count + cell.col
    }

    pub fn is_wall(&self, cell: Cell) -> bool {
        self.walls[self.get_index(cell)]
    }

    pub fn set_wall(&mut self, cell: Cell, is_wall: bool) {
        let index = self.get_index(cell);
        self.walls[index] = is_wall;
    }

    pub fn iter_cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let col_count = self.col_count;
        (0..self.row_count).flat_map(move |row| (0..col_count).map(move |col| Cell { row, col }))
    }

    /// Returns the adjacent cell in `direction`, wall or free, or `None` if it is out of bounds.
    pub fn get_neighbor(&self, Cell { row, col }: Cell, direction: Direction) -> Option<Cell> {
        let (row, col) = match direction {
            Direction::Right => (row, col + 1),
            Direction::Down => (row + 1, col),
            Direction::Left => (row, col.checked_sub(1)?),
            Direction::Up => (row.checked_sub(1)?, col),
        };
        (row < self.row_count && col < self.col_count).then_some(Cell { row, col })
    }

    pub fn iter_neighbors(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        Direction::ALL.into_iter().filter_map(move |direction| self.get_neighbor(cell, direction))
    }

    /// Returns the adjacent cell in `direction`, or `None` if it is a wall or out of bounds.
    pub fn get_free_neighbor(&self, from: Cell, direction: Direction) -> Option<Cell> {
        self.get_neighbor(from, direction).filter(|&cell| !self.is_wall(cell))
    }

    pub fn iter_free_neighbors(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        Direction::ALL.into_iter().filter_map(move |direction| self.get_free_neighbor(cell, direction))
    }
}

/// `start` and `target` are within the bounds of `grid`. Either may be a wall.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Maze {
    pub grid: Grid,
    pub start: Cell,
    pub target: Cell,
}

impl Maze {
    /// For searches from the target: a path may begin on a wall, so the start must be reachable.
    pub(crate) fn clone_grid_with_free_start(&self) -> Grid {
        let mut grid = self.grid.clone();
        grid.set_wall(self.start, false);
        grid
    }

    pub fn has_free_endpoints(&self) -> bool {
        !self.grid.is_wall(self.start) && !self.grid.is_wall(self.target)
    }
}
