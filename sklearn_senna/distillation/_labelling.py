"""Let the teacher label every batch whose answers are not on disk yet."""

import sys
import time

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.parallel import Parallel, delayed

from .._finding import Batch, finder_of
from .._finding.labelling import labelling
from .._utils.progress import no_bars, progress_of
from .._utils.types import FilePath
from ._cache import AnswerFolder, Answers
from ._text import StoredText

_REPORT_SECONDS = 60


def _ask(teacher: BaseEstimator, batch: Batch, as_spans: bool, cache: FilePath | None) -> Answers:
    """Have the teacher label one batch, with spans or with tags. It may run in another process."""
    with no_bars(), labelling(cache) as job:
        targets = finder_of(teacher, allows_plain=True).soft_targets(batch, as_spans)
    return Answers(targets, np.unique(job.unanswered))


def label(
    teacher: BaseEstimator,
    text: StoredText,
    folder: AnswerFolder,
    cache: FilePath | None,
    n_jobs: int | None,
    verbose: bool,
) -> None:
    """Write each missing batch's answers to the folder as soon as they come."""
    distinct = {stored.digest: stored for stored in text.batches}.values()
    missing = [stored for stored in distinct if not folder.has_all_of(stored)]
    n_tokens, n_done = sum(stored.n_tokens for stored in missing), 0
    if verbose:
        print(f"labelling {n_tokens:,} of {text.n_tokens:,} tokens", file=sys.stderr)
    if not missing:
        return
    jobs = (delayed(_ask)(teacher, text.read(stored), folder.as_spans, cache) for stored in missing)
    if finder_of(teacher, allows_plain=True).has_budget:
        n_jobs = 1  # the teacher has a spending limit, which each process would use in full
    results = Parallel(n_jobs, return_as="generator", batch_size=1)(jobs)
    writes_log = verbose and not sys.stderr.isatty()  # which gets no bar, but a line now and then
    started = reported = time.monotonic()
    with progress_of("labelling", n_tokens, verbose) as advance:
        for answers, stored in zip(results, missing, strict=True):
            folder.write(stored, answers)
            advance(stored.n_tokens)
            n_done += stored.n_tokens
            if writes_log and time.monotonic() > reported + _REPORT_SECONDS:
                reported = time.monotonic()
                left = (reported - started) * (n_tokens - n_done) / n_done / 60
                print(f"labelled {n_done / n_tokens:.0%}, {left:.0f} min left", file=sys.stderr)
