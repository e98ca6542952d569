//! Tells Cargo that the examples are compiled in, and keeps what cutting the wasm into parts needs.

fn main() {
    println!("cargo::rerun-if-changed=../public/examples");
    if cfg!(feature = "split") {
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
}
