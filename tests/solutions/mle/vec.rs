// A vector of 800 MB.
fn main() { std::hint::black_box(vec![1u64; 100_000_000]); }
