//! The figures of each workload and their means, as a table or as JSON.

use crate::measure::{Added, Times};
use serde_json::{Value, json};
use std::time::Duration;

const RATIOS: [&str; 5] =
    ["speed_vs_ion", "speed_vs_fastalloc", "cost_vs_ion", "count_vs_ion", "traced_vs_untraced"];

/// In the order of [`RATIOS`]. One that could not be measured is not a number.
type Ratios = [f64; RATIOS.len()];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A module that regscope's heuristics were tuned to.
    Tuned,
    Untuned,
    /// Programs for the teaching machine, which no mean includes.
    Bril,
}

pub struct Row {
    pub name: String,
    pub kind: Kind,
    pub instructions: usize,
    pub passes: Vec<Times>,
    pub ours: Added,
    pub ion: Added,
}

impl Row {
    /// The median pass, in nanoseconds for each source instruction.
    fn time(&self, of: fn(&Times) -> Option<Duration>) -> f64 {
        let mut times: Vec<_> = self.passes.iter().filter_map(of).collect();
        times.sort();
        let median = times.get(times.len() / 2);
        median.map_or(f64::NAN, |time| time.as_nanos() as f64 / self.instructions as f64)
    }

    fn our_time(&self) -> f64 {
        self.time(|pass| Some(pass.ours))
    }

    fn two_address_share(&self) -> f64 {
        self.time(|pass| Some(pass.ties)) / self.our_time()
    }

    fn ratios(&self) -> Ratios {
        [
            self.time(|pass| Some(pass.ion)) / self.our_time(),
            self.time(|pass| Some(pass.fastalloc)) / self.our_time(),
            self.ours.cost as f64 / self.ion.cost as f64,
            self.ours.count as f64 / self.ion.count as f64,
            self.time(|pass| pass.traced) / self.our_time(),
        ]
    }
}

/// Geometric.
fn mean(rows: &[Row], kinds: &[Kind]) -> Ratios {
    let all: Vec<_> =
        rows.iter().filter(|row| kinds.contains(&row.kind)).map(Row::ratios).collect();
    std::array::from_fn(|n| {
        (all.iter().map(|ratios| ratios[n].ln()).sum::<f64>() / all.len() as f64).exp()
    })
}

pub fn json(rows: &[Row]) -> Value {
    let named = |ratios: Ratios| Value::from_iter(RATIOS.into_iter().zip(ratios));
    let workload = |row: &Row| {
        let mut figures = named(row.ratios());
        figures["tuned"] = json!(row.kind == Kind::Tuned);
        figures["instructions"] = json!(row.instructions);
        figures["ns_per_instruction"] = json!(row.our_time());
        figures["two_address_share"] = json!(row.two_address_share());
        figures["cost"] = json!({ "ours": row.ours.cost, "ion": row.ion.cost });
        figures["count"] = json!({ "ours": row.ours.count, "ion": row.ion.count });
        (row.name.clone(), figures)
    };
    let mut report = named(mean(rows, &[Kind::Tuned, Kind::Untuned]));
    report["tuned"] = named(mean(rows, &[Kind::Tuned]));
    report["untuned"] = named(mean(rows, &[Kind::Untuned]));
    report["workloads"] = rows.iter().map(workload).collect();
    report
}

pub fn print_table(rows: &[Row]) {
    let print = |start: String, ratios: Ratios| {
        let cell = |ratio: f64| if ratio.is_nan() { "-".into() } else { format!("{ratio:.2}×") };
        println!("{start:<66}{}", ratios.map(|ratio| format!("{:>11}", cell(ratio))).concat());
    };
    println!(
        "{:46}{:>20}{:>22}{:>22}{:>11}",
        "", "added by", "speed against", "against Ion's", "time"
    );
    println!(
        "{:<16}{:>12}{:>8}{:>10}{:>10}{:>10}{:>11}{:>11}{:>11}{:>11}{:>11}",
        "workload",
        "instructions",
        "ns each",
        "on ties",
        "regscope",
        "Ion",
        "Ion",
        "Fastalloc",
        "cost",
        "count",
        "traced"
    );
    for row @ Row { name, instructions, ours, ion, .. } in rows {
        let name = format!("{name}{}", if row.kind == Kind::Tuned { " (tuned)" } else { "" });
        let ties = 100.0 * row.two_address_share();
        let (time, ours, ion) = (row.our_time(), ours.count, ion.count);
        print(
            format!("{name:<16}{instructions:>12}{time:>8.0}{ties:>9.0}%{ours:>10}{ion:>10}"),
            row.ratios(),
        );
    }
    print("geometric mean of the modules that were tuned to".into(), mean(rows, &[Kind::Tuned]));
    print("of the other modules".into(), mean(rows, &[Kind::Untuned]));
    print("of all modules".into(), mean(rows, &[Kind::Tuned, Kind::Untuned]));
}
