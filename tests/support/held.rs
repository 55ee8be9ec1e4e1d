use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use super::{Outcome, Project};

/// A run that is stuck in the middle of a load, because its input is a pipe that nothing is written to.
pub struct HeldRun {
    pub child: Child,
    writer: File,
}

impl HeldRun {
    /// Returns once the run has opened `input`. The pipe's name is then free for a real file.
    pub fn start(project: &Project, words: &str, input: &str) -> Self {
        Self::of(project, project.run_command(words), input)
    }

    pub fn of(project: &Project, mut run: Command, input: &str) -> Self {
        let pipe = project.path(input);
        make_pipe(&pipe);
        let child = run.spawn().unwrap();
        // Opening a pipe for writing waits for its reader.
        let opener = thread::spawn(move || File::options().write(true).open(&pipe).map(|writer| (writer, pipe)));
        let child = wait_until(child, "it opened its input", || opener.is_finished());
        let (writer, pipe) = opener.join().unwrap().unwrap();
        fs::remove_file(pipe).unwrap();
        Self { child, writer }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Gives the run its input and lets it go on.
    pub fn feed(mut self, text: &str) -> Child {
        self.writer.write_all(text.as_bytes()).unwrap();
        self.child
    }

    pub fn kill(mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    pub fn press_ctrl_c(self) -> Outcome {
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", self.id())]).status().unwrap().success());
        Outcome::awaiting(self.child)
    }
}

/// Whoever reads it waits until someone writes to it.
pub fn make_pipe(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

/// Waits for something that a running process is to bring about. The limit only keeps a broken test from hanging.
pub fn wait_until(mut child: Child, what: &str, mut happened: impl FnMut() -> bool) -> Child {
    let limit = Instant::now() + Duration::from_secs(120);
    loop {
        let ended = child.try_wait().unwrap().is_some();
        if happened() {
            return child;
        }
        if ended || Instant::now() > limit {
            child.kill().unwrap();
            panic!("the process ended before {what}: {}", Outcome::awaiting(child));
        }
        thread::sleep(Duration::from_millis(1));
    }
}
