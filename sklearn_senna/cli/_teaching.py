"""What senna distill and senna train --unlabelled share."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec

from sklearn.base import BaseEstimator

from .._estimators.composition import steps_and_tagger
from .._utils.types import Document, Labels, Sentences
from ..distillation import distill
from ..io._bad_records import BadRecords
from ..io._corpus import text_files
from ._texts import read_batches


def teachers_precision(arguments: Namespace) -> str:
    has_int8 = find_spec("onnxruntime") and find_spec("onnx")
    return arguments.precision or ("int8" if has_int8 else "float32")


def unlabelled_texts(paths: Sequence[str], arguments: Namespace) -> Iterator[Document]:
    """A missing file is refused at once, and the others are read when asked."""
    files = [file for path in paths for file in text_files(path)]
    bad, kind = BadRecords(arguments.on_error or "raise", "text"), arguments.text_format

    def read() -> Iterator[Document]:
        for file in map(str, files):
            for texts in read_batches(
                file, kind, arguments.encoding, arguments.text_field, lambda size: None, bad
            ):
                yield from (one.text.split() if kind == "tokens" else one.text for one in texts)
        bad.warn()

    return read()


def taught(
    teacher: BaseEstimator,
    student: BaseEstimator,
    texts: Iterable[Document],
    labelled: tuple[Sentences, Labels] | tuple[None, None],
    arguments: Namespace,
) -> BaseEstimator:
    X, y = labelled
    return distill(
        teacher,
        texts,
        student=student,
        X=X,
        y=y,
        cache=arguments.cache,
        n_jobs=arguments.jobs,
        verbose=sys.stderr.isatty(),
    )


def agreement_of(student: BaseEstimator) -> str:
    agreement = steps_and_tagger(student)[1].agreement_
    if agreement is None:
        return "too little text, or too few spans in it, to measure agreement with the teacher"
    return f"agreement with the teacher on held-out text {agreement:.4f}"
