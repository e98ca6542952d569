//! Reads moves as people write them: `a = b`, `a <- b`, `b -> a` or `a, b = b, a`.

const LEFTWARDS: [&str; 4] = [":=", "<-", "←", "="];
const RIGHTWARDS: [&str; 2] = ["->", "→"];

#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub to: &'a str,
    pub from: &'a str,
}

pub(super) fn is_constant(word: &str) -> bool {
    word.trim_start_matches(['-', '$']).starts_with(|c: char| c.is_ascii_digit() || c == '@')
}

/// The moves in their order. No two have the same destination.
pub(super) fn moves(text: &str, most: usize) -> Result<Vec<Written<'_>>, String> {
    let mut moves: Vec<Written> = Vec::new();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let at_line = |why: String| format!("Line {number}: {why}.");
        let code = line.split('#').next().and_then(|code| code.split("//").next()).unwrap_or("");
        // Commas part whole moves, unless they make the two sides of a single one.
        let statements = code.split(';').flat_map(|part| {
            let lists_moves =
                part.split(',').all(|piece| sides(piece).is_some() || is_blank(piece));
            part.split(move |c| c == ',' && lists_moves)
        });
        for statement in statements.filter(|statement| !is_blank(statement)) {
            for written in read(statement.trim()).map_err(at_line)? {
                if moves.iter().any(|earlier| earlier.to == written.to) {
                    let why =
                        format!("{} is written twice, and can hold only one value", written.to);
                    return Err(at_line(why));
                }
                if moves.len() == most {
                    return Err(at_line(format!("more than {most} moves cannot be drawn")));
                }
                moves.push(written);
            }
        }
    }
    Ok(moves)
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// The destinations, then the sources.
fn sides(statement: &str) -> Option<(&str, &str)> {
    let rightwards = RIGHTWARDS.iter().find_map(|arrow| statement.split_once(arrow));
    let leftwards = || LEFTWARDS.iter().find_map(|arrow| statement.split_once(arrow));
    rightwards.map(|(from, to)| (to, from)).or_else(leftwards)
}

fn read(statement: &str) -> Result<Vec<Written<'_>>, String> {
    let (to, from) = sides(statement).ok_or("write a move as r0 = r1, or as r1 -> r0")?;
    let (to, from) = (words(to)?, words(from)?);
    if to.len() != from.len() {
        return Err("the two sides must have as many places as each other".into());
    }
    if let Some(constant) = to.iter().find(|word| is_constant(word)) {
        return Err(format!("{constant} is a constant, and nothing can be moved into it"));
    }
    Ok(to.into_iter().zip(from).map(|(to, from)| Written { to, from }).collect())
}

fn words(side: &str) -> Result<Vec<&str>, String> {
    let mut words = Vec::new();
    for word in side.trim().trim_start_matches('(').trim_end_matches(')').split(',') {
        let word = word.trim().trim_start_matches('%');
        let is_name = |c: char| c.is_alphanumeric() || "_.$@'".contains(c);
        let unsigned = if is_constant(word) { word.trim_start_matches(['-', '$']) } else { word };
        if word.is_empty() {
            return Err("a move needs a place on each side".into());
        } else if !unsigned.chars().all(is_name) {
            return Err(format!("“{word}” is not a register, a slot such as s0, or a number"));
        }
        words.push(word);
    }
    Ok(words)
}
