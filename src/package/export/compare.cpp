// Compares the output with the answer, token by token.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

// The arguments are INPUT ANSWER with the output on stdin if this is set, and otherwise testlib's INPUT OUTPUT ANSWER.
const bool IS_ICPC = false;
// Whether whitespace must match too.
const bool EXACT = false;
// Whether line breaks and inner spaces must match. With EXACT, only the line terminators may differ.
const bool COMPARE_LINES = false;
const bool IGNORE_CASE = false;
// A number matches if its error is within either tolerance. If both are negative, numbers are compared as text.
const double ABSOLUTE_TOLERANCE = -1;
const double RELATIVE_TOLERANCE = -1;

static bool parse_number(const std::string &token, double &number) {
    char *end;
    number = std::strtod(token.c_str(), &end);
    const bool is_decimal = token.find_first_not_of("0123456789+-.eE") == std::string::npos;
    return is_decimal && *end == '\0' && std::isfinite(number);
}

static bool tokens_match(const std::string &expected, const std::string &actual) {
    const auto chars_match = [](unsigned char a, unsigned char b) {
        return IGNORE_CASE ? std::tolower(a) == std::tolower(b) : a == b;
    };
    if (expected.size() == actual.size() && std::equal(expected.begin(), expected.end(), actual.begin(), chars_match))
        return true;
    double expected_value, actual_value;
    if (ABSOLUTE_TOLERANCE < 0 && RELATIVE_TOLERANCE < 0) return false;
    if (!parse_number(expected, expected_value) || !parse_number(actual, actual_value)) return false;
    const double tolerance = std::max({0.0, ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * std::fabs(expected_value)});
    return std::fabs(expected_value - actual_value) <= tolerance * (1 + 1e-9);
}

// Reads the longest run of whitespace if `is_gap` is set, and otherwise the longest run of other bytes.
static std::string read_run(std::FILE *file, bool is_gap) {
    std::string run;
    int byte;
    while ((byte = std::getc(file)) != EOF && (std::isspace(byte) != 0) == is_gap) run += static_cast<char>(byte);
    std::ungetc(byte, file);
    return run;
}

// Returns the part of the whitespace `gap` that must match.
static std::string normalize_gap(const std::string &gap, bool is_at_eof) {
    if (!EXACT && (!COMPARE_LINES || is_at_eof)) return "";
    if (!COMPARE_LINES) return gap;
    std::string result;
    for (const char byte : gap) {
        if (byte == '\n' && !EXACT) result.erase(result.rfind('\n') + 1);
        if (byte == '\n' && !result.empty() && result.back() == '\r') result.pop_back();
        result += byte;
    }
    if (is_at_eof && !result.empty() && result.back() == '\n') result.pop_back();
    return result;
}

int main(int argc, char **argv) {
    if (argc < 4) return 3;
    std::FILE *output = IS_ICPC ? stdin : std::fopen(argv[2], "rb"), *answer = std::fopen(argv[IS_ICPC ? 2 : 3], "rb");
    if (!output || !answer) return 3;
    for (long token_number = 1;; token_number++) {
        const std::string expected_gap = read_run(answer, true), expected = read_run(answer, false);
        const std::string actual_gap = read_run(output, true), actual = read_run(output, false);
        const bool is_at_eof = expected.empty();
        if (is_at_eof != actual.empty() || !tokens_match(expected, actual)) {
            std::fprintf(stderr, "wrong answer token %ld differs\n", token_number);
            return IS_ICPC ? 43 : 1;
        }
        if (normalize_gap(expected_gap, is_at_eof) != normalize_gap(actual_gap, is_at_eof)) {
            std::fprintf(stderr, "wrong answer the whitespace before token %ld differs\n", token_number);
            return IS_ICPC ? 43 : 1;
        }
        if (is_at_eof) {
            std::fprintf(stderr, "ok %ld tokens\n", token_number - 1);
            return IS_ICPC ? 42 : 0;
        }
    }
}
