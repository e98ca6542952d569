//! Tells Cargo that the examples are compiled in.

fn main() {
    println!("cargo::rerun-if-changed=../public/examples");
}
