"""senna info: say what a model file holds."""

import json
import textwrap
from argparse import Namespace
from collections.abc import Iterator

from .. import describe
from .._utils.terminal import printable, write
from .._utils.types import State


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={item!r}" for key, item in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _lines(description: State) -> Iterator[str]:
    steps = [f"{step['estimator']}({_shown(step['parameters'])})" for step in description["steps"]]
    for name, value in (description | {"steps": steps, "classes": None}).items():
        if value not in (None, {}, []):
            heading = f"{name.replace('_', ' '):<16}"
            yield textwrap.fill(
                _shown(value), 100, initial_indent=heading, subsequent_indent=" " * 16
            )


def run(arguments: Namespace) -> None:
    for number, name in enumerate(arguments.files):
        description = {"file": name, **describe(name)}
        if arguments.format == "json":
            write(json.dumps(description) + "\n")
        else:
            write(printable("\n".join([*([""] if number else []), *_lines(description), ""])))
