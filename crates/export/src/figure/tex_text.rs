//! Any text as LaTeX that pdflatex sets with only its default fonts.

/// `\otherletter` takes a letter that LaTeX cannot be relied on to set, its UTF-16, and what to
/// draw for it: a glyph of the Cyrillic font that comes with TeX, or its code point in a box.
/// Either copies from the PDF as the letter.
pub(super) const OTHER_LETTER: &str = r"\providecommand\otherletter[3]{%
  \ifdefined\pdfliteral\pdfliteral page{/Span<</ActualText<FEFF#2>>>BDC}#3\pdfliteral page{EMC}\else#3\fi}
\providecommand\cyrillicglyph[1]{{\font\face=wncyss10 at\fontdimen6\font\relax\face\char#1}}
\providecommand\codepoint[2]{%
  {\fboxsep=0.03em\fboxrule=0.03em\font\face=cmtt8 at0.42\fontdimen6\font\relax
  \fbox{\face\vbox{\baselineskip=0.8em\lineskiplimit=-1em\hbox{#1}\hbox{#2}}}}}";

/// Where that font has the letters from а to я.
const CYRILLIC: &[u8; 32] = b"abvgde\x19zi\x1aklmnoprstufhcqxw\x7fy~\x0b\x18\x1f";

/// From α and from Α on. Capitals that look like Latin ones have no command.
const SMALL_GREEK: &str = "\\alpha \\beta \\gamma \\delta \\varepsilon \\zeta \\eta \\theta \\iota \
    \\kappa \\lambda \\mu \\nu \\xi o \\pi \\rho \\varsigma \\sigma \\tau \\upsilon \\phi \\chi \\psi \\omega";
const CAPITAL_GREEK: &str = "A B \\Gamma \\Delta E Z H \\Theta I K \\Lambda M N \\Xi O \\Pi P \
    \\Sigma \\Sigma T \\Upsilon \\Phi X \\Psi \\Omega";
/// The letters past Latin-1 that LaTeX builds from accents.
const ACCENTED: &str = "ĆćČčĎďĚěĞğŃńŇňŒœŘřŚśŞşŠšŤťŮůŹźŽž";

pub(super) fn escape(text: &str) -> String {
    text.chars().map(letter).collect()
}

fn letter(c: char) -> String {
    if let Some(command) = mathematics(c) {
        return format!("${command}$");
    }
    match c {
        ' ' => "\\ ".into(),
        // Braces keep these from joining in ligatures.
        '-' | '`' | '\'' => format!("{{{c}}}"),
        // Only the typewriter face has all of ASCII in its usual order.
        '\\' | '{' | '}' | '$' | '&' | '#' | '^' | '_' | '%' | '~' | '<' | '>' | '|' | '"' => {
            format!("{{\\ttfamily\\char{}}}", c as u32)
        }
        '!'..='~' => c.into(),
        'À'..='ÿ' if !"ÐÞðþ".contains(c) => c.into(),
        _ if ACCENTED.contains(c) => c.into(),
        '…' => "{\\rmfamily\\dots}".into(),
        _ => {
            let units: String =
                c.encode_utf16(&mut [0; 2]).iter().map(|u| format!("{u:04X}")).collect();
            let letter = if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
            format!("\\otherletter{{{letter}}}{{{units}}}{{{}}}", stand_in(c))
        }
    }
}

fn stand_in(c: char) -> String {
    let capital = |small: u8| if small < 32 { small - 8 } else { small - 32 };
    let glyph = match c {
        'а'..='я' => CYRILLIC[c as usize - 'а' as usize],
        'ё' => 27,
        'Ё' => capital(27),
        'А'..='Я' => capital(CYRILLIC[c as usize - 'А' as usize]),
        _ => {
            let code = format!("{:04X}", c as u32);
            let (high, low) = code.split_at(code.len() / 2);
            return format!("\\codepoint{{{high}}}{{{low}}}");
        }
    };
    format!("\\cyrillicglyph{{{glyph}}}")
}

fn mathematics(c: char) -> Option<&'static str> {
    Some(match c {
        'α'..='ω' => SMALL_GREEK.split(' ').nth(c as usize - 'α' as usize)?,
        'Α'..='Ω' => CAPITAL_GREEK.split(' ').nth(c as usize - 'Α' as usize)?,
        '′' => "'",
        '″' => "''",
        '→' => "\\rightarrow",
        '←' => "\\leftarrow",
        '↔' => "\\leftrightarrow",
        '✓' => "\\surd",
        '✗' | '✕' | '×' => "\\times",
        '÷' => "\\div",
        '·' => "\\cdot",
        '•' => "\\bullet",
        '∅' => "\\emptyset",
        '∞' => "\\infty",
        '≤' => "\\leq",
        '≥' => "\\geq",
        '≠' => "\\neq",
        '−' | '–' | '—' => "-",
        _ => return None,
    })
}
