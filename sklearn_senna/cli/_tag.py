"""senna tag: tag or classify raw text."""

import gc
import html
import os
import random
import sys
import warnings
from argparse import Namespace
from pathlib import Path

from .. import Analyzer, Tokenizer, list_pretrained
from .._utils.output import write_output
from .._utils.text_files import unpacked_name
from ..io import read_records, write_analyses
from ._files import check_output
from ._models import has_rules, open_model, with_rules

_DEFAULT_MODELS = ["en_upos", "en_chunks", "en_roles"]


def _check_names(paths: list[str]) -> None:
    for path in paths:
        if " " in path and not os.path.exists(path):
            raise ValueError(f"there is no file {path!r}. To tag a text: echo TEXT | senna tag")
        if unpacked_name(path).suffix in (".conll", ".conllu"):
            warnings.warn(f"{path} is read as plain text, not as columns.", stacklevel=1)


def _column_name(model: str) -> str:
    """Name a column after its model's file. Every pretrained entity model's is ``entities``."""
    is_ready_for_entities = model in list_pretrained() and "entities" in model
    return "entities" if is_ready_for_entities else Path(model).stem.removeprefix("en_")


def _analyzer(arguments: Namespace) -> Analyzer:
    names: list[str] = arguments.model or ([] if has_rules(arguments) else _DEFAULT_MODELS)
    opened = [open_model(name, arguments) for name in names]
    if has_rules(arguments):
        if len(opened) > 1:
            raise ValueError("rules go around one model; give --model once, or not at all.")
        models = with_rules(opened[0] if opened else None, arguments)
    elif len(opened) == 1 and names[0] not in list_pretrained():
        models = opened[0]
    else:
        models = dict(zip(map(_column_name, names), opened, strict=True))
        if len(models) < len(names):
            models = dict(zip((Path(name).stem for name in names), opened, strict=True))
        if len(models) < len(names):
            raise ValueError("two columns would have the same name; rename a model's file.")
    tokenizer = arguments.tokenizer
    if arguments.input_format == "tokens":
        tokenizer = Tokenizer("whitespace", split_lines="only")
    return Analyzer(
        models, tokenizer=tokenizer, threshold=arguments.threshold, overlap=arguments.overlap
    )


def _label_config(analyzer: Analyzer, label_key: str) -> str:
    """Give the configuration for Label Studio, which refuses labels that it lacks."""
    layer, *others = analyzer.layers
    if others or layer.kind not in ("spans", "classes") or not layer.labels:
        raise ValueError("--label-config needs one --model with known spans or classes.")
    item, choice = "Label", ""
    if layer.kind == "classes":
        item, choice = "Choice", ' choice="multiple"' if layer.is_multilabel else ' choice="single"'
    labels = "".join(f'    <{item} value="{html.escape(str(label))}"/>\n' for label in layer.labels)
    control = f'<{item}s name="{html.escape(label_key)}" toName="text"{choice}>'
    text = '<Text name="text" value="$text"/>'
    return f"<View>\n  {control}\n{labels}  </{item}s>\n  {text}\n</View>\n"


def run(arguments: Namespace) -> None:
    paths, output = arguments.files or ["-"], arguments.output or "-"
    _check_names(paths)
    check_output(arguments)
    is_typed = "-" in paths and sys.stdin.isatty()
    records = read_records(
        paths,
        format="lines" if arguments.input_format == "tokens" else arguments.input_format,
        text_key=arguments.text_key,
        encoding=arguments.encoding,
        on_error=arguments.on_error or "raise",
        verbose=not is_typed and not (output == "-" and sys.stdout.isatty()),
    )
    analyzer = _analyzer(arguments)
    if arguments.label_config:
        write_output(output, [_label_config(analyzer, arguments.label_key)])
        return
    gc.freeze()  # or each full collection would walk the models and all that has been imported
    if is_typed:
        print("Type a text a line; Ctrl-D ends.", file=sys.stderr)
    if arguments.sample:
        rng = random.Random(arguments.seed)
        records = records.lowest(arguments.sample, lambda texts: [rng.random() for _ in texts])
    if arguments.least_sure:
        n_jobs = arguments.jobs or analyzer.n_jobs
        records = records.lowest(arguments.least_sure, analyzer.confidence, n_jobs)
    write_analyses(
        output,
        analyzer,
        records,
        format=arguments.format,
        tokens=not arguments.no_tokens,
        prefix=arguments.prefix,
        label_key=arguments.label_key,
        n_jobs=arguments.jobs,
    )
