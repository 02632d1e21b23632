//! Exact rational numbers. Values whose numerator and denominator fit in `i64` need no allocation.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use dashu_int::ops::{BitTest, DivEuclid, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};
use dashu_ratio::RBig;

/// Results saturate at this many bits, so that `2 ^ n` is cheap for any `n`.
pub(crate) const MAX_BITS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    Min,
    Max,
    And,
    Or,
}

#[derive(Clone, Debug)]
pub struct Number(Repr);

#[derive(Clone, Debug)]
enum Repr {
    /// A numerator and a positive denominator, not always in lowest terms.
    Small(i64, i64),
    Big(Box<RBig>),
}

use Repr::{Big, Small};

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self(Small(value, 1))
    }
}

impl Number {
    /// `denominator` must be positive.
    #[inline]
    pub(crate) fn from_ratio(numerator: i128, denominator: i128) -> Self {
        match (numerator.try_into(), denominator.try_into()) {
            (Ok(numerator), Ok(denominator)) => Self(Small(numerator, denominator)),
            _ => Self::from_big_ratio(numerator, denominator),
        }
    }

    #[cold]
    fn from_big_ratio(numerator: i128, denominator: i128) -> Self {
        match denominator {
            1 => Self(Big(Box::new(numerator.into()))),
            _ => Self::from_big(RBig::from_parts_signed(numerator.into(), denominator.into())),
        }
    }

    fn from_big(rational: RBig) -> Self {
        if let (Ok(numerator), Ok(denominator)) = (rational.numerator().try_into(), rational.denominator().try_into()) {
            return Self(Small(numerator, denominator));
        }
        let numerator = rational.numerator().unsigned_abs();
        let excess_bits = numerator.bit_len().max(rational.denominator().bit_len()).saturating_sub(MAX_BITS + 1);
        if excess_bits == 0 {
            return Self(Big(Box::new(rational)));
        }
        let (numerator, denominator) = (numerator >> excess_bits, rational.denominator() >> excess_bits);
        let magnitude = if denominator.is_zero() {
            Self::max_value()
        } else {
            Self::from_big(RBig::from_parts(numerator.max(UBig::ONE).into(), denominator))
        };
        if rational.sign() == Sign::Negative { -&magnitude } else { magnitude }
    }

    fn to_big(&self) -> RBig {
        match &self.0 {
            &Small(numerator, 1) => numerator.into(),
            &Small(numerator, denominator) => RBig::from_parts_signed(numerator.into(), denominator.into()),
            Big(rational) => (**rational).clone(),
        }
    }

    /// The saturation value, which represents any number wider than `MAX_BITS`.
    pub(crate) fn max_value() -> Self {
        Self(Big(Box::new(UBig::ones(MAX_BITS + 1).into())))
    }

