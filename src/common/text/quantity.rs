//! Formats sizes, durations and counts.

use std::time::Duration;

pub fn format_size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).to_string().replace(".0 ", " ")
}

pub fn format_duration(duration: Duration) -> String {
    let (amount, unit) = match duration.as_secs_f64() {
        seconds @ 1.0.. => (format!("{seconds:.2}"), "s"),
        seconds => (format!("{:.1}", seconds * 1000.0), "ms"),
    };
    format!("{} {unit}", amount.trim_end_matches('0').trim_end_matches('.'))
}

/// Appends `noun`, pluralised: "1 case", "2 cases".
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn omits_trailing_zeros() {
        assert_eq!(format_duration(Duration::from_secs(10)), "10 s");
        assert_eq!(format_duration(Duration::from_micros(100_040)), "100 ms");
        assert_eq!(format_duration(Duration::ZERO), "0 ms");
        assert_eq!(format_size(256 << 20), "256 MiB");
    }
}
