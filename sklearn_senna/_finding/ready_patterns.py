"""Read the built-in regular expressions from ready_patterns.toml.

Its ``expressions`` table names each one, and ``presets`` lists the names for each entity label.
"""

import re
import tomllib
from pathlib import Path

from .._utils.types import State


def read_table(path: Path) -> State:
    """Read a table of expressions."""
    return tomllib.loads(path.read_text("utf-8"))


TABLE = read_table(Path(__file__).with_suffix(".toml"))


def expanded(expression: str, named: State = TABLE["expressions"]) -> str:
    """Join an expression's lines, and put in the place of each ``{NAME}`` what it stands for."""
    joined = expression.replace("\n", "")
    return re.sub(r"\{([A-Z_]+)\}", lambda name: expanded(named[name[1]], named), joined)


def expressions_of(name: str) -> list[str]:
    """Give the one or several expressions that have a name."""
    given = TABLE["expressions"][name]
    return list(map(expanded, [given] if isinstance(given, str) else given))


def _preset(names: list[str]) -> str | list[str]:
    expressions = [expression for name in names for expression in expressions_of(name)]
    return expressions if len(expressions) > 1 else expressions[0]


PATTERNS = {label: _preset(names) for label, names in TABLE["presets"].items()}
# Scripts in which a word may touch a match with no space, and the letters and digits of all others.
UNSPACED, ALPHANUMERIC = expanded("{UNSPACED}"), expanded("{ALPHANUMERIC}")
