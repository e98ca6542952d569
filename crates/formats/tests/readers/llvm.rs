use regscope_formats::{Language, LlvmReader, read};
use regscope_ir::{Definition, Linkage, Op};

use crate::{assert_prints, assert_refused, in_ssa, module, run};

/// Runs `body`, whose last line defines `%r` of type `ty`.
fn evaluate(ty: &str, body: &str) -> String {
    run(&format!("define {ty} @main() {{\n{body}\nret {ty} %r\n}}"), &[]).replace("=> ", "")
}

const UNOPTIMISED: &str = r#"; ModuleID = 'sum.c'
source_filename = "sum.c"
target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@.str = private unnamed_addr constant [12 x i8] c"%s: %5.1f \0A\00", align 1

define dso_local i32 @main(i32 noundef %0, ptr noundef %1) #0 !dbg !9 {
  %3 = alloca i32, align 4
  %4 = alloca double, align 8
  store i32 %0, ptr %3, align 4
    #dbg_declare(ptr %3, !16, !DIExpression(), !17)
  call void @llvm.dbg.declare(metadata ptr %4, metadata !18, metadata !DIExpression()), !dbg !19
  store volatile double 5.000000e-01, ptr %4, align 8, !tbaa !5
  br label %5

5:                                                ; preds = %5, %2
  %6 = phi double [ 0x3FF8000000000000, %2 ], [ %8, %5 ]
  %7 = load volatile double, ptr %4, align 8
  %8 = fadd fast double %6, %7
  %9 = load i32, ptr %3, align 4
  %10 = add nsw i32 %9, -1
  store i32 %10, ptr %3, align 4
  %11 = icmp samesign sgt i32 %10, 0
  br i1 %11, label %5, label %"the end", !llvm.loop !6

"the end":
  %12 = getelementptr inbounds nuw ptr, ptr %1, i64 1
  %13 = load ptr, ptr %12, align 8
  %14 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, ptr captures(none) %13, double %8) #2
  ret i32 0
}

declare i32 @printf(ptr noundef, ...) #1
attributes #0 = { noinline "frame-pointer"="all" }
!5 = !{!"a {", i64 0}
"#;

