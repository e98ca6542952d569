//! Graphviz's DOT, for the interference graph, the control-flow graph and a parallel copy.
//!
//! Nodes have plain numbers for ids. The program's names appear only in escaped labels.

use crate::scope::Scope;
use crate::{Error, Request, Style, View};
use regscope_core::{Id, Loc, Node, Point, Value};
use regscope_render::names::paint_of;
use regscope_render::{Paint, Theme};
use regscope_trace::{GraphView, NodeStatus, Text, number};
use std::collections::BTreeSet;

struct Dot<'a> {
    scope: &'a Scope<'a>,
    theme: Theme,
    statements: Vec<String>,
}

pub(crate) fn write(scope: &Scope, request: &Request) -> Result<String, Error> {
    let mut dot = Dot { scope, theme: request.theme(), statements: Vec::new() };
    let kind = match request.view() {
        View::Cfg => dot.flow(request.style == Style::Blank),
        View::Copy => dot.copy(),
        _ => dot.interference(&crate::figure::interference_graph(scope)?),
    };
    let name = quoted(&scope.program().listing.name);
    let body: String = dot.statements.iter().map(|line| format!("  {line};\n")).collect();
    Ok(format!(
        "{kind} {name} {{\n  node [fontname=monospace];\n  edge [fontname=monospace];\n{body}}}\n"
    ))
}

