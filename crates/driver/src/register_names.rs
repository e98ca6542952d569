//! What the teaching machine's registers are called in one function.
//!
//! They count from `r0` and `f0`. A fragment that names numbered registers but not `r0` counts
//! from `r1`, as Appel does. Each x86 name is a register of its own beside the K that are handed
//! out, as `rax` is in *Essentials of Compilation*.

use regscope_core::{Class, Reg};
use regscope_ir::Function;

pub struct RegisterNames {
    count: u8,
    first_number: u8,
    /// The x86 names, which take each class's registers from the last one down.
    foreign: [Vec<String>; 2],
}

fn numbered(name: &str) -> Option<(Class, u8)> {
    let class = if name.starts_with('f') { Class::Float } else { Class::Int };
    Some((class, name.strip_prefix(['r', 'f'])?.parse().ok()?))
}

impl RegisterNames {
    pub fn new(function: &Function, count: u8) -> Self {
        let named = || function.variables.iter().filter_map(|var| var.register.as_deref());
        // `r8` is an x86 name only in the company of others.
        let is_x86 = named().any(|name| numbered(name).is_none());
        let is_foreign = |name: &&str| {
            numbered(name).is_none_or(|(class, n)| is_x86 && class == Class::Int && n >= 8)
        };
        let mut foreign = [Vec::new(), Vec::new()];
        for name in named().filter(is_foreign) {
            foreign[usize::from(name.starts_with("xmm"))].push(name.to_string());
        }
        let own = named().filter(|name| !is_foreign(name)).filter_map(numbered);
        let lowest = own.filter(|&(class, _)| class == Class::Int).map(|(_, n)| n).min();
        let first_number = u8::from(function.fragment && lowest.is_some_and(|n| n > 0));
        Self { count, first_number, foreign }
    }

    pub fn name(&self, reg: Reg) -> String {
        let from_last = usize::from(Reg::PER_CLASS - 1 - reg.number());
        match (self.foreign[reg.class() as usize].get(from_last), reg.class()) {
            (Some(name), _) => name.clone(),
            (None, Class::Int) => format!("r{}", reg.number() + self.first_number),
            (None, Class::Float) => format!("f{}", reg.number()),
        }
    }

    pub fn find(&self, name: &str) -> Result<Reg, String> {
        for (class, names) in [Class::Int, Class::Float].into_iter().zip(&self.foreign) {
            let Some(index) = names.iter().position(|other| other == name) else { continue };
            let most = usize::from(Reg::PER_CLASS).saturating_sub(names.len());
            if usize::from(self.count) > most {
                return Err(format!("beside `{name}` there is room for at most {most} registers"));
            }
            return Ok(Reg::new(class, Reg::PER_CLASS - 1 - index as u8));
        }
        let class = numbered(name).map_or(Class::Int, |(class, _)| class);
        let mut regs = (0..self.count).map(|number| Reg::new(class, number));
        regs.find(|&reg| self.name(reg) == name).ok_or_else(|| {
            let [first, last] = [0, self.count - 1].map(|n| self.name(Reg::new(class, n)));
            format!("the program names `{name}`, but the machine has only {first} to {last}")
        })
    }
}
