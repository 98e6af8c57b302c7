"""What senna distill and senna train --unlabelled share."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec

from sklearn.base import BaseEstimator

from .._estimators.composition import steps_and_tagger
from .._utils.types import Document, Labels, Sentences
from ..distillation import distill
from ..exceptions import Argument, InputError
from ..io import read_records
from ..io._corpus import text_files
from ._reports import as_option


def teachers_precision(arguments: Namespace) -> str:
    has_int8 = find_spec("onnxruntime") and find_spec("onnx")
    return arguments.precision or ("int8" if has_int8 else "float32")


def _text_option(argument: Argument, arguments: Namespace) -> str:
    """Here the shorter names belong to the options for labelled files."""
    name = {"format": "text_format", "text_key": "text_field"}.get(argument.name, argument.name)
    return as_option(argument._replace(name=name), arguments)


def unlabelled_texts(paths: Sequence[str], arguments: Namespace) -> Iterator[Document]:
    """A missing file is refused at once, and the others are read when asked."""
    files = [file for path in paths for file in text_files(path)]
    is_split = arguments.text_format == "tokens"
    reader = read_records(
        files,
        format="lines" if is_split else arguments.text_format,
        text_key=arguments.text_field,
        encoding=arguments.encoding,
        on_error=arguments.on_error or "raise",
    )

    def read() -> Iterator[Document]:
        try:
            yield from (record.text.split() if is_split else record.text for record in reader)
        except InputError as error:
            raise InputError(error.message(lambda name: _text_option(name, arguments))) from None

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
