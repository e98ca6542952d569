//! Object files and assembly, linked by `cc`: alone, and with C on both sides of them.

mod symbols;

use crate::support::{agree, on_x64, random_unit, read};
use regscope_driver::{Artefact, Unit};
use regscope_formats::Language;
use regscope_ir::random::Shape;
use std::process::{Command, Output};
use tempfile::TempDir;

const ARTEFACTS: [(Artefact, &str); 2] = [(Artefact::Object, "x.o"), (Artefact::Assembly, "x.s")];

/// A folder with an `a.out` made of the unit and, unless it is empty, the C.
fn link(
    unit: &Unit,
    regs: u8,
    (artefact, name): (Artefact, &str),
    c: &str,
    flags: &[&str],
) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let compiled = unit.compile(None, &on_x64(regs), artefact).unwrap();
    std::fs::write(folder.path().join(name), compiled).unwrap();
    std::fs::write(folder.path().join("c.c"), c).unwrap();
    let mut cc = Command::new("cc");
    cc.args(flags).arg(name).args((!c.is_empty()).then_some("c.c")).current_dir(&folder);
    let complaints = cc.output().unwrap().stderr;
    assert_eq!(String::from_utf8_lossy(&complaints), "", "{name}");
    folder
}

fn run(folder: &TempDir, args: &[&str]) -> (Option<i32>, String) {
    let Output { status, stdout, stderr } =
        Command::new(folder.path().join("a.out")).args(args).output().unwrap();
    (status.code(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

fn prints(unit: &Unit, c: &str, expected: &str) {
    for (regs, artefact) in [4, 14].into_iter().flat_map(|regs| ARTEFACTS.map(|a| (regs, a))) {
        assert_eq!(run(&link(unit, regs, artefact, c, &[]), &[]), (Some(0), expected.into()));
    }
}

#[test]
fn random_programs_link_alone_and_print_what_their_source_does() {
    for seed in 0..4 {
        let unit = random_unit(seed, &Shape { blocks: 30, ..Shape::default() });
        prints(&unit, "", &agree(&unit, &on_x64(14), &[]));
    }
}

#[test]
fn an_executable_checks_its_arguments_and_reports_failure() {
    let unit = read(
        "fn main(a: i8, b: bool) { print `odd %name`(a), b }\nfn `odd %name`(a) { return 100 / a }",
    );
    for artefact in ARTEFACTS {
        let program = link(&unit, 14, artefact, "", &[]);
        assert_eq!(run(&program, &["-5", "true"]), (Some(0), "-20 true\n".into()));
        assert_eq!(run(&program, &["0", "true"]), (Some(1), "error: division by zero\n".into()));
        for (args, complaint) in [
            (&["1"][..], "a.out <a: i8> <b: bool>\n"),
            (&["256", "true"], "`256` is not an integer that fits\n"),
            (&["1x", "true"], "`1x` is not an integer that fits\n"),
            (&["", "true"], "`` is not an integer that fits\n"),
            (&["1", "yes"], "`yes` is not `true` or `false`\n"),
        ] {
            let (status, text) = run(&program, args);
            assert!(status == Some(1) && text.ends_with(complaint), "{text}");
        }
    }
}

/// `guarded` calls `mix` with a sentinel in each callee-saved register, and counts those it lost.
const HARNESS: &str = r#"
#include <stdint.h>
#include <stdio.h>
#define TEN(T, x) T x##0, T x##1, T x##2, T x##3, T x##4, T x##5, T x##6, T x##7, T x##8, T x##9
double mix(TEN(long, i), TEN(double, f));
long lost;
double back(TEN(long, i), TEN(double, f), signed char narrow) {
    printf("%ld %ld %ld %ld %ld %g %g %g %g %d, aligned %d\n", i0, i5, i6, i7, i9, f0, f7, f8, f9,
           narrow, (uintptr_t)__builtin_frame_address(0) % 16 == 0);
    return i1 + i2 + i3 + i4 + i8 + f1 + f2 + f3 + f4 + f5 + f6;
}
double guarded(TEN(long, i), TEN(double, f));
__asm__(".data\n saved: .zero 56\n .text\n guarded: popq saved(%rip)\n .set n, 1\n"
        ".irp r, rbx, rbp, r12, r13, r14, r15\n"
        "movq %\\r, saved + 8 * n(%rip)\n movq $-1000 * n, %\\r\n .set n, n + 1\n .endr\n"
        "call mix\n .set n, 1\n"
        ".irp r, rbx, rbp, r12, r13, r14, r15\n"
        "cmpq $-1000 * n, %\\r\n je 1f\n incq lost(%rip)\n"
        "1: movq saved + 8 * n(%rip), %\\r\n .set n, n + 1\n .endr\n"
        "jmp *saved(%rip)\n");
int main(void) {
    double sum = guarded(0, 1, 2, 3, 4, 5, 6, 7, 8, 1L << 40, .5, 1, 2, 3, 4, 5, 6, 7.5, 8.5, 9.5);
    printf("%.1f, lost %ld\n", sum, lost);
}
"#;

#[test]
fn c_calls_and_is_called_with_stack_arguments_and_keeps_its_registers() {
    let ten = |pattern: &str| Vec::from_iter((0..10).map(|n| pattern.replace('#', &n.to_string())));
    let reversed = |pattern| Vec::from_iter(ten(pattern).into_iter().rev()).join(", ");
    let text = format!(
        "fn mix({}, {}): f64 {{ r: f64 = call back({}, {}, i8(i1 - 258))\n return r + ({}) + {} }}",
        ten("i#").join(", "),
        ten("f#: f64").join(", "),
        reversed("i#"),
        reversed("f#"),
        ten("i#").join(" + "),
        ten("f#").join(" + "),
    );
    let expected = "1099511627776 4 3 2 0 9.5 2 1 0.5 -1, aligned 1\n1099511627920.0, lost 0\n";
    prints(&read(&text), HARNESS, expected);
}

const MODULE: &str = r#"
@count = global i32 5
@zeros = internal global [100 x i64] zeroinitializer
@.text = private constant [3 x i8] c"hi\00"
@table = constant [2 x ptr] [ptr getelementptr (i8, ptr @.text, i64 1), ptr @twice]
@theirs = external global i32
@overridden = weak global i32 1
declare extern_weak void @absent()
declare i32 @vprintf(ptr, ptr)
declare void @llvm.va_start(ptr)

define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define i32 @sum() {
  %a = load i32, ptr @count
  %b = load i32, ptr @theirs
  %c = load i32, ptr @overridden
  store i32 %a, ptr getelementptr (i8, ptr @zeros, i64 796)
  %d = load i32, ptr getelementptr (i8, ptr @zeros, i64 796)
  %missing = icmp eq ptr @absent, null
  %e = zext i1 %missing to i32
  %s = add i32 %b, %c
  %t = add i32 %s, %d
  %u = add i32 %t, %e
  ret i32 %u
}

define void @say(double %skipped, ptr %format, ...) {
  %list = alloca [24 x i8], align 16
  call void @llvm.va_start(ptr %list)
  %n = call i32 @vprintf(ptr %format, ptr %list)
  ret void
}
"#;

#[test]
fn an_llvm_module_shares_data_and_variadic_functions_with_c() {
    let c = r#"
        extern int count; extern struct { char *text; int (*twice)(int); } const table;
        int theirs = 100, overridden = 20, sum(void); void say(double, const char *, ...);
        int main(void) {
            count++;
            say(0, "%d %s %d %d %d %d %d %g %g %g %g %g %g %g %g\n", sum(), table.text,
                table.twice(4), 4, 5, 6, 7, 1., 2., 3., 4., 5., 6., 7., 8.);
        }"#;
    let unit = Unit::read(MODULE, Language::Llvm).unwrap();
    prints(&unit, c, "127 i 8 4 5 6 7 1 2 3 4 5 6 7 8\n");
    ARTEFACTS.into_iter().for_each(|artefact| drop(link(&unit, 14, artefact, "", &["-shared"])));
}

#[test]
fn a_value_keeps_its_slot_for_the_second_return_of_setjmp() {
    let each =
        |pattern: &str| String::from_iter((1..7).map(|n| pattern.replace('#', &n.to_string())));
    let text = format!(
        "declare i32 @_setjmp(ptr)\ndeclare i64 @next()\ndeclare void @show(i64)
         define void @twice(ptr %state) {{\n{}
           %again = call i32 @_setjmp(ptr %state)
           %first = icmp eq i32 %again, 0
           br i1 %first, label %once, label %later
         later:\n{} ret void
         once:\n{}{} call void @show(i64 0)\n ret void\n}}",
        each("%a# = call i64 @next()\n"),
        each("call void @show(i64 %a#)\n"),
        each("%b# = call i64 @next()\n"),
        each("call void @show(i64 %b#)\n"),
    );
    let c = r#"#include <setjmp.h>
        #include <stdio.h>
        jmp_buf state; long n; void twice(jmp_buf);
        long next(void) { return ++n; }
        void show(long x) { if (x == 0) _longjmp(state, 1); printf("%ld ", x); }
        int main(void) { twice(state); }"#;
    prints(&Unit::read(&text, Language::Llvm).unwrap(), c, "7 8 9 10 11 12 1 2 3 4 5 6 ");
}

#[test]
fn a_module_with_an_unsupported_function_is_refused_by_name() {
    let text = "define i128 @wide(i128 %x) {\n ret i128 %x\n}\ndefine void @fine() {\n ret void\n}";
    let unit = Unit::read(text, Language::Llvm).unwrap();
    let error = unit.compile(None, &on_x64(14), Artefact::Object).unwrap_err();
    assert!(error.message.starts_with("`wide` cannot be compiled"), "{error}");
}

#[test]
fn large_structs_pass_by_value_and_return_through_a_pointer_in_both_directions() {
    let text = "%S = type { i64, i32, [9 x i8], double }
        define void @mine(ptr sret(%S) %out, i64 %k, ptr byval(%S) align 8 %s, i64 %l) {
          %own = alloca %S
          %sum = add i64 %k, %l
          store i64 %sum, ptr %s
          call void @theirs(ptr sret(%S) %own, ptr byval(%S) align 8 %s, i32 2)
          call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %own, i64 32, i1 false)
          %kept = load i64, ptr %s
          store i64 %kept, ptr %out
          ret void
        }";
    let c = r#"#include <stdio.h>
        typedef struct { long a; int b; char c[9]; double d; } S;
        S mine(long, S, long);
        S theirs(S s, int by) { s.b += s.a; s.a = -1; s.c[0]++; s.d *= by; return s; }
        int main(void) {
            S s = {1, 2, "abcdefgh", 1.25}, r = mine(30, s, 10);
            printf("%ld %d %s %g, %ld", r.a, r.b, r.c, r.d, s.a);
        }"#;
    prints(&Unit::read(text, Language::Llvm).unwrap(), c, "40 42 bbcdefgh 2.5, 1");
}