#[test]
fn clangs_output_runs_with_or_without_its_directives() {
    let is_code = |line: &&str| {
        !["; ", "source", "target", "declare", "attributes", "!"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let filtered: Vec<&str> = UNOPTIMISED.lines().filter(is_code).collect();
    for text in [
        UNOPTIMISED.into(),
        filtered.join("\n"),
        format!("\u{feff}{}", UNOPTIMISED.replace('\n', "\r\n")),
    ] {
        assert_eq!(run(&text, &["é"]), "é:   2.5 \n=> 0");
    }
}

#[test]
fn values_keep_their_names_and_instructions_their_text() {
    let function = module(UNOPTIMISED).functions.remove(0);
    let add = &function.blocks[1].insts[3];
    assert_eq!(function.variable(add.dest.unwrap()).name, "%10");
    assert_eq!(&UNOPTIMISED[add.span.range()], "%10 = add nsw i32 %9, -1");
}

#[test]
fn ssa_promotes_the_stack_variables_that_are_not_volatile() {
    let listing = in_ssa(module(UNOPTIMISED)).to_string();
    assert!(!listing.contains("mem[`%3`]") && listing.contains("mem[`%4`]"), "{listing}");
}

#[test]
fn demangled_names_need_no_quotes() {
    let text = "define i32 @int mx<int>(int)(i32 %a) { ret i32 %a }\ndefine i32 @Box::get() const() { ret i32 2 }
      define i32 @main() {\n%x = call i32 @Box::get() const()\n%y = call i32 @int mx<int>(int)(i32 %x)\nret i32 %y\n}";
    assert_eq!(run(text, &[]), "=> 2");
}

#[test]
fn globals_are_laid_out_as_c_lays_them_out() {
    let text = "%outer = type { i8, %inner, ptr }\n%inner = type <{ i8, [2 x i32] }>
      @a = internal global %outer { i8 1, %inner <{ i8 2, [2 x i32] [i32 3, i32 4] }>, ptr getelementptr (i8, ptr @b, i64 2) }, align 8
      @b = weak constant [3 x i16] [i16 5, i16 -6, i16 undef]
      define i32 @main() {\n%x = load i32, ptr getelementptr inbounds (%outer, ptr @a, i64 0, i32 1, i32 1, i64 1)
      %i = sub i32 0, 0\n%p = getelementptr %outer, ptr @a, i32 %i, i32 2\n%q = load ptr, ptr %p\n%y = load i16, ptr %q
      %z = sext i16 %y to i32\n%r = mul i32 %x, %z\nret i32 %r\n}";
    assert_eq!(run(text, &[]), "=> -24");
    let symbols = module(text).symbols;
    assert!(
        matches!(&symbols[0].definition, Definition::Data(data) if (data.size, data.relocations[0].offset) == (24, 16))
    );
    assert_eq!([symbols[0].linkage, symbols[1].linkage], [Linkage::Internal, Linkage::Weak]);
}

#[test]
fn relative_tables_and_computed_gotos() {
    assert_prints(&[
        (
            "@x = constant i8 7\n@y = constant i8 8\n@t = private constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @x to i64), i64 ptrtoint (ptr @t to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @y to i64), i64 ptrtoint (ptr @t to i64)) to i32)]
             define i8 @main() {\n%p = call ptr @llvm.load.relative.i64(ptr @t, i64 4)\n%r = load i8, ptr %p\nret i8 %r\n}",
            "=> 8",
        ),
        (
            "@t = constant ptr blockaddress(@main, %b)\ndefine i8 @main() {\n%p = load ptr, ptr @t\nindirectbr ptr %p, [label %a, label %b]\na:\nret i8 1
             b:\nswitch i8 -1, label %a [\ni8 0, label %c\ni8 -1, label %c\n]\nc:\n%r = phi i8 [ 2, %b ], [ 2, %b ]\nret i8 %r\n}",
            "=> 2",
        ),
    ]);
}

/// Every integer operation and intrinsic, at every kind of width, against 128-bit arithmetic.
#[test]
fn integer_operations_agree_with_wide_arithmetic() {
    let mut rng = fastrand::Rng::with_seed(1);
    for bits in [3, 8, 16, 24, 32, 48, 59, 64] {
        let mask = (1i128 << bits) - 1;
        for _ in 0..25 {
            let mut operand = || {
                [0, 1, mask, mask / 2, mask / 2 + 1, rng.i128(0..=mask), rng.i128(0..=mask)]
                    [rng.usize(..7)]
            };
            let (a, b) = (operand(), operand());
            for (instruction, expected) in integer_cases(bits, a, b) {
                let widen = if bits == 64 { "freeze i64 %x" } else { "zext T %x to i64" };
                let body =
                    format!("%a = freeze T {a}\n%b = freeze T {b}\n{instruction}\n%r = {widen}")
                        .replace('T', &format!("i{bits}"));
                assert_eq!(
                    evaluate("i64", &body),
                    ((expected & mask) as i64).to_string(),
                    "{body}"
                );
            }
        }
    }
}

fn integer_cases(bits: u32, a: i128, b: i128) -> Vec<(String, i128)> {
    let signed = |x: i128| x << (128 - bits) >> (128 - bits);
    let (sa, sb, count, top) =
        (signed(a), signed(b), (b % i128::from(bits)) as u32, 1 << (bits - 1));
    let binary = |name: &str| format!("%x = {name} T %a, %b");
    let call = |name: &str, rest: &str| format!("%x = call T @llvm.{name}.T(T %a{rest})");
    let joined = (a as u128) << bits | b as u128;
    let mut cases = vec![
        (binary("add"), a + b),
        (binary("sub"), a - b),
        (binary("mul"), sa * sb),
        (format!("%x = shl T %a, {count}"), a << count),
        (format!("%x = ashr T %a, {count}"), sa >> count),
        (call("smin", ", T %b"), sa.min(sb)),
        (call("umax", ", T %b"), a.max(b)),
        (call("abs", ", i1 false"), sa.abs()),
        (call("scmp.T", ", T %b"), (sa - sb).signum()),
        (call("ctpop", ""), a.count_ones().into()),
        (call("ctlz", ", i1 false"), (a.leading_zeros() + bits - 128).into()),
        (call("cttz", ", i1 false"), a.trailing_zeros().min(bits).into()),
        (call("bitreverse", ""), a.reverse_bits() >> (128 - bits)),
        (call("fshl", ", T %b, T %b"), (joined << count >> bits) as i128),
        (call("fshr", &format!(", T %b, T {b}")), (joined >> count) as i128),
    ];
    cases.extend(
        (b != 0)
            .then(|| {
                [(binary("sdiv"), sa / sb), (binary("srem"), sa % sb), (binary("urem"), a % b)]
            })
            .into_iter()
            .flatten(),
    );
    cases.extend(
        bits.is_multiple_of(16).then(|| (call("bswap", ""), a.swap_bytes() >> (128 - bits))),
    );
    if bits.is_power_of_two() {
        cases.push((call("usub.sat", ", T %b"), (a - b).max(0)));
        cases.push((call("sadd.sat", ", T %b"), (sa + sb).clamp(-top, top - 1)));
        let overflows = [
            ("smul", sa * sb != signed(sa * sb)),
            ("umul", (a as u128 * b as u128) >> bits != 0),
            ("ssub", sa - sb != signed(sa - sb)),
        ];
        cases.extend(overflows.map(|(name, overflows)| {
            let pair = format!("%p = call {{T, i1}} @llvm.{name}.with.overflow.T(T %a, T %b)");
            (
                format!("{pair}\n%f = extractvalue {{T, i1}} %p, 1\n%x = zext i1 %f to T"),
                overflows.into(),
            )
        }));
    }
    cases
}

#[test]
fn float_comparisons_treat_nan_as_llvm_does() {
    let table = [
        ("one", "true false false"),
        ("ueq", "false true true"),
        ("ord", "true true false"),
        ("uno", "false false true"),
        ("uge", "false true true"),
        ("ole", "true true false"),
    ];
    for (predicate, expected) in table {
        let results = ["1.0", "2.0", "0x7FF8000000000000"]
            .map(|a| evaluate("i1", &format!("%r = fcmp {predicate} float {a}, 2.0")));
        assert_eq!(results.join(" "), expected, "{predicate}");
    }
}

#[test]
fn conversions_and_float_intrinsics() {
    assert_eq!(evaluate("double", "%r = uitofp i64 -1 to double"), "1.84467440737095516e+19");
    assert_eq!(
        evaluate("i64", "%r = fptoui double 0x43E8000000000000 to i64"),
        "-4611686018427387904"
    );
    assert_eq!(evaluate("i32", "%t = trunc i8 3 to i1\n%r = sext i1 %t to i32"), "-1");
    assert_eq!(
        evaluate(
            "float",
            "%a = call float @llvm.floor.f32(float 2.5)\n%r = call float @llvm.copysign.f32(float %a, float -0.0)"
        ),
        "-2.00000000000000000"
    );
    assert_eq!(
        evaluate("i1", "%r = call i1 @llvm.is.fpclass.f64(double 0xFFF0000000000000, i32 516)"),
        "true"
    );
}

#[test]
fn an_odd_width_touches_only_its_own_bytes() {
    assert_eq!(
        evaluate(
            "i64",
            "%p = alloca i64\nstore i64 -1, ptr %p\nstore i24 0, ptr %p\n%r = load i64, ptr %p"
        ),
        "-16777216"
    );
}

#[test]
fn small_and_large_copies_may_overlap() {
    for size in [11, 40] {
        let body = format!(
            "%p = alloca [48 x i8]\ncall void @llvm.memset.p0.i64(ptr %p, i8 1, i64 48, i1 false)\nstore i8 9, ptr %p\n%q = getelementptr i8, ptr %p, i64 8
            call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 {size}, i1 false)\n%s = getelementptr i8, ptr %p, i64 16\n%a = load i8, ptr %q\n%b = load i8, ptr %s\n%r = sub i8 %a, %b"
        );
        assert_eq!(evaluate("i8", &body), "8");
    }
}

