//! An error and its causes as one message.

use std::error::Error;
use std::iter;

/// Joins `error` and its chain of sources with ": ".
pub fn format_error(error: &(dyn Error + 'static)) -> String {
    let messages: Vec<_> = iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect();
    messages.join(": ")
}
