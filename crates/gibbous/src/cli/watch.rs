//! Warnings, the progress bar and Ctrl-C during a run.

use std::io::{self, IsTerminal};
use std::slice;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::terminal;
use crate::{Control, Event, Progress};

/// A run that ends sooner shows no progress.
const QUIET: Duration = Duration::from_millis(200);

static CANCEL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Ctrl-C, and the SIGTERM that schedulers send.
#[cfg(not(windows))]
fn catch_interrupts() {
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        let _ = signal_hook::flag::register(signal, CANCEL.clone());
    }
}

/// The console's Ctrl-C and Ctrl-Break. A second call finds the handler in place.
#[cfg(windows)]
fn catch_interrupts() {
    let _ = ctrlc::set_handler(|| CANCEL.store(true, std::sync::atomic::Ordering::Relaxed));
}

/// Reports a run's events on standard error. The bar is cleared when the result is dropped.
pub fn control() -> Control<'static> {
    let (start, is_terminal) = (Instant::now(), io::stderr().is_terminal());
    let mut bar: Option<ProgressBar> = None;
    let observer = move |event: Event| match event {
        Event::Warning(warning) => {
            let report = || terminal::report(slice::from_ref(warning));
            bar.as_ref().map_or_else(report, |bar| bar.suspend(report));
        }
        Event::WarmingUp => {
            // Until now a signal could end the process with nothing lost.
            catch_interrupts();
            if is_terminal {
                let waiting = ProgressBar::new(0).with_finish(ProgressFinish::AndClear);
                bar.insert(waiting.with_style(style("Warming up"))).tick();
            }
        }
        Event::Progress(Progress { done, total }) => {
            if let Some(bar) = bar.as_ref().filter(|_| start.elapsed() > QUIET) {
                bar.set_style(style("Sampling [{bar:30}] {pos}/{len} iterations, {elapsed}"));
                bar.set_length(total);
                bar.set_position(done);
            }
        }
    };
    Control { cancel: CANCEL.clone(), observer: Some(Box::new(observer)) }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are fixed").progress_chars("=> ")
}
