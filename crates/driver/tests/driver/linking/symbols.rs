//! What an LLVM module says to the linker, and what runs before and after its `main`.

use super::{ARTEFACTS, link, prints};
use crate::support::{agree, on_x64};
use regscope_driver::{Artefact, Engine, Unit};
use regscope_formats::Language;
use std::process::Command;

fn llvm(text: &str) -> Unit {
    Unit::read(text, Language::Llvm).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

/// Each function prints its one-letter name.
fn with_hooks(ending: &str) -> Unit {
    let list = |name, hooks: [(u16, char); 3]| {
        let entry = |(priority, f)| format!("%hook {{ i32 {priority}, ptr @{f}, ptr null }}");
        format!(
            "@llvm.global_{name} = appending global [3 x %hook] [{}]\n",
            hooks.map(entry).join(", ")
        )
    };
    let function = |name: char| {
        format!(
            "define internal void @{name}() {{\ncall i32 @putchar(i32 {})\nret void\n}}\n",
            name as u8
        )
    };
    llvm(&format!(
        "%hook = type {{ i32, ptr, ptr }}\n@__dso_handle = external hidden global i8\n{}{}{}
         define i32 @main() {{
           call i32 @__cxa_atexit(ptr @e, ptr null, ptr @__dso_handle)
           call void @d()
           {ending}
         }}",
        list("ctors", [(65535, 'b'), (200, 'a'), (65535, 'c')]),
        list("dtors", [(65535, 'g'), (200, 'h'), (65535, 'f')]),
        String::from_iter(('a'..='h').map(function)),
    ))
}

#[test]
fn constructors_and_destructors_run_in_order_in_every_engine() {
    for ending in ["ret i32 0", "call void @exit(i32 0)\nunreachable"] {
        let unit = with_hooks(ending);
        assert_eq!(agree(&unit, &on_x64(14), &[]), "abcdefgh");
        prints(&unit, "", "abcdefgh");
    }
}

#[test]
fn a_constructor_that_cannot_run_is_not_passed_over() {
    let main = "define void @f() {\nret void\n}\ndefine i32 @main() {\nret i32 0\n}";
    for (start, name) in [
        ("@early = internal constant ptr @f, section \".init_array\"", "`early`"),
        (
            "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @wide, ptr null}]
             define void @wide() {\n%x = zext i8 1 to i128\nret void\n}",
            "`wide`",
        ),
    ] {
        let unit = llvm(&format!("{start}\n{main}"));
        let main = unit.function(None).unwrap();
        let error = unit.run(main, &on_x64(14), Engine::Source, &[], &mut Vec::new()).unwrap_err();
        assert!(error.message.starts_with(&format!("cannot run {name}")), "{error}");
    }
}

#[test]
fn checked_multiplication_never_traps() {
    for bits in [8, 16, 32, 64] {
        let least = i64::MIN >> (64 - bits);
        let factors = [least, least + 1, -2, -1, 0, 1, 2, -(least + 1)];
        let pairs = Vec::from_iter(factors.into_iter().flat_map(|a| factors.map(|b| (a, b))));
        let text = "define i32 @overflows(T %a, T %b) {
              %both = call {T, i1} @llvm.smul.with.overflow.T(T %a, T %b)
              %flag = extractvalue {T, i1} %both, 1\n%wide = zext i1 %flag to i32\nret i32 %wide\n}";
        let call = |(a, b): &(i64, i64)| format!("printf(\"%d\", overflows({a}ull, {b}ull));");
        let c = format!(
            "#include <stdio.h>\nint overflows(long, long);\nint main(void) {{ {} }}",
            String::from_iter(pairs.iter().map(call))
        );
        let fits = i128::from(least)..-i128::from(least);
        let digit = |&(a, b): &(i64, i64)| {
            if fits.contains(&(i128::from(a) * i128::from(b))) { '0' } else { '1' }
        };
        let unit = llvm(&text.replace('T', &format!("i{bits}")));
        prints(&unit, &c, &String::from_iter(pairs.iter().map(digit)));
    }
}

