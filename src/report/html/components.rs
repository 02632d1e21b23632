//! Elements that several sections of a page use.

use common::verdict::Verdict;
use maud::{Markup, html};

/// With JavaScript enabled, the browser does not parse the `noscript` content until `class.js` opens the dialog, so the
/// page of a large class loads quickly.
pub fn render_dialog(id: String, title: &str, body: Markup) -> Markup {
    html! {
        dialog id=(id) aria-label=(title) {
            form method="dialog" { h2 { (title) } button autofocus { "Close" } }
            div.dialog-body { noscript { (body) } }
        }
    }
}

pub fn render_badge(verdict: Verdict) -> Markup {
    html! { abbr.badge.(verdict) title=(describe_verdict(verdict).0) { (verdict) } }
}

/// Returns the full name of `verdict` and a short explanation.
pub fn describe_verdict(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Accepted => ("Accepted", "every output was correct"),
        Verdict::WrongAnswer => ("Wrong answer", "the program ran, but its output was incorrect"),
        Verdict::TimeLimit => ("Time limit exceeded", "the program was too slow or never finished"),
        Verdict::MemoryLimit => ("Memory limit exceeded", "the program used too much memory"),
        Verdict::OutputLimit => ("Output limit exceeded", "the program wrote too much output"),
        Verdict::RuntimeError => ("Runtime error", "the program crashed or exited with an error"),
        Verdict::CompileError => ("Compile error", "the program could not be built, so it did not run"),
    }
}

pub fn render_bar(value: f64, max_value: f64) -> Markup {
    let percent = if max_value > 0.0 { 100.0 * value / max_value } else { 0.0 };
    html! { span.bar.full[percent >= 100.0] style=(format!("--fill-amount:{percent:.1}%")) {} }
}