#[test]
fn a_struct_passed_by_value_is_a_copy_on_the_stack() {
    let text = "define i32 @f(ptr byval([5 x i32]) align 8 %s, i32 %k) {\nstore i32 0, ptr %s\n%p = getelementptr i32, ptr %s, i32 %k\n%r = load i32, ptr %p\nret i32 %r\n}
      @g = global [5 x i32] [i32 10, i32 0, i32 0, i32 0, i32 4]
      define i32 @main() {\n%a = call i32 @f(ptr byval([5 x i32]) align 8 @g, i32 4)\n%b = load i32, ptr @g\n%r = add i32 %a, %b\nret i32 %r\n}";
    assert_eq!(run(text, &[]), "=> 14");
    assert_eq!(module(text).functions[0].params.len(), 6 + 3);
}

#[test]
fn narrow_arguments_are_extended_and_setjmp_is_noticed() {
    let function = module("define void @f(i8 %c) {\ncall void @g(i8 signext %c) #3\nret void\n}\nattributes #3 = { returns_twice }").functions.remove(0);
    assert!(
        matches!(&function.blocks[0].insts[1].op, Op::Call(signature) if signature.params == [regscope_ir::Type::I32])
    );
    assert!(function.calls_setjmp);
}

#[test]
fn variadic_arguments_come_from_the_overflow_area() {
    let text = "define double @last(i32 %n, ...) {\n%l = alloca [24 x i8]\ncall void @llvm.va_start.p0(ptr %l)\n%a = getelementptr i8, ptr %l, i64 8
      %b = load ptr, ptr %a\n%c = getelementptr i64, ptr %b, i32 %n\n%r = load double, ptr %c\ncall void @llvm.va_end.p0(ptr %l)\nret double %r\n}
      define double @main() {\n%r = call double (i32, ...) @last(i32 1, i64 5, double 2.0)\nret double %r\n}";
    assert_eq!(run(text, &[]), "=> 2.00000000000000000");
}

