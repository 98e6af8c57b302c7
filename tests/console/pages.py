"""Find a page's shell commands, and compare their output with what the page shows."""

import re
import textwrap
from typing import NamedTuple

_RST_BLOCK = re.compile(
    r"^(?P<mark> *\.\. not run: \S.*\n(?: +\S.*\n)*\n)?"
    r"(?P<indent> *)\.\. code-block:: (?P<kind>console|bash|sh|shell)\n"
    r"(?P<body>(?:(?P=indent) +.*\n|\n)+)",
    re.M,
)
_MARKDOWN_BLOCK = re.compile(
    r"^(?P<mark><!-- not run: \S.*-->\n+)?"
    r"```(?P<kind>console|bash|sh|shell)\n(?P<body>(?s:.*?))^```",
    re.M,
)
_DECIMAL = r"\d+\.\d+"


class Example(NamedTuple):
    command: str
    shown: str  # the output under it
    in_console: bool


def examples(path):
    pattern = _MARKDOWN_BLOCK if path.suffix == ".md" else _RST_BLOCK
    found = []
    for block in pattern.finditer(path.read_text(encoding="utf-8")):
        if block["mark"]:
            continue
        body = textwrap.dedent(block["body"]).replace("\\\n", " ").strip("\n") + "\n"
        if block["kind"] == "console":
            before, *parts = re.split(r"^\$ (.*)\n", body, flags=re.M)
            assert not before, f"{path.name}: a console block must start with '$ '"
            pairs = zip(parts[::2], parts[1::2], strict=True)
            found += [Example(command, shown.strip("\n"), True) for command, shown in pairs]
        else:
            lines = (line for line in body.splitlines() if line.strip())
            found += [Example(line, "", False) for line in lines if not line.startswith("#")]
    return found


def matches(shown, printed):
    """Runs of white space are free, ``...`` is any text, and a decimal is any decimal."""
    pattern = ""
    for part in re.split(rf"(\s*\.\.\.\s*|\s+|{_DECIMAL})", shown.strip()):
        if part.strip() == "...":
            pattern += ".*"
        elif part.isspace():
            pattern += r"\s+"
        else:
            pattern += _DECIMAL if re.fullmatch(_DECIMAL, part) else re.escape(part)
    return re.fullmatch(pattern, printed.strip(), re.S) is not None
