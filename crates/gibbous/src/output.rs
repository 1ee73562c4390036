//! Output files that appear whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use crate::{Error, Result};

/// A place to write a result.
///
/// An ordinary file is written under another name and then renamed, so an earlier file survives
/// any failure. Devices and pipes are written directly, and `-` is standard output.
#[derive(Clone, Debug)]
pub struct Output {
    /// The path as it was given, for messages.
    path: PathBuf,
    target: Target,
    is_durable: bool,
}

#[derive(Clone, Debug)]
enum Target {
    StandardOutput,
    Stream,
    /// An ordinary file, behind any symbolic links, with the permissions it already has.
    File(PathBuf, Option<fs::Permissions>),
}

impl Output {
    /// Checks that `path` can be written, leaving it as it is. Call this before the long work.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let target = Target::of(path).map_err(|cause| Error::file("write", path, cause))?;
        Ok(Self { path: path.to_owned(), target, is_durable: false })
    }

    /// Makes each write wait for the disk, so that the file also survives a power cut.
    pub fn durable(self) -> Self {
        Self { is_durable: true, ..self }
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether this is the process's standard output.
    pub fn is_standard_output(&self) -> bool {
        matches!(self.target, Target::StandardOutput)
    }

    /// Refuses to replace any of the `others`, which the same command reads or writes.
    pub fn apart_from<'a>(self, others: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let is_same = |other: &PathBuf| match &self.target {
            Target::File(file, Some(_)) => other.canonicalize().is_ok_and(|other| other == *file),
            Target::File(file, None) => {
                other.file_name() == file.file_name() && folder_of(other) == folder_of(file)
            }
            _ => false,
        };
        if others.into_iter().any(is_same) {
            let text = format!("{} is already used by this command", self.path.display());
            return Err(Error::usage(text).with_help("give the output a name of its own"));
        }
        Ok(self)
    }

    /// Writes the contents. The writer has no buffer.
    pub fn write(
        &self,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        let written = match &self.target {
            Target::StandardOutput => fill(&mut io::stdout()).and_then(|()| io::stdout().flush()),
            Target::Stream => File::create(&self.path).and_then(|mut stream| fill(&mut stream)),
            Target::File(path, permissions) => {
                let draft = with_draft(path, |mut file| {
                    permissions.iter().try_for_each(|old| file.set_permissions(old.clone()))?;
                    fill(&mut file)?;
                    if self.is_durable { file.sync_all() } else { Ok(()) }
                });
                return self.replace(path, &draft.map_err(|cause| self.fault(cause))?);
            }
        };
        match written {
            // A reader that has stopped, as `head` does, is no fault.
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(self.fault(cause)),
            _ => Ok(()),
        }
    }

    /// Windows refuses while another program has either file open. A virus scanner soon lets go
    /// but a spreadsheet does not, and then the finished draft is all that there is of the result.
    fn replace(&self, path: &Path, draft: &Path) -> Result<()> {
        let mut pauses = (0..if cfg!(windows) { 8 } else { 0 }).map(|doublings| 10 << doublings);
        while let Err(cause) = fs::rename(draft, path) {
            let Some(pause) = pauses.next() else {
                let kept = draft.display();
                return Err(self.fault(cause).with_help(format!(
                    "the result is kept in {kept}; close any program that has the file open, and rename it"
                )));
            };
            std::thread::sleep(Duration::from_millis(pause));
        }
        Ok(())
    }

    fn fault(&self, cause: io::Error) -> Error {
        Error::file("write", &self.path, cause)
    }
}

impl Target {
    fn of(path: &Path) -> io::Result<Self> {
        if ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|name| path == Path::new(name)) {
            return Ok(Self::StandardOutput);
        }
        let (file, permissions) = match path.metadata() {
            Ok(about) if about.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            // A name such as /dev/fd/3 may lead to a file, but stands for its open descriptor.
            Ok(about) if !about.is_file() || path.starts_with("/dev") && path.is_symlink() => {
                return Ok(Self::Stream);
            }
            Ok(about) => {
                OpenOptions::new().append(true).open(path)?;
                (path.canonicalize()?, Some(about.permissions()))
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                if path.to_string_lossy().ends_with(std::path::is_separator) {
                    return Err(cause);
                }
                (path.to_owned(), None)
            }
            Err(cause) => return Err(cause),
        };
        fs::remove_file(with_draft(&file, |_| Ok(()))?)?;
        Ok(Self::File(file, permissions))
    }
}

/// The folder of a file that need not exist yet, however its path is spelt.
fn folder_of(path: &Path) -> Option<PathBuf> {
    path.with_file_name(".").canonicalize().ok()
}

/// Creates and fills a new file beside `path`, which is removed again if that fails.
fn with_draft(path: &Path, fill: impl FnOnce(File) -> io::Result<()>) -> io::Result<PathBuf> {
    static DRAFTS: AtomicU32 = AtomicU32::new(0);
    loop {
        let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
        let draft = path.with_file_name(format!(".gibbous-{}-{number}.tmp", std::process::id()));
        match File::create_new(&draft) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            Err(cause) => return Err(cause),
            Ok(file) => {
                return fill(file).inspect_err(|_| drop(fs::remove_file(&draft))).map(|()| draft);
            }
        }
    }
}