#[test]
fn a_module_for_another_system_is_interpreted_but_not_compiled() {
    for (target, printed) in [
        ("triple = \"x86_64-pc-windows-msvc\"", "-7"),
        ("triple = \"x86_64-w64-windows-gnu\"", "-7"),
        ("datalayout = \"e-m:w-i64:64\"", "-7"),
        ("triple = \"x86_64-apple-macosx14.0.0\"", "4294967289"),
        ("triple = \"aarch64-unknown-linux-gnu\"", "4294967289"),
    ] {
        let unit = llvm(&format!(
            "target {target}\n@f = constant [4 x i8] c\"%ld\\00\"
             define void @main() {{\ncall i32 (ptr, ...) @printf(ptr @f, i64 4294967289)\nret void\n}}"
        ));
        assert_eq!(agree(&unit, &Default::default(), &[]), printed);
        let compiled = unit.compile(None, &on_x64(14), Artefact::Object).map(drop);
        let ran = unit.run(0, &on_x64(14), Engine::Native, &[], &mut Vec::new()).map(drop);
        assert!(ran == compiled && ran.unwrap_err().message.contains("only for x86-64 Linux"));
    }
}

#[test]
fn symbols_keep_their_spelling() {
    let names = ["sys$get", "$first", "caf\\C3\\A9", "\\01plain", "with-dash", "9 lives"];
    let spelt = ["sys$get", "$first", "café", "plain", "with-dash", "9 lives"];
    let define = |(n, name)| {
        format!(
            "@\"{name}.n\" = global i32 {n}\ndefine i32 @\"{name}\"() {{\n%x = load i32, ptr @\"{name}.n\"\nret i32 %x\n}}\n"
        )
    };
    let call = |name| format!("%\"{name}\" = call i32 @\"{name}\"()\n");
    let text = String::from_iter((1..).zip(names).map(define))
        + &format!("define void @all() {{\n{}ret void\n}}", names.map(call).concat());
    let declare = |(n, name)| format!("int f{n}(void) __asm__(\"\\\"{name}\\\"\");\n");
    let c = String::from_iter((1..).zip(spelt).map(declare))
        + "#include <stdio.h>\nint main(void) { printf(\"%d\", f1() + f2() + f3() + f4() + f5() + f6()); }";
    prints(&llvm(&text), &c, "21");
}

#[test]
fn a_shared_library_exports_only_what_is_visible() {
    let unit = llvm(
        "@secret = dso_local hidden global i32 1\n@guarded = protected global i32 2
         define weak_odr hidden void @inner() {\nret void\n}\ndefine void @open() {\nret void\n}",
    );
    for artefact in ARTEFACTS {
        let folder = link(&unit, 14, artefact, "", &["-shared"]);
        let mut readelf = Command::new("readelf");
        let table = readelf.args(["--dyn-syms", "a.out"]).current_dir(&folder).output().unwrap();
        let table = String::from_utf8(table.stdout).unwrap();
        let visibility =
            |name| table.lines().find(|it| it.ends_with(name))?.split_whitespace().nth(5);
        let found = [" secret", " inner", " guarded", " open"].map(visibility);
        assert_eq!(found, [None, None, Some("PROTECTED"), Some("DEFAULT")], "{table}");
    }
}

#[test]
fn common_data_is_merged_and_a_borrowed_definition_yields() {
    let unit = llvm(
        "@shared = common global [1000 x i32] zeroinitializer\n@borrowed = available_externally global i32 1
         define available_externally i32 @own() {\nret i32 10\n}
         define i32 @sum() {
           store i32 -1, ptr getelementptr (i32, ptr @shared, i64 1)
           %a = load i32, ptr @shared\n%b = load i32, ptr @borrowed\n%c = call i32 @own()
           %d = add i32 %a, %b\n%e = add i32 %c, %d\nret i32 %e\n}",
    );
    let c = r#"#include <stdio.h>
        __attribute__((common)) int shared, next;
        int borrowed = 2, sum(void); int own(void) { return 20; }
        int main(void) { shared = 300; int s = sum(); printf("%d %d", s, next); }"#;
    prints(&unit, c, "322 0");
}

#[test]
fn a_weak_function_that_nothing_defines_is_null() {
    let unit = llvm(
        "declare extern_weak void @optional()\ndefine void @main() {
           %absent = icmp eq ptr @optional, null\n%c = select i1 %absent, i32 110, i32 121
           call i32 @putchar(i32 %c)\nret void\n}",
    );
    assert_eq!(agree(&unit, &on_x64(14), &[]), "n");
}
