//! Running the library off the interpreter's thread, which stays free to take Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Runs `work` without the GIL. Ctrl-C sets the flag that `work` gets, and is raised once it returns.
pub fn run_interruptibly<T: Send>(
    py: Python,
    work: impl FnOnce(Arc<AtomicBool>) -> T + Send,
) -> PyResult<T> {
    let ((sender, receiver), is_cancelled) = (channel(), Arc::new(AtomicBool::new(false)));
    let flag = is_cancelled.clone();
    get_thread_pool()?.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(work(flag))));
        wait_for_result(py, receiver, &is_cancelled)
    })
}

fn wait_for_result<T: Send>(
    py: Python,
    receiver: Receiver<T>,
    is_cancelled: &AtomicBool,
) -> PyResult<T> {
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_CHECK_INTERVAL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                    .inspect_err(|_| is_cancelled.store(true, Relaxed))?,
                Err(_) => return Err(PyRuntimeError::new_err("mdl_fdr failed; this is a bug")),
            }
        }
    })
}

/// This process's threads. Those of its parent are gone after a fork, and their pool is left alone.
fn get_thread_pool() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let (mut pool, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, threads)) = pool.filter(|&(owner, _)| owner == process) {
        return Ok(threads);
    }
    let threads = ThreadPoolBuilder::new().build();
    let threads =
        Box::leak(Box::new(threads.map_err(|error| PyOSError::new_err(error.to_string()))?));
    Ok(pool.insert((process, threads)).1)
}
