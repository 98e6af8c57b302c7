"""Label every chunk that a folder does not hold the answers to yet."""

import io
import json
import sys
import time
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.parallel import Parallel, delayed

from .._utils.messages import warn
from .._utils.progress import progress_of
from .._utils.text_files import replace_file
from .._utils.types import FilePath
from ..exceptions import InputWarning
from ._fingerprint import Fingerprint
from ._teacher import Answers, SpanAnswers, TagAnswers, ask
from ._text import StoredChunk, StoredText

_REPORT_SECONDS = 60


class AnswerFolder:
    """One file for each chunk, named by its content. They hold arrays, and no pickle."""

    def __init__(self, folder: Path, as_spans: bool) -> None:
        self.as_spans = as_spans
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def read(self, chunk: StoredChunk) -> Answers | None:
        """Give None where the file is missing or damaged."""
        try:
            with open(self._path(chunk), "rb") as file:
                return (SpanAnswers if self.as_spans else TagAnswers)(**np.lib.npyio.NpzFile(file))
        except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
            return None

    def write(self, chunk: StoredChunk, answers: Answers) -> None:
        np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, **answers._asdict())
        replace_file(self._path(chunk), buffer.getvalue())

    def _path(self, chunk: StoredChunk) -> Path:
        return self._folder / f"{chunk.digest}.{'spans' if self.as_spans else 'tags'}.npz"


def folder_in_cache(
    cache: FilePath, teacher: BaseEstimator, text: StoredText, as_spans: bool
) -> AnswerFolder:
    """Give the folder that belongs to this teacher as it is now."""
    before = Fingerprint.of(teacher)
    if before.opaque:
        problem = f"A change in {', '.join(before.opaque)} cannot be noticed."
        warn(InputWarning(problem, "Choose a new cache if that changes the teacher's answers."))
    if not before.records:
        return AnswerFolder(Path(cache, before.without(())), as_spans)
    # Which of a function's variables only record its calls is seen once, by calling it.
    note = Path(cache, f"{before.without(before.records)}.json")
    with suppress(OSError, ValueError):
        return AnswerFolder(Path(cache, before.without(json.loads(note.read_bytes()))), as_spans)
    answers = ask(teacher, text.read(text.chunks[0]), as_spans)
    records = before.changed_records(Fingerprint.of(teacher))
    folder = AnswerFolder(Path(cache, before.without(records)), as_spans)
    folder.write(text.chunks[0], answers)
    replace_file(note, json.dumps(records).encode())
    return folder


def label(
    teacher: BaseEstimator,
    text: StoredText,
    folder: AnswerFolder,
    n_jobs: int | None,
    verbose: bool,
) -> None:
    distinct = {chunk.digest: chunk for chunk in text.chunks}.values()
    missing = [chunk for chunk in distinct if folder.read(chunk) is None]
    n_tokens, n_done = sum(chunk.n_tokens for chunk in missing), 0
    if verbose:
        print(f"labelling {n_tokens:,} of {text.n_tokens:,} tokens", file=sys.stderr)
    if not missing:
        return
    jobs = (delayed(ask)(teacher, text.read(chunk), folder.as_spans) for chunk in missing)
    results = Parallel(n_jobs, return_as="generator", batch_size=1)(jobs)
    started = reported = time.monotonic()
    with progress_of("labelling", n_tokens, verbose) as advance:
        for answers, chunk in zip(results, missing, strict=True):
            folder.write(chunk, answers)
            advance(chunk.n_tokens)
            n_done += chunk.n_tokens
            # A log file gets no bar, but a line now and then.
            if (
                verbose
                and not sys.stderr.isatty()
                and time.monotonic() > reported + _REPORT_SECONDS
            ):
                reported = time.monotonic()
                left = (reported - started) * (n_tokens - n_done) / n_done / 60
                print(f"labelled {n_done / n_tokens:.0%}, {left:.0f} min left", file=sys.stderr)
