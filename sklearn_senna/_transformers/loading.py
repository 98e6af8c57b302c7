"""Load a model and its tokenizer, quietly and with no code or pickle from the Hub."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from .._utils.extras import import_extra

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase


@contextmanager
def _quietly(logging: ModuleType) -> Iterator[None]:
    """Hide the bar that loading draws, and its list of the heads that an encoder does not need."""
    verbosity, had_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bar:
            logging.enable_progress_bar()


@contextmanager
def _without_conversion() -> Iterator[None]:
    """Stop transformers from asking a remote service to convert a model's pickled weights."""
    name = "DISABLE_SAFETENSORS_CONVERSION"
    was_set = name in os.environ
    os.environ.setdefault(name, "true")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop(name, None)


def load_model(
    name: str, revision: str | None, has_head: bool
) -> tuple["PreTrainedTokenizerBase", "PreTrainedModel"]:
    """Load a tokenizer and a model: with ``has_head`` a token classifier, else only an encoder."""
    transformers = import_extra("transformers", "transformers")
    options = {"revision": revision, "trust_remote_code": False}
    kind = transformers.AutoModelForTokenClassification if has_head else transformers.AutoModel
    try:
        with _quietly(transformers.logging), _without_conversion():
            model, report = kind.from_pretrained(
                name, use_safetensors=True, dtype="float32", output_loading_info=True, **options
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    except Exception as error:  # the hub, the tokenizer and safetensors each have their own kinds
        raise OSError(
            f"{name!r} could not be loaded. Give a name on the Hugging Face Hub, such as "
            "'google-bert/bert-base-cased', or a folder with a tokenizer and safetensors weights. "
            f"transformers said: {error}"
        ) from error
    has_decoder = hasattr(model, "encoder") and hasattr(model, "decoder")
    unused = ("pooler", "decoder") if has_decoder else ("pooler",)
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        advice = "Is it a token-classification model?" if has_head else "Save or copy it again."
        raise ValueError(f"{name!r} lacks the weight {missing[0]}. {advice}")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError(f"{name!r} has no tokenizer. Save the model's tokenizer beside it.")
    return tokenizer, model.get_encoder() if has_decoder else model


def changes_of(name: str) -> tuple[tuple[Path, int], ...]:
    """Give a folder's files with their times, which change when it is written again."""
    files = sorted(Path(name).resolve().iterdir()) if os.path.isdir(name) else []
    return tuple((file, file.lstat().st_mtime_ns) for file in files)
