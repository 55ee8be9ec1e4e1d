//! One `serve` for a state folder, so that no batch or report is made twice.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};

use terrace_catalog::Project;
use terrace_executor::Error;
use terrace_sql::Diagnostic;

use crate::Result;

/// The claim lasts while the file is open, and ends with the process however that ends.
pub fn claim(project: &Project) -> Result<File> {
    let path = project.state.join("serve.lock");
    let explain = |cause: io::Error| Diagnostic::new(format!("cannot lock {}: {cause}", path.display()));
    let mut file = File::options().append(true).create(true).open(&path).map_err(explain)?;
    match file.try_lock() {
        Ok(()) => file.set_len(0).and_then(|()| write!(file, " (process {})", std::process::id())).map_err(explain)?,
        Err(TryLockError::Error(cause)) => return Err(explain(cause).into()),
        Err(TryLockError::WouldBlock) => {
            let holder = fs::read_to_string(&path).unwrap_or_default();
            let problem = Diagnostic::new(format!("this project is already served{holder}"));
            return Err(Error::Usage(vec![
                problem.help("stop that process first; it takes up edits without a restart"),
            ]));
        }
    }
    Ok(file)
}
