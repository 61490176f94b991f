//! Runs Rust without the GIL, on a chosen number of threads, and stops it on Ctrl-C.
//!
//! Nothing may use rayon's global pool, whose threads do not exist in a forked child.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use linmodel::Progress;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// One pass over fewer values than this takes less time than waking a thread does.
const BRIEF_BELOW: usize = 30_000;

/// Whether the caller has been interrupted.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// A callback that cancels a fit once it has.
    pub fn progress(self) -> Option<Progress> {
        Some(Arc::new(move |_| match self.0.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }))
    }
}

/// Makes this thread a pool of one, in which jobs can run without waking another.
pub fn adopt_this_thread() -> Result<()> {
    let builder = ThreadPoolBuilder::new().num_threads(1);
    std::mem::forget(builder.use_current_thread().build()?);
    Ok(())
}

/// Like [`run`], for a job that makes a bounded number of passes over `size` values.
pub fn run_sized<R: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    size: usize,
    job: impl FnOnce(Interrupt) -> Result<R> + Send,
) -> Result<R> {
    if size < BRIEF_BELOW && rayon::current_thread_index().is_some() {
        return py.detach(|| job(Interrupt::default()));
    }
    run(py, threads, job)
}

/// Runs `job` on `threads` threads, or on every core, while this thread watches for signals.
pub fn run<R: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    job: impl FnOnce(Interrupt) -> Result<R> + Send,
) -> Result<R> {
    let pool = pool(py, threads.unwrap_or(0))?;
    let interrupt = Interrupt::default();
    let mut outcome = None;
    py.detach(|| {
        pool.in_place_scope(|scope| {
            // The channel closes when the job ends, even by a panic.
            let (running, ended) = mpsc::channel::<()>();
            scope.spawn(|_| {
                let _running = running;
                outcome = Some(job(interrupt.clone()));
            });
            while ended.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals())
                    .inspect_err(|_| interrupt.0.store(true, Ordering::Relaxed))?;
            }
            PyResult::Ok(())
        })
    })?;
    outcome.expect("the scope waits for its job")
}

/// This process's pool of that size. Holding the GIL keeps `fork` from copying a locked mutex.
fn pool(_: Python<'_>, threads: usize) -> Result<Arc<ThreadPool>> {
    static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (std::process::id(), threads);
    if let Some(pool) = pools.get(&key) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|index| format!("alphaloss-{index}"))
        .build()?;
    Ok(pools.entry(key).or_insert(pool.into()).clone())
}
