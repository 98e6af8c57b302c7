"""senna tag"""

import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from .._messages import located
from .._pretrained import NAMES
from .._progress import progress_of
from .._streams import answer_batch
from ..exceptions import Place
from ..inspection._html import PAGE_END, PAGE_START
from ..io._bad_records import BadRecords
from ..io._text import is_compressed, unpacked_name
from ..text import Tokenizer
from ._analysis import Analyser, Sentence
from ._formats import as_conll, as_html, as_json, as_table
from ._models import Layer, open_layers
from ._terminal import write
from ._texts import Text, read_batches

_DEFAULT_MODELS = ("en_upos", "en_chunks", "en_roles")
_TAKEN_NAMES = ("text", "start", "end", "sentence", "tokens", "roles")


def _layers(arguments: Namespace) -> tuple[list[Layer], Layer | None]:
    """Give the layers to write, and the one that finds predicates if any finds roles."""
    models = arguments.model or _DEFAULT_MODELS
    layers = [layer for model in models for layer in open_layers(model, arguments)]
    if len(layers) == 1 and models[0] not in NAMES:
        layers = [replace(layers[0], name="entities" if layers[0].tagger.tag_scheme_ else "tag")]
    names = [layer.name for layer in layers if not layer.finds_roles]
    if len(layers) - len(names) > 1:
        raise ValueError("two of the models find semantic roles; give one --model that does.")
    if clashes := [name for name in names if name in _TAKEN_NAMES or names.count(name) > 1]:
        raise ValueError(f"two columns would be called {clashes[0]!r}; rename the model's file.")
    if len(names) == len(layers):
        return layers, None
    finders = [layer for layer in layers if layer.finds_predicates]
    return layers, (finders or open_layers("en_predicates", arguments))[0]


def _analysed(
    analyser: Analyser, texts: list[Text], bad: BadRecords
) -> Iterator[tuple[Text, list[Sentence]]]:
    def answer(batch: list[Text], first: int) -> list[tuple[Text, list[Sentence]]]:
        if len(batch) > 1:
            return list(zip(batch, analyser(batch), strict=True))
        with bad.guard(), located(Place(batch[0].source, batch[0].line)):
            return [(batch[0], analyser(batch)[0])]
        return []

    return answer_batch(texts, 0, answer) if texts else iter(())


def _check_names(paths: list[str]) -> None:
    for path in paths:
        if " " in path and not os.path.exists(path):
            raise ValueError(f"there is no file {path!r}. To tag a text: echo TEXT | senna tag")
        if unpacked_name(path).suffix in (".csv", ".tsv", ".conll", ".conllu"):
            warnings.warn(f"{path} is read as plain text, not as columns.", stacklevel=1)


def _total_bytes(paths: list[str]) -> int | None:
    """Give the size of the input, if it can be known. A missing file is refused at once."""
    sizes = [0 if path == "-" else os.path.getsize(path) for path in paths]
    return sum(sizes) if all(sizes) and not any(is_compressed(path) for path in paths) else None


def run(arguments: Namespace) -> None:
    paths, kind, format = arguments.files or ["-"], arguments.input_format, arguments.format
    _check_names(paths)
    total, (layers, finder) = _total_bytes(paths), _layers(arguments)
    tokenizer = (
        Tokenizer(arguments.tokenizer) if arguments.tokenizer else layers[0].stages.tokenizer
    )
    analyser = Analyser(layers, finder, None if kind == "tokens" else tokenizer)
    bad, encoding = BadRecords(arguments.on_error or "raise", "text"), arguments.encoding
    hues: dict[str, int] = {}
    writers = {
        "table": lambda text, sentences: as_table(sentences),
        "conll": lambda text, sentences: as_conll(sentences),
        "html": lambda text, sentences: as_html(text, sentences, hues),
        "jsonl": lambda text, sentences: as_json(text, sentences, layers, arguments.prefix),
    }
    if is_typed := "-" in paths and sys.stdin.isatty():
        print("Type a text a line; Ctrl-D ends.", file=sys.stderr)
    if format == "html":
        write(PAGE_START)
    with progress_of("tagging", total, not (is_typed or sys.stdout.isatty())) as advance:
        for path in paths:
            for texts in read_batches(path, kind, encoding, arguments.text_key, advance, bad):
                for text, sentences in _analysed(analyser, texts, bad):
                    format = format or ("table" if text.fields is None else "jsonl")
                    write(writers[format](text, sentences))
    bad.warn()
    if format == "html":
        write(PAGE_END)
