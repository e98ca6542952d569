//! Writes small programs that a person can allocate by hand. Every result is used, and each
//! variable is assigned once.

use fastrand::Rng;

const NAMES: &str = "abcdefghjkmnpqstuvwxyz";

pub(super) struct Writer<'a> {
    random: &'a mut Rng,
    names: std::str::Chars<'static>,
    /// The variables that are yet to be read, and all that may be.
    unread: Vec<char>,
    known: Vec<char>,
    lines: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(random: &'a mut Rng, inputs: usize) -> Self {
        let mut names = NAMES.chars();
        let known: Vec<_> = names.by_ref().take(inputs).collect();
        let lines = vec![format!("live-in: {}", list(&known))];
        Self { random, names, unread: known.clone(), known, lines }
    }

    pub fn straight(mut self, length: usize, has_copy: bool) -> String {
        let copy_at = has_copy.then(|| self.random.usize(1..length));
        for index in 0..length {
            if copy_at == Some(index) {
                let source = self.operand(None);
                self.assign(source.to_string());
            }
            self.compute();
        }
        self.finish()
    }

    /// A loop in which `turning` variables hand their values round.
    pub fn rotation(mut self, turning: usize) -> String {
        self.lines.push("entry:".into());
        let margin = self.lines.len();
        (0..self.random.usize(1..=2)).for_each(|_| self.compute());
        let mut starts = self.known.clone();
        self.random.shuffle(&mut starts);
        self.unread.retain(|name| !starts[..turning].contains(name));
        let ring: Vec<_> = self.names.by_ref().take(turning).collect();
        let trips = self.random.u8(2..=6);
        self.lines.push("loop:".into());
        let shift = self.random.usize(1..turning);
        for (index, name) in ring.iter().enumerate() {
            let (start, next) = (starts[index], ring[(index + shift) % turning]);
            self.lines.push(format!("{name} = phi(entry: {start}, loop: {next})"));
        }
        self.lines.push(format!("i = phi(entry: {trips}, loop: left)"));
        self.lines.push(format!("print {}", ring[0]));
        self.lines.extend(["left = i - 1", "if left > 0 goto loop", "exit:"].map(String::from));
        self.unread.push(ring[1]);
        self.fold();
        let code = self.lines[margin..].iter_mut().filter(|line| !line.ends_with(':'));
        code.for_each(|line| line.insert_str(0, "  "));
        self.lines.push(format!("  return {}\n", self.unread[0]));
        self.lines.join("\n")
    }

    fn finish(mut self) -> String {
        self.fold();
        self.lines.push(format!("return {}\n", self.unread[0]));
        self.lines.join("\n")
    }

    /// Combines whatever is unread into one result.
    fn fold(&mut self) {
        while self.unread.len() > 1 {
            self.random.shuffle(&mut self.unread);
            let operands = self.unread.split_off(self.unread.len() - 2);
            self.combine(operands[0], operands[1]);
        }
    }

    fn compute(&mut self) {
        let left = self.operand(None);
        match self.random.u8(..4) {
            0 => {
                let constant = self.random.u8(2..10);
                self.combine(left, constant);
            }
            _ => {
                let right = self.operand(Some(left));
                self.combine(left, right);
            }
        }
    }

    fn combine(&mut self, left: char, right: impl std::fmt::Display) {
        let operator = ['+', '-', '*'][self.random.usize(..3)];
        self.assign(format!("{left} {operator} {right}"));
    }

    fn operand(&mut self, other: Option<char>) -> char {
        let choices: Vec<_> = self.known.iter().filter(|&&name| Some(name) != other).collect();
        let name = *choices[self.random.usize(..choices.len())];
        self.unread.retain(|&unread| unread != name);
        name
    }

    fn assign(&mut self, expression: String) {
        let name = self.names.next().expect("the programs are shorter than the alphabet");
        self.lines.push(format!("{name} = {expression}"));
        self.known.push(name);
        self.unread.push(name);
    }
}

fn list(names: &[char]) -> String {
    names.iter().map(char::to_string).collect::<Vec<_>>().join(", ")
}
