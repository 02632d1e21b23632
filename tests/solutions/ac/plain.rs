// Breadth-first search in Rust.
use std::collections::VecDeque;
use std::io::{read_to_string, stdin};

fn main() {
    let text = read_to_string(stdin()).unwrap();
    let v: Vec<usize> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let (n, m) = (v[0], v[1]);
    let (cells, ends) = v[2..].split_at(n * m);
    let mut steps = vec![99999999; n * m];
    let mut queue = VecDeque::from([(ends[0] - 1, ends[1] - 1)]);
    steps[(ends[0] - 1) * m + ends[1] - 1] = 0;
    while let Some((r, c)) = queue.pop_front() {
        for (y, x) in [(r, c + 1), (r + 1, c), (r, c.wrapping_sub(1)), (r.wrapping_sub(1), c)] {
            if y < n && x < m && cells[y * m + x] == 0 && steps[y * m + x] == 99999999 {
                steps[y * m + x] = steps[r * m + c] + 1;
                queue.push_back((y, x));
            }
        }
    }
    println!("{}", steps[(ends[2] - 1) * m + ends[3] - 1]);
}
