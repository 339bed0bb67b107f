//! A progress bar on standard error during long work, if that is a terminal.

use std::ops::ControlFlow;
use std::sync::{Arc, Once};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use mdl_fdr::analysis::ProgressCallback;

/// Work that ends sooner shows nothing.
const DISPLAY_DELAY: Duration = Duration::from_millis(500);
const STEPS: u64 = 1000;

/// Cleared when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start(quiet: bool) -> Self {
        let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden());
        if !quiet {
            let bar = bar.clone();
            // Without a thread for it there is no bar.
            let _ = thread::Builder::new().spawn(move || {
                thread::sleep(DISPLAY_DELAY);
                bar.set_draw_target(ProgressDrawTarget::stderr());
                while !bar.is_finished() {
                    bar.tick();
                    thread::sleep(Duration::from_millis(100));
                }
            });
        }
        Self(bar)
    }

    /// Shows the `name` of a stage of unknown length.
    pub fn show_stage(&self, name: &str) {
        set_template(&self.0, &format!("{{spinner}} {name} {{elapsed}}"));
    }

    /// A callback that shows the fit from its first call on.
    pub fn build_callback(&self) -> ProgressCallback {
        let (bar, start) = (self.0.clone(), Once::new());
        Arc::new(move |fraction| {
            start.call_once(|| {
                set_template(&bar, "{spinner} Fitting {elapsed} {bar:40} {percent}%")
            });
            bar.set_position((STEPS as f64 * fraction) as u64);
            ControlFlow::Continue(())
        })
    }
}

fn set_template(bar: &ProgressBar, template: &str) {
    bar.set_style(ProgressStyle::with_template(template).expect("the templates are constants"));
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
