"""What senna distill and senna train --unlabelled share: a teacher labels text for a student."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence

from sklearn.base import BaseEstimator

from .._utils.types import Document, State
from ..exceptions import Argument, InputError
from ..io import read_records
from ._models import last_step
from ._reports import as_option


def _text_option(argument: Argument, arguments: Namespace) -> str:
    """Spell a reader's argument as the option for unlabelled text, such as --text-format."""
    name = {"format": "text_format", "text_key": "text_field"}.get(argument.name, argument.name)
    return as_option(argument._replace(name=name), arguments)


def unlabelled_texts(paths: Sequence[str], arguments: Namespace) -> Iterator[Document]:
    """Give the texts of files or folders, read when asked. A missing one is refused at once."""
    is_split = arguments.text_format == "tokens"
    reader = read_records(
        paths,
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


def teaching_options(arguments: Namespace) -> State:
    """Give the arguments of ``distill`` that the options set."""
    return {"cache": arguments.cache, "n_jobs": arguments.jobs, "verbose": sys.stderr.isatty()}


def agreement_of(student: BaseEstimator) -> str:
    """Say how well a student agrees with its teacher."""
    agreement = last_step(student).agreement_
    if agreement is None:
        return "too little text, or too few spans in it, to measure agreement with the teacher"
    return f"agreement with the teacher on held-out text {agreement:.4f}"
