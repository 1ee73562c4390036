//! The `gibbous` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    // Left to itself, glibc keeps the large arrays that planning frees, which adds a fifth to the peak.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: no other thread exists yet, and these are only the allocator's own settings.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 192 << 10);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 19);
    }
    ExitCode::from(gibbous::cli::run(std::env::args_os()))
}
