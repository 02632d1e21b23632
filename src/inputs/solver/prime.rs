//! The Miller-Rabin primality test, with bases that make it exact for 64 bits.

const SMALL_PRIMES: [u64; 31] = [
    2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 101, 103, 107, 109,
    113, 127,
];

/// For each odd small prime, its inverse modulo 2^64 and the largest quotient. Tests divisibility without a division.
const DIVISORS: [(u64, u64); 30] = {
    let (mut divisors, mut index) = ([(0, 0); 30], 0);
    while index < divisors.len() {
        divisors[index] = (invert_odd(SMALL_PRIMES[index + 1]), u64::MAX / SMALL_PRIMES[index + 1]);
        index += 1;
    }
    divisors
};

/// Returns the inverse of the odd `number` modulo 2^64, by Newton's method.
const fn invert_odd(number: u64) -> u64 {
    let (mut inverse, mut exact_bit_count) = (number, 3);
    while exact_bit_count < 64 {
        inverse = inverse.wrapping_mul(2_u64.wrapping_sub(number.wrapping_mul(inverse)));
        exact_bit_count *= 2;
    }
    inverse
}

pub(crate) fn is_prime(number: u64) -> bool {
    let is_divisor = |&(inverse, max_quotient): &(u64, u64)| number.wrapping_mul(inverse) <= max_quotient;
    match number {
        ..128 => SMALL_PRIMES.contains(&number),
        _ if number.is_multiple_of(2) || DIVISORS.iter().any(is_divisor) || !is_probable_prime(number, [2]) => false,
        128..4_759_123_141 => is_probable_prime(number, [7, 61]),
        _ => is_probable_prime(number, [325, 9375, 28_178, 450_775, 9_780_504, 1_795_265_022]),
    }
}

/// Tests all `bases` in one loop, so that their Montgomery multiplications overlap in the CPU pipeline.
fn is_probable_prime<const N: usize>(modulus: u64, bases: [u64; N]) -> bool {
    let inverse = invert_odd(modulus);
    let multiply = |left: u64, right: u64| {
        let product = u128::from(left).wrapping_mul(right.into());
        let multiple = u128::from((product as u64).wrapping_mul(inverse)).wrapping_mul(modulus.into());
        let (difference, is_negative) = ((product >> 64) as u64).overflowing_sub((multiple >> 64) as u64);
        std::hint::select_unpredictable(is_negative, difference.wrapping_add(modulus), difference)
    };
    let to_montgomery = |value: u64| ((u128::from(value) << 64) % u128::from(modulus)) as u64;
    let (one, shift) = (to_montgomery(1), (modulus - 1).trailing_zeros());
    let (mut powers, mut squares, mut exponent) = ([one; N], bases.map(to_montgomery), modulus >> shift);
    while exponent > 0 {
        for (power, square) in powers.iter_mut().zip(&mut squares) {
            *power = multiply(*power, std::hint::select_unpredictable(exponent & 1 == 1, *square, one));
            *square = multiply(*square, *square);
        }
        exponent >>= 1;
    }
    powers.into_iter().all(|power| {
        let squares = std::iter::successors(Some(power), |&power| Some(multiply(power, power)));
        power == one || squares.take(shift as usize).any(|power| power == modulus - one)
    })
}

#[test]
fn primality_matches_trial_division_and_rejects_strong_pseudoprimes() {
    for number in (0..20_000_u64).chain(4_759_123_100..4_759_123_200) {
        let expected = number > 1 && (2..=number.isqrt()).all(|factor| !number.is_multiple_of(factor));
        assert_eq!(is_prime(number), expected, "{number}");
    }
    assert!(is_prime(u64::MAX - 58) && !is_prime(3_215_031_751) && !is_prime(3_825_123_056_546_413_051));
}
