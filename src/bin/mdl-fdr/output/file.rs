//! Replacing a file wholly or not at all, and leaving all else as it is.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A destination that threads write to in turn.
pub type Writer<'a> = dyn Write + Send + 'a;

/// Writes beside `path` and then renames, so that a failure leaves an existing file as it was.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
    let fill = |file: &mut Writer| {
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| out.flush())
    };
    let attempt = || {
        // An open stream belongs to the caller, who may be appending to a log.
        match find_stream(path).as_deref() {
            Some("1") => return fill(&mut io::stdout()),
            Some("2") => return fill(&mut io::stderr()),
            Some(_) => return fill(&mut File::options().append(true).open(path)?),
            None => {}
        }
        if follow_links(path).last().is_some_and(|last| last.is_symlink()) {
            return Err(io::Error::other("its links form a cycle"));
        }
        let existing = fs::metadata(path).ok();
        // A device or a pipe cannot be renamed over.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fill(&mut File::create(path)?);
        }
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        // Following a link keeps it a link.
        let path = path
            .canonicalize()
            .or_else(|_| std::path::absolute(follow_links(path).last().unwrap_or_default()))?;
        let directory = path.parent().unwrap_or(Path::new("."));
        let is_read_only = |error: &io::Error| {
            matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
        };
        let mut temporary =
            match tempfile::Builder::new().make_in(directory, |path| File::create_new(path)) {
                Err(error) if existing.is_some() && is_read_only(&error) => {
                    return fill(&mut File::create(path)?);
                }
                temporary => temporary?,
            };
        if let Some(existing) = existing {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        fill(temporary.as_file_mut())?;
        // A file that is mounted, or another user's in a shared directory, can be written but not replaced.
        temporary.persist(&path).map(drop).or_else(|failure| {
            io::copy(&mut File::open(failure.file.path())?, &mut File::create(&path)?).map(drop)
        })
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// A path, and each that its symbolic links lead to.
fn follow_links(path: &Path) -> impl Iterator<Item = PathBuf> {
    const MAX_LINKS: usize = 40;
    let next = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

/// The number of the open stream that a path such as `/dev/stdout` stands for.
fn find_stream(path: &Path) -> Option<String> {
    let streams = Path::new("/dev/fd").canonicalize().ok()?;
    let is_stream = |path: &PathBuf| {
        path.parent().and_then(|directory| directory.canonicalize().ok()).as_ref() == Some(&streams)
    };
    Some(follow_links(path).find(is_stream)?.file_name()?.to_str()?.into())
}
