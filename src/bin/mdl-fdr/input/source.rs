//! A file's text, within the limits on size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::read::MultiGzDecoder;

const MAX_BYTES: usize = 1 << 30;
const MAX_LINE_BYTES: usize = 32 << 20;
const MAX_LINES: usize = 16_000_000;
const CHUNK_BYTES: u64 = 1 << 20;

/// The text of one input, and the name that messages call it by.
pub struct Source {
    pub name: String,
    pub text: String,
    pub line_count: usize,
}

impl Source {
    /// Reads a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::decompress_input("standard input".into(), io::stdin().lock(), 0);
        }
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
        let size = file.metadata()?.len();
        check_size(&name, size)?;
        Self::decompress_input(name, file, size as usize)
    }

    /// Reads text or gzip, and names what else the first bytes show.
    fn decompress_input(name: String, mut input: impl Read, size: usize) -> Result<Self> {
        let mut start = Vec::new();
        input
            .by_ref()
            .take(4)
            .read_to_end(&mut start)
            .with_context(|| format!("cannot read {name}"))?;
        let input = start.chain(input);
        match start[..] {
            [0x1f, 0x8b, ..] => Self::read_text(name, MultiGzDecoder::new(input), size),
            [b'P', b'K', 3, 4] | [0xd0, 0xcf, 0x11, 0xe0] => bail!(
                "{name}: this is a spreadsheet workbook or another archive, not a table of text; \
                 save the sheet as \"CSV UTF-8\", or unpack it"
            ),
            _ => Self::read_text(name, input, size),
        }
    }

    /// Reads `input` to its end, or until it passes a limit. It has at least about this `size`.
    fn read_text(name: String, mut input: impl Read, size: usize) -> Result<Self> {
        let (mut bytes, mut lines, mut line_start) = (Vec::with_capacity(size + 1), 0, 0);
        loop {
            let start = bytes.len();
            let read = input.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes);
            if read.with_context(|| format!("cannot read {name}"))? == 0 {
                break;
            }
            check_size(&name, bytes.len() as u64)?;
            let chunk = &bytes[start..];
            let line_end = start + chunk.iter().position(is_line_end).unwrap_or(chunk.len());
            ensure!(
                line_end - line_start <= MAX_LINE_BYTES,
                "{name}, line {}: longer than the limit of {} MiB; a table has one row a line",
                lines + 1,
                MAX_LINE_BYTES >> 20
            );
            line_start =
                chunk.iter().rposition(is_line_end).map_or(line_start, |at| start + at + 1);
            lines += count_line_ends(&bytes, start);
            ensure!(
                lines <= MAX_LINES,
                "{name}: more than the limit of {MAX_LINES} lines; use the library for such a table"
            );
        }
        bytes.shrink_to_fit();
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Self { name, text, line_count: lines }),
            Err(error) => {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let line = valid.rsplit(is_line_end).next().unwrap_or_default();
                Err(anyhow!(
                    "{name}, line {}, column {} (in characters): the text is not UTF-8; \
                     save the table as \"CSV UTF-8\"",
                    count_line_ends(valid, 0) + 1,
                    String::from_utf8_lossy(line).chars().count() + 1,
                ))
            }
        }
    }

    /// The line, counted from 1, of the row that starts at byte `offset`.
    pub fn find_line(&self, offset: usize) -> usize {
        count_line_ends(&self.text.as_bytes()[..self.skip_line_ends(offset)], 0) + 1
    }

    /// A row's offset may lie before the ends of the lines above it. This is its first byte.
    pub fn skip_line_ends(&self, offset: usize) -> usize {
        offset + self.text.as_bytes()[offset..].iter().take_while(|byte| is_line_end(byte)).count()
    }
}

fn check_size(name: &str, bytes: u64) -> Result<()> {
    ensure!(
        bytes <= MAX_BYTES as u64,
        "{name}: larger than the limit of {} GiB; keep only the columns that the analysis needs",
        MAX_BYTES >> 30
    );
    Ok(())
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Counts the LF, CRLF and CR line ends from byte `start` on.
fn count_line_ends(bytes: &[u8], start: usize) -> usize {
    let first = usize::from(start == 0 && bytes.first().is_some_and(is_line_end));
    let bytes = &bytes[start.saturating_sub(1)..];
    let ends = |(&before, &byte): (&u8, &u8)| {
        u8::from((byte == b'\r') | ((byte == b'\n') & (before != b'\r')))
    };
    // Counts that fit in a byte are summed sixteen at a time.
    let runs = bytes.chunks(192).zip(bytes.get(1..).unwrap_or_default().chunks(192));
    let count = |(before, after): (&[u8], &[u8])| before.iter().zip(after).map(ends).sum::<u8>();
    first + runs.map(count).map(usize::from).sum::<usize>()
}
