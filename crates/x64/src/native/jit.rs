//! Runs a program from memory. Its pages are written first and made executable afterwards.
//!
//! It runs in a child process, so a wild pointer cannot harm the caller, and its output arrives
//! through a pipe. The runtime leaves the outcome in a page that the two share.

#![allow(unsafe_code)]

use super::encode::{Target, Text};
use super::runtime::{OUTCOME, Outcome};
use super::{Program, refusal};
use crate::text::link_name;
use regscope_ir::interp::Ending;
use regscope_ir::{Definition, Diagnostic, Linkage, Symbol, SymbolId};
use std::ffi::{CString, c_char, c_int};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

const PAGE: usize = 4096;
const WORD: usize = 8;

type Main = unsafe extern "C" fn(c_int, *const *const c_char) -> c_int;

/// Zeroed pages, which begin readable and writable.
struct Pages(*mut u8, usize);

fn checked(status: c_int) -> io::Result<c_int> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(status) }
}

impl Pages {
    fn new(len: usize, sharing: c_int) -> io::Result<Self> {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, sharing | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping replaces nothing.
        match unsafe { libc::mmap(std::ptr::null_mut(), len, access, flags, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Self(start.cast(), len)),
        }
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: the pages are readable and initialised for as long as they are mapped.
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }

    /// Has `fill` write all the pages, and then trades writing for executing in the first `code`.
    fn filled(self, code: usize, fill: impl FnOnce(&mut [u8])) -> io::Result<Self> {
        // SAFETY: `self` owns the pages, and nothing borrows them once they are protected.
        checked(unsafe {
            fill(std::slice::from_raw_parts_mut(self.0, self.1));
            libc::mprotect(self.0.cast(), code, libc::PROT_READ | libc::PROT_EXEC)
        })?;
        Ok(self)
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: `self` owns the mapping.
        unsafe { libc::munmap(self.0.cast(), self.1) };
    }
}

/// The address of something in the C library, which the mathematical library depends on.
fn look_up(symbol: &Symbol) -> Result<usize, Diagnostic> {
    let name = CString::new(link_name(symbol)).expect("odd characters are spelt out");
    // SAFETY: both names end in a zero, and the library stays loaded.
    let find = |library| unsafe { libc::dlsym(library, name.as_ptr()) } as usize;
    let address = match find(libc::RTLD_DEFAULT) {
        0 => find(unsafe { libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_NOW) }),
        found => found,
    };
    if address == 0 && symbol.linkage != Linkage::Weak {
        let name = &symbol.name;
        return Err(refusal(format!("neither the program nor the C library defines `{name}`")));
    }
    Ok(address)
}

fn failed(error: io::Error) -> Diagnostic {
    refusal(format!("cannot run machine code: {error}"))
}

