"""The library's errors and warnings, as lines that name this command's options."""

import shlex
import sys
from argparse import Namespace

from .._utils.terminal import printable
from ..exceptions import Argument, InputError, InputWarning, Reader

# A message may recommend an argument. These are given with --set, and a reader's with --read.
_TRAINING_PARAMETERS = ("tag_scheme", "early_stopping", "learning_rate_init", "max_length")
# What read_labelled_texts calls the columns that --word and --tag choose.
_COLUMN_NAMES = {"text": "word", "label": "tag"}


def as_option(argument: Argument, arguments: Namespace) -> str:
    """Spell an argument that the library recommends as this command's option."""
    if argument == Reader("labelled_texts") and arguments.command not in ("train", "check"):
        return "senna train"  # only a classifier can use them
    name, value = _COLUMN_NAMES.get(argument.name, argument.name), argument.value
    if name == "format" and arguments.command in ("tag", "redact"):
        name = "input_format"
    if name in arguments and value is not None:
        flag = "--" + name.replace("_", "-")
        if value is ...:
            return flag
        values = value if isinstance(value, list | tuple) and name != "tag" else [value]
        return " ".join(f"{flag} {shlex.quote(str(item))}" for item in values)
    setting = shlex.quote(f"{name}={'VALUE' if value is ... else value}")
    if name in _TRAINING_PARAMETERS and "set" in arguments:
        return f"--set {setting}"
    if name not in _TRAINING_PARAMETERS and "read" in arguments:
        return f"--read {setting}"
    return str(argument)


def report(kind: str, problem: BaseException | str, arguments: Namespace) -> None:
    """Write one line to standard error."""
    if isinstance(problem, InputError | InputWarning):
        message = problem.message(lambda argument: as_option(argument, arguments))
    elif isinstance(problem, OSError) and problem.filename:
        message = f"{problem.filename}: {problem.strerror}"
    else:
        message = str(problem) or "there is not enough memory"
    line = printable(" ".join(message.split()))
    print(f"senna {arguments.command}: {kind}: {line}", file=sys.stderr)
