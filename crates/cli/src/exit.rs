//! How a command ends.

use terrace_sql::Diagnostic;

use crate::output;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// A task or a rule failed.
    Failed = 1,
    /// The command could not start.
    Usage = 2,
    #[cfg(feature = "warehouse")]
    Interrupted = 130,
}

impl Exit {
    pub fn now(self) -> ! {
        std::process::exit(self as i32)
    }
}

/// Why a command has no result to print.
pub struct Stop {
    exit: Exit,
    problems: Vec<Diagnostic>,
}

impl Stop {
    pub fn failed(problem: Diagnostic) -> Self {
        Self { exit: Exit::Failed, problems: vec![problem] }
    }

    pub fn print(self) -> Exit {
        self.problems.iter().for_each(|problem| output::remark(&problem.to_string()));
        self.exit
    }
}

impl From<Vec<Diagnostic>> for Stop {
    fn from(problems: Vec<Diagnostic>) -> Self {
        Self { exit: Exit::Usage, problems }
    }
}

impl From<Diagnostic> for Stop {
    fn from(problem: Diagnostic) -> Self {
        vec![problem].into()
    }
}

#[cfg(feature = "warehouse")]
impl From<terrace_executor::Error> for Stop {
    fn from(error: terrace_executor::Error) -> Self {
        match error {
            terrace_executor::Error::Usage(problems) => problems.into(),
            terrace_executor::Error::Failed(problem) => Self::failed(problem),
        }
    }
}

#[cfg(feature = "warehouse")]
impl From<terrace_store::Error> for Stop {
    fn from(error: terrace_store::Error) -> Self {
        Self::failed(Diagnostic::new(error.to_string()))
    }
}