impl Program<'_> {
    /// Runs a program that was given the runtime and an entry.
    pub fn run(&self, args: &[String], out: &mut dyn Write) -> Result<Ending, Diagnostic> {
        let outcome = Pages::new(PAGE, libc::MAP_SHARED).map_err(failed)?;
        let (_image, addresses) = self.load(&outcome)?;
        let main = self.used().find(|&id| self.module.symbol(id).name == "main");
        let main = addresses[main.ok_or_else(|| refusal("the program has no `main`"))?.index()];
        let words = ["main"].into_iter().chain(args.iter().map(String::as_str)).map(CString::new);
        let words: Vec<_> =
            words.collect::<Result<_, _>>().map_err(|error| failed(error.into()))?;
        // SAFETY: the runtime's `main` has C's signature, and `_image` keeps it mapped.
        let status = run_apart(unsafe { std::mem::transmute::<usize, Main>(main) }, &words, out)?;
        match (Outcome::read(outcome.bytes()), status.code()) {
            (Outcome::Returned(bits), _) => Ok(Ending::Returned(bits)),
            (Outcome::Failed(diagnostic), _) => Err(diagnostic),
            (Outcome::Unknown, Some(code)) => Ok(Ending::Exited(code)),
            (Outcome::Unknown, None) => Err(refusal(format!("the program ended with {status}"))),
        }
    }

    /// Maps the code, then a global offset table with an entry for each symbol, then the data.
    fn load(&self, outcome: &Pages) -> Result<(Pages, Vec<usize>), Diagnostic> {
        let text = self.encode();
        let table = text.bytes.len().next_multiple_of(PAGE);
        let data = self.data().map(|(_, data, _)| data.size as usize + data.align as usize + 1);
        let data_start = table + WORD * self.module.symbols.len();
        let pages =
            Pages::new(data_start + data.sum::<usize>(), libc::MAP_PRIVATE).map_err(failed)?;
        let base = pages.0 as usize;
        let mut addresses = vec![0; self.module.symbols.len()];
        text.functions.iter().for_each(|(id, bytes)| addresses[id.index()] = base + bytes.start);
        let mut next = base + data_start;
        for id in self.used() {
            match &self.module.symbol(id).definition {
                Definition::Data(data) => {
                    addresses[id.index()] = next.next_multiple_of(data.align.max(1) as usize);
                    next = addresses[id.index()] + data.size.max(1) as usize;
                }
                Definition::External => addresses[id.index()] = look_up(self.module.symbol(id))?,
                _ => {}
            }
        }
        let pages = pages.filled(table, |image| {
            let mut write = |at: usize, bytes: &[u8]| {
                image[at - base..][..bytes.len()].copy_from_slice(bytes);
            };
            self.link(&text, base, base + table, &addresses, &mut write);
            write(addresses[self.routines[OUTCOME].index()], &(outcome.0 as usize).to_le_bytes());
        });
        Ok((pages.map_err(failed)?, addresses))
    }

    fn link(
        &self,
        text: &Text,
        base: usize,
        table: usize,
        addresses: &[usize],
        write: &mut impl FnMut(usize, &[u8]),
    ) {
        let entry = |symbol: SymbolId| table + WORD * symbol.index();
        write(base, &text.bytes);
        self.used().for_each(|id| write(entry(id), &addresses[id.index()].to_le_bytes()));
        for relocation in &text.relocations {
            let target = match relocation.target {
                Target::Entry { .. } => entry(relocation.symbol),
                Target::Symbol | Target::Callee => addresses[relocation.symbol.index()],
            };
            let distance = target as i64 + relocation.addend - (base + relocation.at) as i64;
            write(base + relocation.at, &(distance as i32).to_le_bytes());
        }
        for (id, data, _) in self.data() {
            write(addresses[id.index()], &data.bytes);
            for relocation in &data.relocations {
                let target =
                    (addresses[relocation.target.index()] as i64).wrapping_add(relocation.addend);
                write(addresses[id.index()] + relocation.offset as usize, &target.to_le_bytes());
            }
        }
    }
}

/// Calls `main` in a child process, and copies what it prints to `out`.
fn run_apart(main: Main, words: &[CString], out: &mut dyn Write) -> Result<ExitStatus, Diagnostic> {
    let argv = Vec::from_iter(words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]));
    let (mut reader, writer) = io::pipe().map_err(failed)?;
    // SAFETY: the child runs only the program and the C library, which prepares itself for `fork`.
    let child = checked(unsafe { libc::fork() }).map_err(failed)?;
    if child == 0 {
        // SAFETY: as above; and the child never returns to Rust.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::dup2(writer.as_raw_fd(), libc::STDOUT_FILENO);
            // Otherwise it would hold open the pipes of other threads' programs.
            libc::syscall(libc::SYS_close_range, libc::STDERR_FILENO + 1, u32::MAX, 0);
            libc::_exit(main(words.len() as c_int, argv.as_ptr()));
        }
    }
    drop(writer);
    let (copied, mut status) = (io::copy(&mut reader, out), 0);
    // SAFETY: the child is ours, and is not yet reaped.
    let reaped = unsafe {
        if copied.is_err() {
            libc::kill(child, libc::SIGKILL);
        }
        libc::waitpid(child, &mut status, 0)
    };
    copied.map_err(|error| refusal(format!("cannot write the output: {error}")))?;
    checked(reaped).map(|_| ExitStatus::from_raw(status)).map_err(failed)
}
