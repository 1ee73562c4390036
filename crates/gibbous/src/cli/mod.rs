//! The command line: each command turns its arguments into calls of the library and prints.

mod compare;
mod completions;
mod explain;
mod extend;
mod fit;
mod inputs;
mod jags;
mod merge;
mod mode;
mod network;
mod predict;
mod results;
mod study;
mod summary;
mod terminal;
mod watch;

use std::ffi::OsString;
use std::{panic, thread};

use clap::{Parser, Subcommand};

use crate::{ErrorKind, Result};

/// Bayesian inference for BUGS models and Bayesian networks.
#[derive(Parser)]
#[command(name = "gibbous", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Fit a model to data and summarise its posterior
    Fit(fit::Arguments),
    /// Show how a model or a network is solved, and why
    Explain(explain::Arguments),
    /// Summarise saved draws: ours, CODA or Stan CSV
    Summary(summary::Arguments),
    /// Draw what the model predicts, and check it against the data
    Predict(predict::Arguments),
    /// Find the posterior mode
    Mode(mode::Arguments),
    /// Compare models by LOO, WAIC, DIC and their evidence
    Compare(compare::Arguments),
    /// Simulate data and refit, to judge estimators or test calibration
    Study(study::Arguments),
    /// Go on with a saved fit
    Extend(extend::Arguments),
    /// Join chains that were run apart
    Merge(merge::Arguments),
    /// Find what is probable in a network, given evidence
    Query(network::query::Arguments),
    /// Test conditional independence in a network or a model
    Independent(network::independent::Arguments),
    /// Learn a network's tables from cases
    Learn(network::learn::Arguments),
    /// Draw cases from a network
    Sample(network::sample::Arguments),
    /// Write a network in another format
    Convert(network::convert::Arguments),
    /// Run a script written for JAGS
    Jags(jags::Arguments),
    /// Print a script that completes commands and options in a shell
    Completions(completions::Arguments),
}

impl Command {
    fn run(self) -> Result<Status> {
        match self {
            Self::Fit(arguments) => fit::run(arguments),
            Self::Explain(arguments) => explain::run(arguments),
            Self::Summary(arguments) => summary::run(arguments),
            Self::Predict(arguments) => predict::run(arguments),
            Self::Mode(arguments) => mode::run(arguments),
            Self::Compare(arguments) => compare::run(arguments),
            Self::Study(arguments) => study::run(arguments),
            Self::Extend(arguments) => extend::run(arguments),
            Self::Merge(arguments) => merge::run(arguments),
            Self::Query(arguments) => network::query::run(arguments),
            Self::Independent(arguments) => network::independent::run(arguments),
            Self::Learn(arguments) => network::learn::run(arguments),
            Self::Sample(arguments) => network::sample::run(arguments),
            Self::Convert(arguments) => network::convert::run(arguments),
            Self::Jags(arguments) => jags::run(arguments),
            Self::Completions(arguments) => completions::run(arguments),
        }
    }
}

/// How the process ends.
#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    Fault = 1,
    Usage = 2,
    NotConverged = 3,
    Interrupted = 130,
}

/// Runs the command line, whose first argument is the program's name, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let arguments = arguments.into_iter().map(Into::into).collect();
    if !cfg!(windows) {
        return run_here(arguments);
    }
    // The main thread there has a small stack. Under MinGW it also rounds differently from the
    // others, which would make the draws depend on which thread ran a chain.
    let worker = thread::Builder::new().stack_size(crate::STACK_BYTES);
    let worker = worker.spawn(|| run_here(arguments)).expect("the system gives a first thread");
    worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
}

fn run_here(mut arguments: Vec<OsString>) -> u8 {
    jags::respell(&mut arguments);
    let status = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command.run().unwrap_or_else(|error| {
            terminal::report(error.messages());
            match error.kind() {
                ErrorKind::Model | ErrorKind::Data => Status::Fault,
                ErrorKind::Usage => Status::Usage,
                ErrorKind::Interrupted => Status::Interrupted,
            }
        }),
        Err(error) => {
            // With the stream closed there is nobody left to tell.
            let _ = error.print();
            if error.use_stderr() { Status::Usage } else { Status::Done }
        }
    };
    status as u8
}
