//! A Graphviz graph.

use std::io::{self, Write};

use crate::Excerpt;
use crate::diagram::{Arrow, Diagram, Shape};

pub fn write_dot(excerpt: &Excerpt<'_>, out: &mut dyn Write) -> io::Result<()> {
    let diagram = Diagram::of(excerpt);
    writeln!(out, "digraph lineage {{\n  rankdir=LR;\n  node [shape=box, style=rounded];")?;
    for (number, (title, shapes)) in diagram.groups.iter().enumerate() {
        let open = |title: &String| writeln!(out, "  subgraph cluster_{number} {{\n    label={};", quoted(title));
        title.iter().try_for_each(open)?;
        for Shape { id, label, is_focus } in shapes {
            writeln!(out, "    {id} [label={}{}];", quoted(label), if *is_focus { ", penwidth=3" } else { "" })?;
        }
        title.iter().try_for_each(|_| writeln!(out, "  }}"))?;
    }
    for Arrow { from, to, is_dashed } in &diagram.arrows {
        writeln!(out, "  {from} -> {to}{};", if *is_dashed { " [style=dashed]" } else { "" })?;
    }
    writeln!(out, "}}")
}

/// Graphviz reads HTML entities in a label, as well as its own backslashes.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n"))
}
