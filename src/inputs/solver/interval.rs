//! Interval arithmetic. Results are exact for point intervals.

use super::prime::is_prime;
use crate::model::{Comparison, Number, Op};

/// An inclusive range of stored (fixed-point) numbers.
pub(crate) type Bounds = (i128, i128);

/// The closed interval `[lo, hi]`. A condition whose value is unknown is `[0, 1]`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Interval {
    pub lo: Number,
    pub hi: Number,
}

impl Interval {
    #[inline]
    pub fn new(lo: Number, hi: Number) -> Option<Self> {
        (lo <= hi).then_some(Self { lo, hi })
    }

    #[inline]
    pub fn from_number(number: Number) -> Self {
        Self { lo: number.clone(), hi: number }
    }

    /// Converts stored numbers to values by dividing by `unit`.
    #[inline]
    pub fn from_bounds((lo, hi): Bounds, unit: i64) -> Self {
        Self { lo: Number::from_ratio(lo, unit.into()), hi: Number::from_ratio(hi, unit.into()) }
    }

    #[inline]
    pub fn from_truth(must_be_true: bool, can_be_true: bool) -> Self {
        Self { lo: i64::from(must_be_true).into(), hi: i64::from(can_be_true).into() }
    }

    pub fn new_unbounded() -> Self {
        Self { lo: -&Number::max_value(), hi: Number::max_value() }
    }

    /// Returns the range of stored numbers in the interval. The range is inverted if there are none.
    #[inline]
    pub fn to_bounds(&self, unit: i64) -> Bounds {
        (self.lo.ceil_scaled(unit), self.hi.floor_scaled(unit))
    }

    #[inline]
    pub fn as_point(&self) -> Option<&Number> {
        (self.lo == self.hi).then_some(&self.lo)
    }

    pub fn contains_zero(&self) -> bool {
        (self.lo.is_negative() || self.lo.is_zero()) && !self.hi.is_negative()
    }

    #[inline]
    pub fn intersect(self, other: Self) -> Option<Self> {
        Self::new(self.lo.max(other.lo), self.hi.min(other.hi))
    }

    fn from_hull(first: Number, others: impl IntoIterator<Item = Number>) -> Self {
        let extend_hull = |Self { lo, hi }, number: Number| Self { lo: lo.min(number.clone()), hi: hi.max(number) };
        others.into_iter().fold(Self::from_number(first), extend_hull)
    }

    pub fn abs(&self) -> Self {
        Self::from_hull(self.lo.abs(), [self.hi.abs()].into_iter().chain(self.get_zero()))
    }

    fn get_zero(&self) -> Option<Number> {
        self.contains_zero().then(|| 0.into())
    }

    #[inline]
    pub fn compare(&self, comparison: Comparison, other: &Self) -> Self {
        let is_equal = || self.lo == other.hi && self.hi == other.lo;
        let is_disjoint = || self.hi < other.lo || other.hi < self.lo;
        match comparison {
            Comparison::Less => Self::from_truth(self.hi < other.lo, self.lo < other.hi),
            Comparison::LessEqual => Self::from_truth(self.hi <= other.lo, self.lo <= other.hi),
            Comparison::Equal => Self::from_truth(is_equal(), !is_disjoint()),
            Comparison::NotEqual => Self::from_truth(is_disjoint(), !is_equal()),
        }
    }

    pub fn test_primality(&self) -> Self {
        match self.as_point().map(|number| u64::try_from(number.floor_scaled(1))) {
            _ if self.hi < 2.into() => Self::from_truth(false, false),
            Some(Ok(number)) => {
                let is_prime_value = self.lo.is_integer() && is_prime(number);
                Self::from_truth(is_prime_value, is_prime_value)
            }
            _ => Self::from_truth(false, true),
        }
    }

    /// Returns an interval that contains every result of `self op other`, or `None` if no result is defined.
    pub fn apply_op(&self, op: Op, other: &Self) -> Option<Self> {
        if let (Some(left), Some(right)) = (self.as_point(), other.as_point()) {
            return left.apply_op(op, right).map(Self::from_number);
        }
        let (Self { lo: a, hi: b }, Self { lo: c, hi: d }) = (self, other);
        Some(match op {
            Op::Add | Op::Min | Op::Max | Op::And | Op::Or => Self { lo: a.apply_op(op, c)?, hi: b.apply_op(op, d)? },
            Op::Sub => Self { lo: a - d, hi: b - c },
            Op::Mul if !a.is_negative() && !c.is_negative() => Self { lo: a * c, hi: b * d },
            Op::Mul => Self::from_hull(a * c, [a * d, b * c, b * d]),
            Op::Div | Op::Rem if c.is_zero() && d.is_zero() => return None,
            Op::Div if other.contains_zero() => Self::new_unbounded(),
            Op::Div => Self::from_hull(a.divide(c)?, [a.divide(d)?, b.divide(c)?, b.divide(d)?]),
            Op::Rem => self.rem_euclid(other)?,
            Op::Pow => self.pow(other).unwrap_or_else(Self::new_unbounded),
        })
    }

    fn rem_euclid(&self, modulus: &Self) -> Option<Self> {
        let modulus = modulus.abs();
        if modulus.as_point().is_some() && &self.hi - &self.lo < modulus.hi {
            let (lo, hi) = (self.lo.rem_euclid(&modulus.hi)?, self.hi.rem_euclid(&modulus.hi)?);
            if lo <= hi {
                return Some(Self { lo, hi });
            }
        }
        Some(match self.lo.is_negative() {
            true => Self { lo: 0.into(), hi: modulus.hi },
            false if self.hi < modulus.lo => self.clone(),
            false => Self { lo: 0.into(), hi: modulus.hi.min(self.hi.clone()) },
        })
    }

    fn pow(&self, exponent: &Self) -> Option<Self> {
        let (min_exponent, max_exponent) = exponent.to_bounds(1);
        let (min_exponent, max_exponent) = (Number::from_ratio(min_exponent, 1), Number::from_ratio(max_exponent, 1));
        if self.lo.is_negative() && min_exponent != max_exponent {
            let magnitude = self.abs().pow(exponent)?.hi;
            return Some(Self { lo: -&magnitude, hi: magnitude });
        }
        let mut results = Vec::new();
        for base in [self.lo.clone(), self.hi.clone()].into_iter().chain(self.get_zero()) {
            results.extend([base.pow(&min_exponent)?, base.pow(&max_exponent)?]);
        }
        Some(Self::from_hull(results.pop()?, results))
    }
}
