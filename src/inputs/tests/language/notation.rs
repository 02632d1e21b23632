//! The notation of problem statements, compared with plain constraints on every small input.

use inputs::CompiledFormat;

use crate::parse_format;

/// Asserts that `notation` and `plain` accept the same inputs, among all that replace each `?` with a digit up to 4.
#[track_caller]
fn assert_equivalent(layout: &str, pattern: &str, pairs: &[(&str, &str)]) {
    let replace_digit = |text: String| (0..5).map(move |digit| text.replacen('?', &digit.to_string(), 1));
    let inputs = pattern
        .matches('?')
        .fold(vec![pattern.to_string()], |inputs, _| inputs.into_iter().flat_map(replace_digit).collect());
    for (notation, plain) in pairs {
        let [actual, expected] = [notation, plain].map(|constraint| {
            let format = parse_format(&format!("{layout}; {constraint}"));
            Vec::from_iter(inputs.iter().filter(|input| format.read(input.as_bytes()).is_ok()))
        });
        assert!(!expected.is_empty() && expected.len() < inputs.len(), "{plain}");
        assert_eq!(actual, expected, "{notation}");
    }
}

#[test]
fn reads_constraints_on_a_list() {
    let pairs = [
        (r"$1\leq A _ i\leq N\ (1\leq i\leq N)$", "1 <= A <= N"),
        (r"A _ {i} \lt N(0 \le i \lt N)", "A < N"),
        (r"A_i \gt 1 (2 \le i \le N)", "index(A) = 1 or A > 1"),
        (r"A_i \gt 1 (1 \le i < N)", "index(A) = N or A > 1"),
        (r"A_i \le i (0 \le i \le N - 1)", "A < index(A)"),
        (r"A_i \le A_{i+1} (1 \le i \le N - 1)", "nondecreasing(A)"),
        (r"A_i \in \lbrace 1,\ 3\rbrace \, (1 \le i \le N)", "A in {1, 3}"),
        (r"\displaystyle\sum_{k = 1}^N A_k = 4", "sum(A) = 4"),
        (r"\sum\limits_{i=1}^{N} A_i^2 \le {10}^1", "sum(A^2) <= 10"),
        (r"\sum \lvert A_i \rvert \le \min\{N, 2 ^ 2\}", "sum(A) <= 3"),
        (r"1 \le A_1 \lt A_2 \lt \dots \lt A_N \lt 5", "increasing(A); A >= 1"),
        (r"0 = A_1 &lt; \ldots &lt; A_N \le N", "increasing(A); A[1] = 0; A <= N"),
        (r"N > A_1 \ge \cdots \ge A_{N-1} \ge A_N", "nonincreasing(A); A < N"),
        (r"A_i \neq A_j (1 \le i < j \le N)", "distinct(A)"),
        (r"|A_i| \le 3 (i=1,2,\dots,N)", "A <= 3"),
        (r"A_i > 1 (i = 2, \dotsc, N)", "index(A) = 1 or A > 1"),
        (r"A_1 < A_2 < \dotsb < A_N", "increasing(A)"),
        (r"\displaystyle{\sum_{i=1}^{N} A_i} \leq 4", "sum(A) <= 4"),
        (r"A_i \neq A_j (2 \le i < j \le N)", "A[2] != A[3]"),
    ];
    assert_equivalent("N; A[N]; 3 <= N <= 4; 0 <= A <= 4", "3\n? ? ?", &pairs);
    let parents = [(r"1 \le P_i < i\ (2 \le i \le N)", "1 <= P <= index(P)")];
    assert_equivalent("N; P[N-1]; 2 <= N <= 4", "4\n? ? ?", &parents);
}

#[test]
fn reads_tuples_and_matrices() {
    let pairs = [
        (r"(A_i, B_i) \neq (1, 1)", "A != 1 or B != 1"),
        (r"(A_i,\ B_i) \neq (A_j,\ B_j)$ if $(i \neq j)$.", "distinct(A, B)"),
        (r"(A_i, B_i) = (1, N) (1 \le i \le N)", "A = 1; B = N"),
    ];
    assert_equivalent("N; repeat N { A B }; 1 <= N <= 2; 0 <= A, B <= 4", "2\n? ?\n? ?", &pairs);
    let pairs = [
        (r"A_{i,j} \le 2 (1 \le i, j \le N)", "A <= 2"),
        (r"\sum_{i=1}^N \sum_{j=1}^N A_{i,j} = 3", "sum(all A) = 3"),
        (r"\sum_{j=1}^N A_{i,j} = 3 (1 \le i \le N)", "sum(A) = 3"),
        (r"\sum_{j=1}^N j \cdot A_{i,j} = 4", "sum(index(A) * A) = 4"),
        (r"A_{i,j} \ne A_{k,l} ((i, j) \ne (k, l))", "distinct(all A)"),
        ("A[i][j] = 0 or A[j][i] = 0", "A[i][i] = 0; A[i][j] * A[j][i] = 0"),
    ];
    assert_equivalent("N; repeat N { A[N] }; 1 <= N <= 2; 0 <= A <= 4", "2\n? ?\n? ?", &pairs);
}

#[test]
fn refuses_notation_that_does_not_match_the_list() {
    for constraint in [
        r"\sum_{i=2}^N A_i = 4",
        r"\sum_{i=1}^N B_{i,j} = 4",
        r"A_2 < \dots < A_N",
        r"A_1 < \dots \le A_N",
        r"A_i > 0 (0 \le i \le N)",
        r"A_i > 0 (i = 1, 3, \dots, N)",
        r"A > 0 (2 \le i \le N)",
        r"(N, N) < (1, 2)",
        r"(A_1, \dots, A_N) \neq (1, \dots, N)",
    ] {
        let text = format!("N; A[N]; repeat N {{ B[N] }}; 2 <= N <= 4; 0 <= A, B <= 4; {constraint}");
        assert!(CompiledFormat::parse(&text).expect_err(constraint).get_help().is_some());
    }
}
