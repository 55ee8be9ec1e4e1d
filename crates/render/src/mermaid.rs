//! A Mermaid flowchart.

use std::io::{self, Write};

use crate::Excerpt;
use crate::diagram::{Arrow, Diagram, Shape};

pub fn write_mermaid(excerpt: &Excerpt<'_>, out: &mut dyn Write) -> io::Result<()> {
    let diagram = Diagram::of(excerpt);
    writeln!(out, "flowchart LR")?;
    for (number, (title, shapes)) in diagram.groups.iter().enumerate() {
        title.iter().try_for_each(|title| writeln!(out, "  subgraph g{number}[\"{}\"]", escaped(title)))?;
        for Shape { id, label, is_focus } in shapes {
            writeln!(out, "    {id}[\"{}\"]{}", escaped(label), if *is_focus { ":::focus" } else { "" })?;
        }
        title.iter().try_for_each(|_| writeln!(out, "  end"))?;
    }
    for Arrow { from, to, is_dashed } in &diagram.arrows {
        writeln!(out, "  {from} {} {to}", if *is_dashed { "-.->" } else { "-->" })?;
    }
    writeln!(out, "  classDef focus stroke-width:3px")
}

/// A label is read as Markdown and then as HTML, so all that could be markup becomes an entity code.
fn escaped(text: &str) -> String {
    let is_word = |letter: Option<char>| letter.is_some_and(char::is_alphanumeric);
    let spell = |(at, letter): (usize, char)| {
        let is_inside_word = || is_word(text[..at].chars().next_back()) && is_word(text[at + 1..].chars().next());
        match letter.is_alphanumeric() || letter == '.' || (letter == '_' && is_inside_word()) {
            true => letter.to_string(),
            false => format!("#{};", u32::from(letter)),
        }
    };
    text.char_indices().map(spell).collect()
}
