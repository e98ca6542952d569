//! The lines of a `show` block, which say what a page puts on the screen.

use crate::Page;
use serde::de::DeserializeOwned;

const NAMES: &str =
    "step, view, exercise, allocator, target, regs, caller-saved, ssa and two-address";

pub(crate) fn apply(page: &mut Page, line: &str) -> Result<(), String> {
    if line.trim().is_empty() {
        return Ok(());
    }
    let (name, value) = line.split_once(':').ok_or("expected a setting, as in `regs: 3`")?;
    let (options, value) = (&mut page.options, value.trim());
    match name.trim() {
        "step" => page.cue = Some(value.into()),
        "view" => page.view = Some(value.to_lowercase().replace(' ', "-")),
        "exercise" => page.is_exercise = switch(value)?,
        "allocator" => options.allocator = named(value)?,
        "target" => options.target = named(value)?,
        "regs" => options.regs = number(value)?,
        "caller-saved" => options.caller_saved = Some(number(value)?),
        "ssa" => options.ssa = switch(value)?,
        "two-address" => options.two_address = switch(value)?,
        name => return Err(format!("there is no setting `{name}`, only {NAMES}")),
    }
    Ok(())
}

fn named<T: DeserializeOwned>(value: &str) -> Result<T, String> {
    serde_json::from_value(value.into()).map_err(|error| error.to_string())
}

fn number(value: &str) -> Result<u8, String> {
    value.parse().map_err(|_| format!("`{value}` is not a number of registers"))
}

fn switch(value: &str) -> Result<bool, String> {
    match value {
        "yes" | "true" => Ok(true),
        "no" | "false" => Ok(false),
        _ => Err(format!("expected yes or no, not `{value}`")),
    }
}
