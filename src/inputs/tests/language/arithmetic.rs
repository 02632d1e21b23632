//! Arithmetic beyond the width of an exact number.

use inputs::CompiledFormat;

use crate::parse_format;

#[test]
fn remainder_of_a_power_is_exact() {
    for (constraint, valid_n, invalid_n) in [
        ("2^n % 7 = 1", 600_u64, 601_u64),
        ("2^n % 7 = 1", 999_999_999_999_999_999, 999_999_999_999_999_998),
        ("(3^n - 2^n) % 5 = 0", 1000, 1001),
        ("2^(n-1) % n = 1", 1_000_000_007, 1_000_000_008),
        ("(n * (-2)^n + 1) % 3 = 0", 1001, 1002),
    ] {
        let format = parse_format(&format!("n; 1 <= n <= 1e18; {constraint}"));
        let is_valid = [valid_n, invalid_n].map(|n| format.read(n.to_string().as_bytes()).is_ok());
        assert_eq!(is_valid, [true, false], "{constraint}");
    }
}

#[test]
fn overflow_is_refused_unless_it_cannot_change_the_result() {
    for constraint in
        ["2^n < 3^n", "2^n / 2^(n-1) = 2", "2^n - 2^k >= 1", "1.001^n <= 99", "2^1000 % 7 = k", "2^n / 2 % 7 = 1"]
    {
        let error = CompiledFormat::parse(&format!("n k; 1 <= n, k <= 5000; {constraint}")).unwrap_err();
        assert!(error.to_string().contains("overflow"), "{error}");
    }
    for constraint in ["k < 2^n", "k <= min(2^n - 1, 4999)", "k * k <= n^n + 2^n", "k <= 3^n / 2"] {
        assert!(parse_format(&format!("n k; 1 <= n, k <= 5000; {constraint}")).read(b"5000 4999").is_ok());
    }
    assert!(parse_format("n; 1 <= n <= 200; 2^n < 3^n").read(b"200").is_ok());
}

#[test]
fn element_constraints_are_exact_or_refused() {
    let parse = |constraint| CompiledFormat::parse(&format!("n; a[n]; 1 <= n, a <= 2000; {constraint}"));
    for constraint in ["2^a[1] % 7 = 1", "count(2^a[i] % 7 = a[i+1]) = n - 1", "a[n] < 2^a[1] and a[1] % 3 = 0"] {
        let format = parse(constraint).unwrap();
        assert!(format.read(b"2\n600 1").is_ok() && format.read(b"2\n601 1").is_err(), "{constraint}");
    }
    for constraint in ["2^a[i] < 3^a[i+1]", "count(distinct a^a) = n", "a[2^n / 2^(n-1)] = 1"] {
        assert!(parse(constraint).unwrap_err().to_string().contains("overflow"), "{constraint}");
    }
}
