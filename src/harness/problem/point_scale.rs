//! Converts the points that a testlib program reports with `quitp` to credit. testlib itself defines no maximum.

/// How all of one program's points are interpreted.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) enum PointScale {
    /// The right answers earn no points or verdict to compare with.
    #[default]
    Unknown,
    /// The right answers are accepted without points, so points never mean full marks at 1.
    PartialOnly,
    /// The first partial score was a fraction or a percentage, and all others must be too.
    Assumed { max_points: f64, is_one_partial: bool, first_points: f64 },
    /// The points of a right answer.
    Measured(f64),
}

impl PointScale {
    /// `points` has the positive points of each right answer. Returns two of them if they imply no single maximum.
    pub fn from_right_answers(points: &[f64], has_accepted: bool) -> Result<Self, [f64; 2]> {
        let Some(max_points) = points.iter().copied().reduce(f64::max) else {
            return Ok(if has_accepted { Self::PartialOnly } else { Self::Unknown });
        };
        match points.iter().find(|&&other_points| other_points != max_points) {
            // The jury's answer to an optimization problem may itself earn only a fraction.
            _ if max_points <= 1.0 => Ok(Self::Measured(1.0)),
            Some(&other_points) if max_points != 100.0 => Err([other_points, max_points]),
            _ => Ok(Self::Measured(max_points)),
        }
    }

    /// Adds the `points` that an interactor gave the oracle, or `None` for `ok`.
    /// Returns two points if they imply no single maximum.
    pub fn add_oracle_points(&mut self, points: Option<f64>) -> Result<(), [f64; 2]> {
        match (*self, points) {
            (Self::Unknown, None) => *self = Self::PartialOnly,
            (Self::Unknown, Some(points)) => *self = Self::from_right_answers(&[points], false)?,
            (Self::Measured(max_points), Some(points)) if points.max(1.0) != max_points => {
                return Err([max_points, points]);
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether only a guess could tell if `points` are full marks: 1 and 10 may each be the maximum or a percentage,
    /// and over 100 is on no usual scale.
    pub fn is_undecided(self, points: f64) -> bool {
        match self {
            Self::Measured(_) => false,
            Self::Unknown | Self::Assumed { is_one_partial: false, .. } => points >= 1.0 && points != 100.0,
            _ => points > 100.0,
        }
    }

    /// Returns earlier points and `points` if one is a fraction and the other a percentage.
    pub fn compute_credit(&mut self, points: f64) -> Result<f64, [f64; 2]> {
        let infer_max_points =
            |is_one_partial| if points > 1.0 || points == 1.0 && is_one_partial { 100.0 } else { 1.0 };
        let max_points = match *self {
            _ if points == 0.0 => return Ok(0.0),
            Self::Measured(max_points) => max_points,
            Self::Assumed { max_points, is_one_partial, first_points } => {
                if infer_max_points(is_one_partial) != max_points {
                    return Err([first_points, points]);
                }
                max_points
            }
            Self::Unknown | Self::PartialOnly => {
                let is_one_partial = *self == Self::PartialOnly;
                let max_points = infer_max_points(is_one_partial);
                *self = Self::Assumed { max_points, is_one_partial, first_points: points };
                max_points
            }
        };
        Ok((points / max_points).min(1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_credits(answer_points: &[f64], has_accepted: bool, points: &[f64]) -> Result<Vec<f64>, [f64; 2]> {
        let mut scale = PointScale::from_right_answers(answer_points, has_accepted)?;
        points.iter().map(|&points| scale.compute_credit(points)).collect()
    }

    #[test]
    fn right_answer_determines_maximum() {
        assert_eq!(compute_credits(&[100.0], false, &[0.5, 1.0, 100.0]), Ok(vec![0.005, 0.01, 1.0]));
        assert_eq!(compute_credits(&[10.0, 10.0], false, &[1.0, 10.0, 11.0]), Ok(vec![0.1, 1.0, 1.0]));
        assert_eq!(compute_credits(&[0.8, 0.9], false, &[0.5, 1.0]), Ok(vec![0.5, 1.0]));
        assert_eq!(compute_credits(&[10.0, 20.0], false, &[]), Err([10.0, 20.0]));
    }

    #[test]
    fn oracle_points_must_be_consistent() {
        let mut scale = PointScale::Unknown;
        assert_eq!(
            [10.0, 10.0, 20.0].map(|points| scale.add_oracle_points(Some(points))),
            [Ok(()), Ok(()), Err([10.0, 20.0])]
        );
    }

    #[test]
    fn unmeasured_scale_must_be_consistent() {
        assert_eq!(compute_credits(&[], true, &[1.0, 0.0, 50.0]), Ok(vec![0.01, 0.0, 0.5]));
        assert_eq!(compute_credits(&[], true, &[0.5, 50.0]), Err([0.5, 50.0]));
        assert_eq!(compute_credits(&[], false, &[1.0, 0.25]), Ok(vec![1.0, 0.25]));
        assert_eq!(compute_credits(&[], false, &[2.0, 1.0]), Err([2.0, 1.0]));
    }
}
