//! Lists the files of `web/messages`, so that a new one needs no line anywhere.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../web/messages");
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../web/messages");
    let mut code = String::new();
    for (name, tag) in [("ENGLISH", "en"), ("CHINESE", "zh-CN")] {
        let entries = fs::read_dir(root.join(tag))?.map(|entry| Ok(entry?.path()));
        let mut files = entries.collect::<std::io::Result<Vec<PathBuf>>>()?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "ftl"));
        files.sort();
        let texts: Vec<_> = files.iter().map(|file| format!("include_str!({file:?})")).collect();
        writeln!(code, "const {name}: &[&str] = &[{}];", texts.join(", "))?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), code)?)
}
