//! Values as text: for `print`, which follows Bril, and for C's `printf`.

use std::iter::Peekable;

use super::Fault;
use super::memory::Memory;
use crate::Type;

/// A value as `print` shows it.
pub fn value_text(bits: u64, ty: Type) -> String {
    match ty {
        Type::Bool => (ty.unsigned(bits) != 0).to_string(),
        Type::Char => char::from_u32(bits as u32).unwrap_or(char::REPLACEMENT_CHARACTER).into(),
        Type::Ptr => format!("{bits:#x}"),
        Type::F32 | Type::F64 => match ty.float(bits) {
            x if x.is_nan() => "NaN".into(),
            f64::INFINITY => "Infinity".into(),
            f64::NEG_INFINITY => "-Infinity".into(),
            x if x != 0.0 && (x.abs() >= 1e10 || x.abs() <= 1e-10) => exponent_form(x, 17),
            x => format!("{x:.17}"),
        },
        _ => ty.signed(bits).to_string(),
    }
}

fn split_exponent(x: f64, decimals: usize) -> (String, i32) {
    let text = format!("{x:.decimals$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.into(), exponent.parse().unwrap_or(0))
}

fn exponent_form(x: f64, decimals: usize) -> String {
    let (digits, exponent) = split_exponent(x, decimals);
    format!("{digits}e{exponent:+03}")
}

/// C's `%g`.
fn shortest_form(x: f64, precision: usize, keep_zeros: bool) -> String {
    let decimals = precision.saturating_sub(1);
    let (digits, exponent) = split_exponent(x, decimals);
    let (digits, suffix) = match usize::try_from(decimals as i32 - exponent) {
        Ok(decimals) if exponent >= -4 => (format!("{x:.decimals$}"), String::new()),
        _ => (digits, format!("e{exponent:+03}")),
    };
    if keep_zeros || !digits.contains('.') {
        return digits + &suffix;
    }
    format!("{}{suffix}", digits.trim_end_matches('0').trim_end_matches('.'))
}

const WIDEST_FIELD: usize = 10_000;

/// What stands between a `%` and its conversion letter.
struct Field {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    integer: Type,
}

pub(super) fn printf(
    memory: &Memory,
    format: u64,
    args: &[u64],
    long: Type,
) -> Result<Vec<u8>, Fault> {
    let mut format = memory.c_string(format, usize::MAX)?.into_iter().peekable();
    let mut args = args.iter().copied();
    let mut next_arg = || args.next().ok_or_else(|| Fault::from("`printf` has too few arguments"));
    let mut out = Vec::new();
    while let Some(byte) = format.next() {
        if byte != b'%' || format.next_if_eq(&b'%').is_some() {
            out.push(byte);
            continue;
        }
        let field = Field::parse(&mut format, &mut next_arg, long)?;
        let (letter, arg) = (format.next().unwrap_or(b' '), next_arg()?);
        out.extend(match letter {
            b'c' => field.pad("", &[arg as u8], false),
            b's' => {
                field.pad("", &memory.c_string(arg, field.precision.unwrap_or(usize::MAX))?, false)
            }
            b'p' if arg == 0 => field.pad("", b"(nil)", false),
            b'p' => field.pad("0x", format!("{arg:x}").as_bytes(), false),
            b'd' | b'i' | b'u' | b'x' | b'X' | b'o' => field.integer(letter, arg),
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => field.float(letter, f64::from_bits(arg)),
            _ => return Err(format!("the interpreter's `printf` has no `%{}`", letter as char)),
        });
    }
    Ok(out)
}

impl Field {
    fn parse<I: Iterator<Item = u8>>(
        format: &mut Peekable<I>,
        next_arg: &mut impl FnMut() -> Result<u64, Fault>,
        long: Type,
    ) -> Result<Field, Fault> {
        let take = |format: &mut Peekable<I>, set: &[u8]| -> Vec<u8> {
            std::iter::from_fn(|| format.next_if(|byte| set.contains(byte))).collect()
        };
        let mut number = |format: &mut Peekable<I>| match format.next_if_eq(&b'*') {
            Some(_) => next_arg().map(|arg| Type::I32.signed(arg)),
            None => Ok(take(format, b"0123456789")
                .iter()
                .fold(0, |n, digit| (n * 10 + i64::from(digit - b'0')).min(i32::MAX.into()))),
        };
        let mut flags = take(format, b"-+ #0");
        let width = number(format)?;
        flags.extend((width < 0).then_some(b'-'));
        let precision = format.next_if_eq(&b'.').map(|_| number(format)).transpose()?;
        let precision = precision.and_then(|digits| usize::try_from(digits).ok());
        let length = take(format, b"hlzjt");
        if length == b"l" && matches!(format.peek(), Some(b'c' | b's')) {
            return Err("the interpreter's `printf` has no wide characters".into());
        }
        let integer = match &length[..] {
            b"" => Type::I32,
            b"h" => Type::I16,
            b"hh" => Type::I8,
            b"l" => long,
            _ => Type::I64,
        };
        let width = width.unsigned_abs() as usize;
        if width.max(precision.unwrap_or(0)) > WIDEST_FIELD {
            return Err(format!("a `printf` field may be at most {WIDEST_FIELD} wide"));
        }
        Ok(Field { flags, width, precision, integer })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, negative: bool) -> &'static str {
        let signs = [(negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.iter().find(|sign| sign.0).map_or("", |sign| sign.1)
    }

    fn integer(&self, letter: u8, arg: u64) -> Vec<u8> {
        let (signed, unsigned) = (self.integer.signed(arg), self.integer.unsigned(arg));
        let base_mark = |mark| if self.has(b'#') && unsigned != 0 { mark } else { "" };
        let (prefix, digits) = match letter {
            b'u' => ("", unsigned.to_string()),
            b'x' => (base_mark("0x"), format!("{unsigned:x}")),
            b'X' => (base_mark("0X"), format!("{unsigned:X}")),
            b'o' => ("", format!("{}{unsigned:o}", base_mark("0"))),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let digits = if unsigned == 0 { "" } else { &digits };
        let digits = format!("{digits:0>least$}", least = self.precision.unwrap_or(1));
        self.pad(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn float(&self, letter: u8, x: f64) -> Vec<u8> {
        let (precision, size) = (self.precision.unwrap_or(6), x.abs());
        let mut digits = match letter.to_ascii_lowercase() {
            _ if !x.is_finite() => size.to_string().to_lowercase(),
            b'f' => format!("{size:.precision$}"),
            b'e' => exponent_form(size, precision),
            _ => shortest_form(size, precision, self.has(b'#')),
        };
        if self.has(b'#') && x.is_finite() && !digits.contains('.') {
            digits.insert(digits.find('e').unwrap_or(digits.len()), '.');
        }
        if letter.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        self.pad(self.sign(x.is_sign_negative()), digits.as_bytes(), x.is_finite())
    }

    fn pad(&self, prefix: &str, body: &[u8], zeros_allowed: bool) -> Vec<u8> {
        let prefix = prefix.as_bytes();
        let fill = |byte| vec![byte; self.width.saturating_sub(prefix.len() + body.len())];
        if self.has(b'-') {
            [prefix, body, &fill(b' ')].concat()
        } else if self.has(b'0') && zeros_allowed {
            [prefix, &fill(b'0'), body].concat()
        } else {
            [&fill(b' '), prefix, body].concat()
        }
    }
}
