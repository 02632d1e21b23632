//! The host system: executable formats, installed compilers and interpreters, and the environment of a program.

pub mod environment;
pub mod executable;
pub mod tools;
