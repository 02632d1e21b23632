// Prints for ever.
fn main() { loop { println!("7"); } }
