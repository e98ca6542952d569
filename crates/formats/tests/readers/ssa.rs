use crate::{in_ssa, module, run};

fn converted(text: &str) -> String {
    in_ssa(module(text)).to_string()
}

#[test]
fn versions_are_named_in_source_order_and_dead_code_stays() {
    let listing = converted("fn f(n) {\nx = 0\nL: x = x + n\nd = 1\nif x < 9 goto L\nreturn x }");
    assert!(
        listing.contains(
            "x = 0\n  goto L\nL:\n  x.1 = phi(entry: x, L: x.2)\n  x.2 = x.1 + n\n  d = 1\n"
        ),
        "{listing}"
    );
}

#[test]
fn a_variable_that_is_dead_at_a_join_gets_no_phi() {
    assert!(!converted("x = 1\nif c goto L\nx = 2\nprint x\nL: x = 3\nprint x").contains("phi"));
}

#[test]
fn versions_lead_back_to_their_variable_and_avoid_taken_names() {
    let function = in_ssa(module("x = 1; x.1 = 2; x = 3")).functions.remove(0);
    let last = function.blocks[0].insts[2].dest.unwrap();
    assert_eq!(function.variable(last).name, "x.2");
    assert_eq!(function.variable(function.source_variable(last)).name, "x");
}

#[test]
fn physical_registers_are_not_renamed() {
    assert!(converted("%r0 = 1; %r0 = %r0 + 1").contains("%r0 = 1\n  %r0 = %r0 + 1"));
}

#[test]
fn irreducible_loops_and_unreachable_blocks_convert() {
    let text = "x = 0\nif n goto B\nA: x += 1\nB: x *= 2\nif x < 20 goto A\nreturn x\ndead: x = x + 5\ngoto B";
    assert_eq!([run(text, &["0"]), run(text, &["1"])], ["=> 30", "=> 30"]);
}

#[test]
fn deeply_nested_loops_get_one_phi_for_each_counter() {
    let heads = (0..5000).map(|n| format!("i{n} = 0\nL{n}:\n"));
    let latches = (0..5000).rev().map(|n| format!("i{n} += 1\nif i{n} < 1 goto L{n}\n"));
    let function = in_ssa(module(&heads.chain(latches).collect::<String>())).functions.remove(0);
    assert_eq!(function.blocks.iter().map(|block| block.phis.len()).sum::<usize>(), 5000);
}

#[test]
fn stack_variables_are_promoted_unless_their_address_escapes() {
    let listing = converted(
        "fn f() { a = alloca(8); b = alloca(8); *a = 1; *b = 2; call g(b); x = *a; return x }",
    );
    assert!(
        listing.contains("b = alloca(8, 8)\n  a = 1\n  mem[b] = i64(2)\n  call g(b)\n  return a\n"),
        "{listing}"
    );
}
