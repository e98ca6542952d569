//! The C functions whose types are not the 64-bit integers that an unknown function is given.

use regscope_ir::Type;

#[derive(Clone, Copy)]
pub enum Library {
    /// Takes and gives this float type.
    Maths(Type),
    /// Gives an `int`, which may be negative.
    Int,
    /// `abs`, which is one of several functions, by its argument's type.
    Abs,
}

#[rustfmt::skip]
const MATHS_OF_ONE: &[&str] = &[
    "sqrt", "cbrt", "fabs", "floor", "ceil", "trunc", "round", "exp", "exp2", "log", "log2", "log10",
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
];
const MATHS_OF_TWO: &[&str] = &["pow", "fmin", "fmax", "fmod", "atan2", "hypot"];
pub const ROUNDING: &[&str] = &["floor", "ceil", "round"];

impl Library {
    pub fn find(name: &str, arguments: usize) -> Option<Library> {
        let (stem, ty) = name.strip_suffix('f').map_or((name, Type::F64), |stem| (stem, Type::F32));
        match (name, arguments) {
            ("abs", 1) => Some(Library::Abs),
            ("getchar", 0) | ("atoi", 1) | ("strcmp", 2) | ("strncmp" | "memcmp", 3) => {
                Some(Library::Int)
            }
            (_, 1) if MATHS_OF_ONE.contains(&stem) => Some(Library::Maths(ty)),
            (_, 2) if MATHS_OF_TWO.contains(&stem) => Some(Library::Maths(ty)),
            _ => None,
        }
    }
}

/// The function that gives the absolute value of a `ty`, and the type that it takes and gives.
pub fn abs_for(ty: Type) -> (&'static str, Type) {
    match ty {
        Type::F64 => ("fabs", ty),
        Type::F32 => ("fabsf", ty),
        Type::I64 | Type::Ptr => ("labs", Type::I64),
        _ => ("abs", Type::I32),
    }
}
