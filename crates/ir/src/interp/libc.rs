//! The few C functions that example programs call. Any other is an error that names it.

use std::io::Write;

use super::arithmetic::float_result;
use super::memory::Region;
use super::{Fault, Interpreter, emit, format, hooks};
use crate::Type;

/// The value of C's `stdout`, the only stream.
pub(super) const STDOUT: u64 = 1;
const WHOLE: usize = usize::MAX;

fn float_function(name: &str) -> Option<fn(f64, f64) -> f64> {
    Some(match name {
        "sqrt" => |x, _| x.sqrt(),
        "fabs" => |x, _| x.abs(),
        "floor" => |x, _| x.floor(),
        "ceil" => |x, _| x.ceil(),
        "trunc" => |x, _| x.trunc(),
        "round" => |x, _| x.round(),
        "pow" => f64::powf,
        "fmin" => f64::min,
        "fmax" => f64::max,
        "fmod" => |x, y| x % y,
        _ => return None,
    })
}

impl Interpreter<'_> {
    pub(super) fn call_library(
        &mut self,
        name: &str,
        args: &[u64],
        out: &mut dyn Write,
    ) -> Result<u64, Fault> {
        let (stem, ty) = name.strip_suffix('f').map_or((name, Type::F64), |stem| (stem, Type::F32));
        if let (Some(function), [first, ..]) = (float_function(stem), args) {
            return Ok(float_result(
                ty,
                function(ty.float(*first), ty.float(args[args.len() - 1])),
            ));
        }
        let mut print = |bytes: &[u8]| emit(out, bytes).map(|()| bytes.len() as u64);
        match (name, args) {
            ("printf", [text, args @ ..]) | ("fprintf", [STDOUT, text, args @ ..]) => {
                print(&format::printf(&self.memory, *text, args, self.module.c_long())?)
            }
            ("putchar", [c]) | ("putc" | "fputc", [c, STDOUT]) => {
                print(&[*c as u8]).map(|_| c & 0xff)
            }
            ("puts", [text]) => print(&[&self.memory.c_string(*text, WHOLE)?[..], b"\n"].concat()),
            ("fflush", [_]) => Ok(0),
            ("abs", [x]) => Ok(Type::I32.signed(*x).unsigned_abs()),
            ("labs", &[x]) => Ok((x as i64).unsigned_abs()),
            ("atexit", &[function]) => self.at_exit(function, 0),
            ("__cxa_atexit", &[function, argument, _]) => self.at_exit(function, argument),
            _ if hooks::STREAM_SET_UP.contains(&name) => Ok(0),
            ("abort", []) => Err("the program called `abort`".into()),
            _ => self.call_memory_library(name, args),
        }
    }

    fn at_exit(&mut self, function: u64, argument: u64) -> Result<u64, Fault> {
        self.memory.charge(size_of::<[u64; 2]>() as u64)?;
        self.hooks.at_exit.push((function, argument));
        Ok(0)
    }

    fn call_memory_library(&mut self, name: &str, args: &[u64]) -> Result<u64, Fault> {
        let memory = &mut self.memory;
        match (name, args) {
            ("malloc", &[size]) | ("realloc", &[0, size]) => memory.allocate(size, Region::Heap),
            ("calloc", &[count, size]) => memory.allocate(count.saturating_mul(size), Region::Heap),
            ("realloc", &[old, size]) => {
                let (bytes, new) =
                    (memory.take(old, Region::Heap)?, memory.allocate(size, Region::Heap)?);
                memory.write(new, &bytes[..bytes.len().min(size as usize)]).map(|()| new)
            }
            ("free", [0]) | ("memcmp" | "bcmp", [_, _, 0]) => Ok(0),
            ("free", &[address]) => memory.free(address, Region::Heap).map(|()| 0),
            ("memcpy" | "memmove" | "memset", &[to, _, 0]) => Ok(to),
            ("memcpy" | "memmove", &[to, from, size]) => {
                let bytes = memory.bytes(from, size)?.to_vec();
                memory.write(to, &bytes).map(|()| to)
            }
            ("memset", &[to, byte, size]) => {
                memory.bytes_mut(to, size)?.fill(byte as u8);
                Ok(to)
            }
            ("memcmp" | "bcmp", &[a, b, size]) => {
                Ok(memory.bytes(a, size)?.cmp(memory.bytes(b, size)?) as u64)
            }
            ("memchr", &[text, byte, size]) => {
                let found = memory.bytes(text, size)?.iter().position(|b| *b == byte as u8);
                Ok(found.map_or(0, |offset| text + offset as u64))
            }
            ("strlen", &[text]) => Ok(memory.c_string(text, WHOLE)?.len() as u64),
            ("strcmp", &[a, b]) => {
                Ok(memory.c_string(a, WHOLE)?.cmp(&memory.c_string(b, WHOLE)?) as u64)
            }
            _ => Err(undefined(name)),
        }
    }
}

pub(super) fn undefined(name: &str) -> Fault {
    format!("the program calls `{name}`, which neither it nor the interpreter defines")
}
