"""senna convert: change a labelled file's format or tag scheme."""

from argparse import Namespace

from ..io import write_labelled
from ._files import check_output, read_files


def run(arguments: Namespace) -> None:
    check_output(arguments)
    if taken := dict(arguments.column).keys() & {"tokens", "tags", "predicate"}:
        raise ValueError(f"the output uses the name {min(taken)!r}; give that --column another.")
    data = read_files(arguments.files, arguments, kind="tags", columns="all")
    write_labelled(arguments.output or "-", data, format=arguments.format, scheme=arguments.scheme)
