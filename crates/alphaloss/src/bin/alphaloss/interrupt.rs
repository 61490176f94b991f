//! Removes unfinished files when Ctrl-C or `kill` ends the command.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// The files to remove. An interruption waits while this is held, so a file can be made and listed in one step.
pub fn unfinished_files() -> MutexGuard<'static, Vec<PathBuf>> {
    static FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    static WATCHING: Once = Once::new();
    // Without a handler the command still works, and still never leaves half of an output under its name.
    WATCHING.call_once(|| _ = watch());
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn clean_up_and(end: impl FnOnce()) {
    let files = unfinished_files();
    files.iter().for_each(|path| _ = std::fs::remove_file(path));
    end();
}

/// The command dies of the signal itself, which tells a shell to stop its loop too.
#[cfg(unix)]
fn watch() -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let wait = move || {
        for signal in signals.forever() {
            clean_up_and(|| _ = signal_hook::low_level::emulate_default_handler(signal));
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

#[cfg(windows)]
fn watch() -> Result<(), ctrlc::Error> {
    const INTERRUPTED: i32 = 130;
    ctrlc::set_handler(|| clean_up_and(|| std::process::exit(INTERRUPTED)))
}
