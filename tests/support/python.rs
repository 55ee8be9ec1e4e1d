use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Runs a script of `tests/python/` with the Python that has `deltalake` and `pyarrow`.
pub fn python(script: &str) -> Command {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let python = env::var_os("TERRACE_TEST_PYTHON").map_or_else(|| repository.join(".venv/bin/python"), PathBuf::from);
    assert!(
        python.is_file(),
        "there is no {}; run scripts/test, which makes it, or set TERRACE_TEST_PYTHON to the full path of a Python \
         that has the packages of tests/python/requirements.txt",
        python.display()
    );
    let mut command = Command::new(python);
    command.arg(repository.join("tests/python").join(script));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}