#[test]
fn printf_formats_as_c_does() {
    let cases = [
        ("%p %#.0f %#.0e", "ptr null, double 2.0, double 30.0", "(nil) 2. 3.e+01"),
        ("%ls", "ptr @f", "3: the interpreter's `printf` has no wide characters"),
        ("%5d|%-3d|%03d|%+.2d", "i32 1, i32 2, i32 -3, i32 4", "    1|2  |-03|+04"),
        (
            "%#x %hhd %lu %c%% %*d",
            "i32 255, i32 200, i64 -1, i32 65, i32 3, i32 7",
            "0xff -56 18446744073709551615 A%   7",
        ),
        (
            "%g %g %g %.2e %06.1f",
            "double 1.0e-5, double 100000.0, double 1234567.0, double 0.5, double -1.25",
            "1e-05 100000 1.23457e+06 5.00e-01 -001.2",
        ),
    ];
    for (format, args, expected) in cases {
        let data = format!("@f = constant [{} x i8] c\"{format}\\00\"", format.len() + 1);
        assert_eq!(
            run(
                &format!(
                    "{data}\ndefine void @main() {{\ncall i32 (ptr, ...) @printf(ptr @f, {args})\nret void\n}}"
                ),
                &[]
            ),
            expected
        );
    }
}

#[test]
fn an_unsupported_function_is_listed_and_the_others_still_open() {
    let cases = [
        ("%v = add <4 x i32> zeroinitializer, zeroinitializer", "vectors"),
        ("%w = zext i64 1 to i128", "128-bit integers"),
        ("invoke void @g() to label %a unwind label %b", "exceptions"),
        ("%s = call { i64, i64 } @g()", "a struct or an array as a value"),
        ("%p = alloca i8, i64 %n", "size is not fixed"),
        ("%x = load i32, ptr @local", "thread-local"),
        ("call void asm sideeffect \"}\", \"\"()", "inline assembly"),
        ("%x = call i64 @llvm.readcyclecounter()", "`llvm.readcyclecounter`"),
    ];
    for (line, reason) in cases {
        let text = format!(
            "@local = thread_local global i32 0\ndefine void @odd(i64 %n) {{\n{line}\nret void\n}}\ndefine void @main() {{\ncall void @odd(i64 1)\nret void\n}}"
        );
        let read = module(&text);
        let (name, why) = read.unsupported().last().unwrap();
        assert!(name == "odd" && why.message.contains(reason), "{line}: {why}");
        assert!(run(&text, &[]).starts_with("7: cannot run `odd`"));
    }
}

#[test]
fn reading_can_pause_after_each_definition() {
    let mut reader = LlvmReader::new(UNOPTIMISED).unwrap();
    let mut positions = vec![reader.position()];
    while reader.step().unwrap() {
        positions.push(reader.position());
    }
    assert!(positions.len() == 9 && positions.is_sorted());
    assert_eq!(reader.finish(), read(UNOPTIMISED, Language::Llvm));
}

#[test]
fn mistakes_are_named_with_their_line() {
    assert_refused(&[
        (
            "define i32 @f() {\n%a = ad i32 1, 2\nret i32 %a\n}",
            "2: there is no instruction `ad`; did you mean `add`?",
        ),
        ("define i32 @f() {\nret i32 %a\n}", "2: `%a` is never defined"),
        ("define i32 @f(i32 %a) {\n%a = add i32 1, 2\nret i32 %a\n}", "2: `%a` is defined twice"),
        ("define i32 @f(i64 %a) {\nret i32 %a\n}", "2: `%a` has type i32 here, but i64 above"),
        ("define void @f() {\n%a = add i32 1, 2\n}", "3: expected a terminator"),
        ("define void @f() {\nbr label %nowhere\n}", "2: there is no label `nowhere`"),
        ("define void @f() {\nret void", "before the end of the text"),
        ("define void @f(i32* %p) {\nret void\n}", "before LLVM 15"),
        ("target datalayout = \"e-p:32:32\"", "not 64-bit"),
        (&format!("@g = global {}i8", "[1 x ".repeat(9999)), "nested more than 200 deep"),
        ("%t = type { %t }\n@g = global %t zeroinitializer", "nested more than 200 deep"),
    ]);
}

#[test]
fn damaged_modules_never_panic() {
    crate::random::assert_survives_damage(UNOPTIMISED, 2000);
}