    /// Parses a literal such as `12`, `0.25` or `2.5e-3`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (integer, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let digits = format!("{integer}{fraction}");
        // `IBig` accepts a leading underscore.
        if digits.trim_start_matches(['+', '-']).starts_with('_') {
            return None;
        }
        let digits: IBig = digits.parse().ok()?;
        let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
        Some(&Self::from_big(digits.into()) * &Self::from(10).pow(&exponent.into())?)
    }

    /// Returns `None` unless the value is an integer that fits in `i64`.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Small(numerator, 1) => Some(numerator),
            Small(numerator, denominator) if numerator % denominator == 0 => Some(numerator / denominator),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Small(..) => self.to_i64().is_some(),
            Big(rational) => rational.is_int(),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.0, Small(0, _))
    }

    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Small(numerator, _) => *numerator < 0,
            Big(rational) => rational.sign() == Sign::Negative,
        }
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// Returns `floor(self * unit)`, clamped to `±2^120`.
    #[inline]
    pub fn floor_scaled(&self, unit: i64) -> i128 {
        const MAX_MAGNITUDE: i128 = 1 << 120;
        match &self.0 {
            &Small(numerator, 1) => widening_mul(numerator, unit),
            &Small(numerator, denominator) => widening_mul(numerator, unit).div_euclid(denominator.into()),
            Big(rational) => i128::try_from((rational.numerator() * unit).div_euclid(rational.denominator().as_ibig()))
                .unwrap_or(if self.is_negative() { -MAX_MAGNITUDE } else { MAX_MAGNITUDE }),
        }
        .clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    }

    /// Returns `ceil(self * unit)`.
    #[inline]
    pub fn ceil_scaled(&self, unit: i64) -> i128 {
        -(-self).floor_scaled(unit)
    }

    pub(crate) fn divide(&self, other: &Self) -> Option<Self> {
        let inverse = match other.0 {
            Small(0, _) => return None,
            Small(a, b) => Self::from_ratio(widening_mul(b, a.signum()), i128::from(a).abs()),
            Big(ref rational) => Self::from_big(RBig::ONE / &**rational),
        };
        Some(self * &inverse)
    }

    /// Returns the non-negative remainder, or `None` if `other` is zero.
    pub(crate) fn rem_euclid(&self, other: &Self) -> Option<Self> {
        if let (Small(left, 1), Small(right @ 1.., 1)) = (&self.0, &other.0) {
            return Some(left.rem_euclid(*right).into());
        }
        let modulus = other.abs();
        let quotient = Self::from_big(self.divide(&modulus)?.to_big().floor().into());
        Some(self - &(&quotient * &modulus))
    }

    /// Returns `None` unless `exponent` is an integer.
    pub(crate) fn pow(&self, exponent: &Self) -> Option<Self> {
        if !exponent.is_integer() {
            return None;
        }
        // Above `MAX_BITS`, only the parity of the exponent affects the result.
        let mut exponent_bits = exponent.abs().floor_scaled(1);
        exponent_bits = exponent_bits.min(2 * MAX_BITS as i128 + exponent_bits % 2);
        let (mut result, mut square) = (Self::from(1), self.clone());
        while exponent_bits > 0 {
            if exponent_bits % 2 == 1 {
                result = &result * &square;
            }
            exponent_bits /= 2;
            if exponent_bits > 0 {
                square = &square * &square;
            }
        }
        if exponent.is_negative() { Self::from(1).divide(&result) } else { Some(result) }
    }

    /// Returns `self ^ exponent % modulus`, or `None` unless `exponent` is a non-negative integer.
    pub(crate) fn pow_modulo(&self, exponent: &Self, modulus: &Self) -> Option<Self> {
        let exponent = u128::try_from(exponent.floor_scaled(1)).ok().filter(|_| exponent.is_integer())?;
        (0..=exponent.checked_ilog2().unwrap_or(0)).rev().try_fold(Self::from(1), |result, bit| {
            let square = (&result * &result).rem_euclid(modulus)?;
            if exponent >> bit & 1 == 1 { (&square * self).rem_euclid(modulus) } else { Some(square) }
        })
    }

    /// Returns an upper bound on the base-2 logarithms of the numerator's magnitude and of the denominator.
    pub(crate) fn count_bits(&self) -> usize {
        let rational = self.to_big();
        (rational.numerator().unsigned_abs().max(rational.denominator().clone()) - UBig::ONE).bit_len()
    }

    /// Whether the value may be the result of saturation.
    pub(crate) fn is_saturated(&self) -> bool {
        self.count_bits() > MAX_BITS
    }

    /// Returns `None` if the result is undefined, as for a division by zero.
    pub(crate) fn apply_op(&self, op: Op, other: &Self) -> Option<Self> {
        Some(match op {
            Op::Add => self + other,
            Op::Sub => self - other,
            Op::Mul => self * other,
            Op::Div => self.divide(other)?,
            Op::Rem => self.rem_euclid(other)?,
            Op::Pow => self.pow(other)?,
            Op::Min | Op::And => self.min(other).clone(),
            Op::Max | Op::Or => self.max(other).clone(),
        })
    }

    /// Returns a key that is equal for equal numbers and collision-free for the values that an input can store.
    pub(crate) fn to_hash_key(&self) -> (i128, i128) {
        match self.to_i64() {
            Some(integer) => (integer.into(), 0),
            None => (self.floor_scaled(1), self.floor_scaled(10_i64.pow(18))),
        }
    }

    /// Returns the number of digits after the decimal point, or `None` for more than 18.
    pub(crate) fn count_decimals(&self) -> Option<u32> {
        (0..=18).find(|&decimals| (self * &10_i64.pow(decimals).into()).is_integer())
    }
}

/// Returns `a * b` without overflow.
fn widening_mul(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

impl Add for &Number {
    type Output = Number;

    #[inline]
    fn add(self, other: Self) -> Number {
        match (&self.0, &other.0) {
            (&Small(a, b), &Small(c, d)) if b == d => Number::from_ratio(i128::from(a) + i128::from(c), b.into()),
            (&Small(a, b), &Small(c, d)) => {
                Number::from_ratio(widening_mul(a, d) + widening_mul(c, b), widening_mul(b, d))
            }
            _ => apply_big_op(self, other, RBig::add),
        }
    }
}

impl Mul for &Number {
    type Output = Number;

    #[inline]
    fn mul(self, other: Self) -> Number {
        match (&self.0, &other.0) {
            (&Small(a, b), &Small(c, d)) => Number::from_ratio(widening_mul(a, c), widening_mul(b, d)),
            _ => apply_big_op(self, other, RBig::mul),
        }
    }
}

#[cold]
fn apply_big_op(left: &Number, right: &Number, operation: fn(RBig, RBig) -> RBig) -> Number {
    Number::from_big(operation(left.to_big(), right.to_big()))
}

impl Neg for &Number {
    type Output = Number;

    #[inline]
    fn neg(self) -> Number {
        match &self.0 {
            &Small(numerator, denominator) => Number::from_ratio(-i128::from(numerator), denominator.into()),
            Big(rational) => Number::from_big(-&**rational),
        }
    }
}

impl Sub for &Number {
    type Output = Number;

    #[inline]
    fn sub(self, other: Self) -> Number {
        self.add(&-other)
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (&Small(a, b), &Small(c, d)) => widening_mul(a, d).cmp(&widening_mul(c, b)),
            // A big integer is outside the range of `i64`, so its sign decides.
            (Big(big), Small(..)) if big.is_int() => big.sign().cmp(&Sign::Positive).then(Ordering::Greater),
            (Small(..), Big(big)) if big.is_int() => Sign::Positive.cmp(&big.sign()).then(Ordering::Less),
            (Big(left), Big(right)) => left.cmp(right),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(decimals @ 1..) = self.count_decimals() else { return write!(f, "{}", self.to_big()) };
        let scaled_text = (&self.abs() * &10_i64.pow(decimals).into()).to_big().to_string();
        let digits = format!("{scaled_text:0>width$}", width = decimals as usize + 1);
        let (integer, fraction) = digits.split_at(digits.len() - decimals as usize);
        write!(f, "{}{integer}.{fraction}", if self.is_negative() { "-" } else { "" })
    }
}
