"""senna tag"""

import heapq
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import chain

from .._utils.text_files import unpacked_name
from ..classification._answers import classifies
from ..io import Record, read_records
from ._models import has_rules, open_model
from ._records import Text, texts_of
from ._terminal import write
from ._writers import Classifying, Tagging

_DEFAULT_MODELS = ("en_upos", "en_chunks", "en_roles")
_CHOSEN_A_BATCH = 100


def _check_names(paths: list[str]) -> None:
    for path in paths:
        if " " in path and not os.path.exists(path):
            raise ValueError(f"there is no file {path!r}. To tag a text: echo TEXT | senna tag")
        if unpacked_name(path).suffix in (".conll", ".conllu"):
            warnings.warn(f"{path} is read as plain text, not as columns.", stacklevel=1)


def _job(arguments: Namespace) -> Tagging | Classifying:
    if arguments.no_tokens and arguments.format in ("table", "conll", "html"):
        raise ValueError(f"--format {arguments.format} needs the tokens; drop --no-tokens.")
    names = arguments.model or (() if has_rules(arguments) else _DEFAULT_MODELS)
    models = [(name, open_model(name, arguments)) for name in names]
    has_classifier = any(classifies(model) for _, model in models)
    return (Classifying if has_classifier else Tagging)(models, arguments)


def _least_sure(scored: Iterable[tuple[float, Record]], n_wanted: int) -> Iterator[list[Record]]:
    """Hold only so many records, and no text twice. Of equals, the earlier is kept."""
    heap: list[tuple[float, int, Record]] = []  # the surest on top
    held: set[str] = set()
    for number, (sureness, text) in enumerate(scored):
        if text.text not in held:
            held.add(text.text)
            heapq.heappush(heap, (-sureness, -number, text))
            if len(heap) > n_wanted:
                held.remove(heapq.heappop(heap)[2].text)
    chosen = [text for *_, text in sorted(heap, reverse=True)]
    for first in range(0, len(chosen), _CHOSEN_A_BATCH):
        yield chosen[first : first + _CHOSEN_A_BATCH]


def run(arguments: Namespace) -> None:
    paths, kind = arguments.files or ["-"], arguments.input_format
    _check_names(paths)
    is_typed = "-" in paths and sys.stdin.isatty()
    reader = read_records(
        paths,
        format="lines" if kind == "tokens" else kind,
        text_key=arguments.text_key,
        encoding=arguments.encoding,
        on_error=arguments.on_error or "raise",
        verbose=not (is_typed or sys.stdout.isatty()),
    )
    job = _job(arguments)
    n_jobs = arguments.jobs or job.n_jobs
    if is_typed:
        print("Type a text a line; Ctrl-D ends.", file=sys.stderr)

    def scored(records: list[Record]) -> list[tuple[float, Record]]:
        return list(zip(job.sureness(texts_of(records)).tolist(), records, strict=True))

    batches = reader.batches()
    if arguments.least_sure:
        pairs = chain.from_iterable(reader.map(scored, n_jobs))
        batches = _least_sure(pairs, arguments.least_sure)
    opening = next(batches, [])
    first = texts_of(opening[:1])[0] if opening else Text("")
    is_plain = first.fields is None and not arguments.no_tokens
    writer = job.writer(arguments.format or ("table" if is_plain else "jsonl"), first)
    write(writer.opening)
    before, batches = "", chain([opening], batches)
    for lines in reader.map(lambda batch: writer.lines(texts_of(batch)), n_jobs, batches):
        write(before + writer.between.join(lines))
        before = writer.between
    write(writer.closing)
