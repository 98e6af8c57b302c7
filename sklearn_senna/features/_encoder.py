"""A frozen Hugging Face encoder, which gives each word a vector in its context."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from .._encoding.pieces import as_word
from .._extras import import_extra

# Attention is quadratic, and few models have learned to use more than this many pieces.
_WIDEST_WINDOW = 512
_BATCH_PIECES = 2048


class Window(NamedTuple):
    """The pieces that the model sees at once, and those of them whose vectors are kept."""

    seen: range
    kept: range


def windows(first: int, stop: int, width: int) -> Iterator[Window]:
    """Cover a sentence's pieces, so that each has a quarter of a window on both sides."""
    start = first
    while start < stop:
        seen_from = max(first, min(start - width // 4, stop - width))
        seen = range(seen_from, min(stop, seen_from + width))
        end = stop if seen.stop == stop else seen.stop - width // 4
        yield Window(seen, range(start, end))
        start = end


def _batches(waiting: list[Window]) -> Iterator[list[Window]]:
    waiting = sorted(waiting, key=lambda window: -len(window.seen))
    start = 0
    while start < len(waiting):
        size = max(1, _BATCH_PIECES // (len(waiting[start].seen) + 2))
        yield waiting[start : start + size]
        start += size


@contextmanager
def _quietly(logging: ModuleType) -> Iterator[None]:
    """Loading draws a bar, and lists the weights of every head that an encoder does not need."""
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
    """Or transformers asks a remote service to convert a model that has only pickled weights."""
    name = "DISABLE_SAFETENSORS_CONVERSION"
    was_set = name in os.environ
    os.environ.setdefault(name, "true")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop(name, None)


def _load(name: str, revision: str | None) -> tuple[Any, Any]:
    transformers = import_extra("transformers", "transformers")
    options = {"revision": revision, "trust_remote_code": False}
    try:
        with _quietly(transformers.logging), _without_conversion():
            model, report = transformers.AutoModel.from_pretrained(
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
        raise ValueError(f"{name!r} lacks the weight {missing[0]}. Save or copy the model again.")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError(f"{name!r} has no tokenizer. Save the model's tokenizer beside it.")
    return tokenizer, model.get_encoder() if has_decoder else model


class Encoder:
    def __init__(self, name: str, revision: str | None, device: str) -> None:
        self._torch = torch = import_extra("torch", "transformers")
        self._tokenizer, model = _load(name, revision)
        if device == "auto":
            device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self._model = model.eval().to(device)
        self.n_layers, self.n_dimensions = model.config.num_hidden_layers, model.config.hidden_size
        probe = self._tokenizer("a", return_special_tokens_mask=True)
        own = np.flatnonzero(np.equal(probe["special_tokens_mask"], 0))
        self._before = probe["input_ids"][: own[0]]
        self._after = probe["input_ids"][own[-1] + 1 :]
        # RoBERTa and its kin keep two positions for padding, and XLNet has no limit.
        usable = (getattr(model.config, "max_position_embeddings", None) or 0) - 2
        width = usable if 0 < usable < _WIDEST_WINDOW else _WIDEST_WINDOW
        self._width = max(1, width - len(self._before + self._after))

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        distinct = list(dict.fromkeys(words))
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        found = self._tokenizer(list(map(as_word, distinct)), **options)
        pieces = dict(zip(distinct, found["input_ids"], strict=True))
        return [pieces[word] or [self._tokenizer.unk_token_id or 0] for word in words]

    def __call__(
        self,
        words: Sequence[str],
        offsets: Sequence[int],
        layers: Sequence[int],
        advance: Callable[[float], None],
    ) -> np.ndarray:
        """Give each word the mean over its pieces and ``layers``; report each share when done."""
        pieces = self._pieces(words)
        sizes = np.fromiter(map(len, pieces), int)
        ids, owners = list(chain.from_iterable(pieces)), np.repeat(np.arange(len(words)), sizes)
        bounds = np.append(0, sizes.cumsum())[offsets].tolist()
        covering = [w for pair in pairwise(bounds) for w in windows(*pair, self._width)]
        vectors = np.zeros((len(words), self.n_dimensions), np.float32)
        for batch in _batches(covering):
            rows = [[*self._before, *ids[w.seen.start : w.seen.stop], *self._after] for w in batch]
            for (seen, kept), states in zip(batch, self._states(rows, layers), strict=True):
                mine = owners[kept.start : kept.stop]
                states = states[len(self._before) + kept.start - seen.start :][: len(kept)]
                firsts = np.flatnonzero(np.diff(mine, prepend=-1))
                vectors[mine[firsts]] += np.add.reduceat(states, firsts) / sizes[mine[firsts], None]
            advance(sum(len(window.kept) for window in batch) / len(ids))
        return vectors

    def _states(self, rows: list[list[int]], layers: Sequence[int]) -> np.ndarray:
        torch = self._torch
        mask = np.arange(len(rows[0])) < np.array([[len(row)] for row in rows])
        ids = np.full(mask.shape, self._tokenizer.pad_token_id or 0)
        ids[mask] = list(chain.from_iterable(rows))
        with torch.inference_mode():
            states = self._model(
                input_ids=torch.as_tensor(ids, device=self._model.device),
                attention_mask=torch.as_tensor(mask, device=self._model.device).long(),
                output_hidden_states=True,
            ).hidden_states
            return torch.stack([states[layer] for layer in layers]).mean(0).cpu().numpy()
