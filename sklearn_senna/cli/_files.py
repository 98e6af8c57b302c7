"""The command's labelled files, and its output."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._utils.output import check_not_input
from .._utils.terminal import printable
from .._utils.text_files import check_writable
from .._utils.types import State
from ..io import LabelledData, read_labelled
from ._options import labelled_path


def reader_options(arguments: Namespace) -> State:
    """Give the arguments of ``read_labelled`` that the options set."""
    if "encoding" in dict(arguments.read):
        raise ValueError("name the encoding with --encoding.")
    names = "word", "tag", "overlap", "empty", "encoding", "on_error"
    options = {name: vars(arguments)[name] for name in names}
    options |= {"format": arguments.input_format, "columns": dict(arguments.column) or None}
    given = {name: value for name, value in options.items() if value is not None}
    return given | dict(arguments.read)


def read_files(paths: Sequence[str], arguments: Namespace, **defaults: Any) -> LabelledData:
    """Read labelled files, and say what was read."""
    tokenizer = dict(vars(arguments).get("set", ())).get("tokenizer", arguments.tokenizer)
    options = defaults | ({"tokenizer": tokenizer} if tokenizer else {})
    data = read_labelled(paths, **options | reader_options(arguments))
    for summary in data.summaries:
        line = printable(" ".join(summary.split()))
        print(f"senna {arguments.command}: read {line}", file=sys.stderr)
    return data


def check_output(arguments: Namespace) -> None:
    """Refuse now what would fail after the work, or would overwrite its input."""
    output, given = arguments.output, vars(arguments)
    inputs = [*(arguments.files or ["-"])]
    for name in ("dev", "teacher", "model", "vectors", "labelled", "unlabelled"):
        inputs += value if isinstance(value := given.get(name) or [], list) else [value]
    for name in ("gazetteer", "terms"):
        inputs += (labelled_path(entry)[1] for entry in given.get(name, ()))
    check_not_input(output or "-", inputs)
    if output and output != "-":
        check_writable(output)
        target = Path(output).resolve()
        if target.exists() and any(target.is_relative_to(Path(p).resolve()) for p in inputs):
            raise ValueError(f"the output {output} is also an input; choose another.")
