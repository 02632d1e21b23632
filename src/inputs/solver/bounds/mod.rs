//! Infers variable bounds, and rejects a format whose bounds are missing or contradictory.

mod hints;
mod ranges;
mod symbolic;

use self::ranges::Ranges;
use crate::model::{Format, Result};

/// Stores the bounds that the rules imply. Runs before `infer_hints`, so that `0 <= count` cannot mask a missing bound.
pub(crate) fn infer_bounds(format: &mut Format) -> Result<Ranges> {
    let ranges = ranges::infer_ranges(format)?;
    ranges.store_ranges(format);
    symbolic::store_bounds(format, &ranges);
    Ok(ranges)
}

/// Stores the hints and narrows the bounds with them. Requires the sentinels from `require_unambiguous`.
pub(crate) fn infer_hints(format: &mut Format, ranges: &Ranges) -> Result<()> {
    hints::add_hints(format, ranges);
    ranges::infer_ranges(format)?.store_ranges(format);
    Ok(())
}
