//! Reports to the user's callback, which may cancel the fit.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};

/// What a user passes to [`Coder::progress`](crate::Coder::progress).
#[derive(Clone)]
pub(crate) struct Callback(pub Arc<dyn Fn(f64) -> ControlFlow<()> + Send + Sync>);

impl std::fmt::Debug for Callback {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Callback")
    }
}

/// How far one fit has come.
#[derive(Default)]
pub(crate) struct Progress<'a> {
    callback: Option<&'a Callback>,
    /// The bits of a fraction, which order as the fraction does.
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl<'a> Progress<'a> {
    pub fn new(callback: Option<&'a Callback>) -> Self {
        Self { callback, ..Self::default() }
    }

    /// Reports that at least a `fraction` of the work is done.
    pub fn reach(&self, fraction: f64) -> Result<()> {
        self.done.fetch_max(fraction.to_bits(), Relaxed);
        self.check()
    }

    /// Gives the user the chance to cancel.
    pub fn check(&self) -> Result<()> {
        let Some(Callback(callback)) = self.callback else { return Ok(()) };
        if self.cancelled.load(Relaxed)
            || callback(f64::from_bits(self.done.load(Relaxed))).is_break()
        {
            self.cancelled.store(true, Relaxed);
            return Err(Error::Cancelled);
        }
        Ok(())
    }
}
