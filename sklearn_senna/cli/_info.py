"""senna info"""

import json
import os
import textwrap
from argparse import Namespace
from collections.abc import Iterator

from .._saving.description import describe
from .._saving.ready import ENTITIES_FILE, NAMES, SYNTAX_FILE, SYNTAX_NAMES
from .._utils.types import State
from ._terminal import printable, write


def _described(name: str) -> State:
    if name not in NAMES or os.path.isfile(name):
        return describe(name)
    return describe(SYNTAX_FILE, name) if name in SYNTAX_NAMES else describe(ENTITIES_FILE)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={one!r}" for key, one in value.items())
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
        description = {"file": name, **_described(name)}
        if arguments.format == "json":
            write(json.dumps(description) + "\n")
        else:
            write(printable("\n".join([*([""] if number else []), *_lines(description), ""])))
