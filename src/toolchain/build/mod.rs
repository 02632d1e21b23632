//! Builds a program. [`Builder`] is the entry point.

mod builder;
mod compiler;
mod invocation;
mod linker;
mod pipeline;
mod prebuilt;
mod self_test;

pub use builder::{BuildOptions, Builder};
pub use compiler::{COMPILER_MEMORY_BYTES, DEFAULT_COMPILE_TIME};