/// Graphviz reads backslashes and HTML entities in any label.
fn escaped(text: impl ToString) -> String {
    let text = text.to_string().replace(char::is_control, " ").replace('&', "&amp;");
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

fn quoted(text: impl ToString) -> String {
    format!("\"{}\"", escaped(text))
}

/// Lines set flush left. They are separate strings, since Graphviz limits the length of one.
fn lines(lines: impl IntoIterator<Item = String>) -> String {
    let strings = lines.into_iter().map(|line| format!("\"{}\\l\"", escaped(line)));
    strings.collect::<Vec<_>>().join("\n    + ")
}

impl Dot<'_> {
    /// A node with a name and, under it, a remark. One that has a place wears its colour.
    fn disc(&mut self, id: &str, name: Text, remark: Option<Text>, paint: Option<Paint>) {
        let remark = remark.map(|text| format!("\\n{}", escaped(text))).unwrap_or_default();
        let fill = paint.map(|paint| {
            let [fill, ink] = [paint, Paint::OnColour].map(|paint| self.theme.colour(paint));
            format!(", style=filled, fillcolor=\"{fill}\", fontcolor=\"{ink}\"")
        });
        let (name, fill) = (escaped(name), fill.unwrap_or_default());
        self.statements.push(format!("{id} [label=\"{name}{remark}\"{fill}]"));
    }

    fn interference(&mut self, graph: &GraphView) -> &'static str {
        let (scope, program) = (self.scope, self.scope.program());
        let is_live = |node: Node| {
            node.reg().is_some() || scope.is_live(graph.built.piece(node.piece()).value)
        };
        let is_shown =
            |&node: &Node| graph.representative(node) == node && graph.members(node).any(is_live);
        let shown: BTreeSet<_> = graph.nodes.iter().copied().filter(is_shown).collect();
        // Routing edges round the nodes is slow, and of no help in a large graph.
        let splines = shown.len() <= 30;
        self.statements.push(format!("graph [layout=neato, overlap=scale, splines={splines}]"));
        for &node in &shown {
            let (remark, paint) = match graph[node].status {
                NodeStatus::Coloured(reg) => {
                    (node.reg().is_none().then(|| program.reg(reg)), Some(paint_of(Loc::Reg(reg))))
                }
                NodeStatus::Spilled => (Some("spilled".into()), Some(Paint::Slot)),
                NodeStatus::Split => (Some(graph.places(scope.state, node)), None),
                NodeStatus::Waiting => (Some("waiting".into()), Some(Paint::Faint)),
                NodeStatus::Present | NodeStatus::MergedInto(_) => (None, None),
            };
            self.disc(&format!("n{}", node.0), graph.name(node), remark, paint);
        }
        let mut lines = |ends: &mut dyn Iterator<Item = [Node; 2]>, style: &str| {
            let joined = ends.filter(|[a, b]| a < b && shown.contains(a) && shown.contains(b));
            let statement = |[a, b]: [Node; 2]| format!("n{} -- n{}{style}", a.0, b.0);
            self.statements.extend(BTreeSet::from_iter(joined).into_iter().map(statement));
        };
        lines(&mut shown.iter().flat_map(|&a| graph.neighbours(a).map(move |b| [a, b])), "");
        let moves = graph.move_ids().map(|id| graph.ends(id));
        lines(&mut moves.map(|[a, b]| [a.min(b), a.max(b)]), " [style=dashed]");
        "graph"
    }

    fn flow(&mut self, is_blank: bool) -> &'static str {
        let (scope, program) = (self.scope, self.scope.program());
        let (function, state) = (program.function, scope.state);
        let set = |title: &str, mut values: Vec<Value>| {
            values.retain(|_| !is_blank);
            let names = |row: &[Value]| Text::join(row.iter().map(|&v| program.value(v)), " ");
            let mut rows: Vec<_> =
                values.chunks(12).map(|row| format!("{title} {}", names(row))).collect();
            rows.extend(
                rows.is_empty().then(|| format!("{title} {}", if is_blank { "" } else { "∅" })),
            );
            rows
        };
        self.statements.push("node [shape=box]".into());
        for block in scope.blocks() {
            let mut text = vec![program.heading(block).to_string()];
            text.extend(set("in:", state.live_in(block)));
            text.extend(
                (0..function.phis(block).len()).map(|n| format!("      {}", program.phi(block, n))),
            );
            let code = function.insts_of(block).skip(1);
            text.extend(
                code.map(|inst| format!("{:>4}  {}", number(inst.before()), program.line(inst))),
            );
            text.extend(set("out:", state.live_out(block)));
            self.statements.push(format!("b{} [label={}]", block.0, lines(text)));
        }
        let is_shown = |block| function.extent(block).overlaps(scope.positions());
        for edge in scope.blocks().flat_map(|block| function.outgoing(block)) {
            let (from, to) = (function.source(edge), function.target(edge));
            let inserted = state.replay.trace().result.edit_range(function, Point::Edge(edge));
            let made = inserted.filter_map(|index| state.edits().get(index));
            let code = lines(made.map(|edit| format!(" {}", program.edit(edit))));
            let label = if code.is_empty() { code } else { format!(" [label={code}]") };
            self.statements
                .extend(is_shown(to).then(|| format!("b{} -> b{}{label}", from.0, to.0)));
        }
        "digraph"
    }

    /// Moves that are already made are dashed.
    fn copy(&mut self) -> &'static str {
        let program = self.scope.program();
        let Some(copy) = self.scope.state.copy_of_at_most(usize::MAX) else { return "digraph" };
        let now = copy.rows.last().map_or(&[][..], |row| &row.contents);
        for (&place, held) in copy.places.iter().zip(now) {
            let held = held.map(|value| program.value(value));
            self.disc(&format!("p_{place}"), program.loc(place), held, Some(paint_of(place)));
        }
        for &(wanted, is_made) in &copy.moves {
            let mut from = format!("p_{}", wanted.from);
            if wanted.from == Loc::Constant {
                from = format!("c{}", wanted.value.index());
                self.disc(&from, program.source_of(Some(wanted.value), wanted.from), None, None);
            }
            let (label, style) =
                (quoted(program.value(wanted.value)), if is_made { "dashed" } else { "solid" });
            self.statements
                .push(format!("{from} -> p_{} [label={label}, style={style}]", wanted.to));
        }
        "digraph"
    }
}
