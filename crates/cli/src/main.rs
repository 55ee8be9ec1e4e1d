//! The `terrace` binary: arguments in, output out, no logic.

mod args;
mod commands;
mod demo;
mod exit;
mod output;
mod table;

use std::thread;

use clap::Parser;

use crate::args::{Args, Command};
use crate::exit::{Exit, Stop};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Planning a query recurses as deep as its longest chain of OR or UNION. Stack that is not used costs no memory.
const STACK_BYTES: usize = 64 << 20;

fn main() {
    let args = Args::parse();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| run_and_exit(args));
    // It comes back only by a panic, which has been printed.
    let _ = worker.expect("the system lets a thread start").join();
    Exit::Failed.now()
}

fn run_and_exit(args: Args) {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global().expect("the system lets threads start");
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.enable_all().thread_stack_size(STACK_BYTES).build().expect("the system lets threads start");
    // Dropping the runtime would wait for reads that an interrupted task has left behind.
    runtime.block_on(dispatch(args)).unwrap_or_else(Stop::print).now()
}

async fn dispatch(args: Args) -> Result<Exit, Stop> {
    args.check_format()?;
    match args.command {
        Command::Demo(demo) => demo.show(&args.folder, args.format).await,
        Command::OnProject(command) => {
            let warehouse = commands::open(terrace_catalog::Project::open(&args.folder)?).await?;
            output::print(&*command.execute(&warehouse).await?, args.format)
        }
    }
}
