"""Check a tagger's weights against its description, since kernels do not check bounds."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from .._encoding.tokens import TokenEncoder

TAG_SIZE = 16  # the width of the greedy network's tag vectors

# None is a size that only NumPy meets, which checks it.
Shapes = Iterator[tuple[str, tuple[int | None, ...]]]


def input_shapes(encoder: TokenEncoder) -> Shapes:
    for source in encoder.tables:
        yield f"{source.name}_table/embeddings", (source.size, source.width)
    for source in encoder.inputs:
        if source.kind in ("dense", "pretrained") and source.width != source.size:
            yield f"{source.name}_table/kernel", (source.size, source.width)
    yield "padding/vector", (sum(source.width for source in encoder.inputs),)


def layer_shapes(name: str, *shape: int) -> Shapes:
    yield f"{name}/kernel", shape
    yield f"{name}/bias", shape[-1:]


def tagger_shapes(network: Mapping[str, Any], encoder: TokenEncoder, n_tags: int) -> Shapes:
    sizes, window_size = network["hidden_layer_sizes"], network["window_size"]
    reaches = [
        *network.get("dilations", ()),
        network.get("max_distance", 1),
        network.get("n_tags", 1),
        network.get("n_layers", 1),
    ]
    is_centred = window_size % 2 or network["architecture"] == "greedy"
    if not (is_centred and all(0 < size < 2**31 for size in [window_size, *sizes, *reaches])):
        raise damaged("the network's sizes are out of range")
    if network.get("predicate_depths") and not encoder.predicate_input:
        raise damaged("the network needs a predicate that its inputs lack")
    yield from input_shapes(encoder)
    yield from layer_shapes("window", window_size, sum(s.width for s in encoder.inputs), sizes[0])
    for depth in range(len(network.get("dilations", ()))):
        yield from layer_shapes(f"dilated{depth}", 3, sizes[0], sizes[0])
    for depth in range(network.get("n_layers", 0)):
        yield from layer_shapes(f"gates{depth}", sizes[0], 3 * sizes[0])
        yield from layer_shapes(f"recurrent{depth}", sizes[0], sizes[0])
    for depth in network.get("predicate_depths", ()):
        yield from layer_shapes(f"predicate{depth}", 2 * sizes[0], sizes[0])
    if network["architecture"] == "sentence":
        yield "pool/embeddings", (2 * network["max_distance"] + 1, None)
        yield "pool/kernel", (window_size, None, sizes[0])
    for depth, pair in enumerate(pairwise(sizes), 1):
        yield from layer_shapes(f"hidden{depth}", *pair)
    if network["architecture"] == "greedy":
        yield "tag_table/embeddings", (n_tags + 1, TAG_SIZE)
        yield "history/kernel", (network["n_tags"] * TAG_SIZE, sizes[0])
        yield from layer_shapes("scores", sizes[0], n_tags)
    else:
        yield from layer_shapes("scores", sizes[-1], n_tags)
        if network.get("sentence_mean"):
            yield "mean_scores/kernel", (sizes[-1], n_tags)
        yield from [("crf/transitions", (n_tags, n_tags)), ("crf/start", (n_tags,))]


def damaged(problem: str) -> ValueError:
    return ValueError(f"the model is damaged: {problem}. Load another copy, or fit it again.")


def check_weights(weights: Mapping[str, np.ndarray], shapes: Shapes) -> None:
    for name, shape in shapes:
        array = weights.get(name)
        if not (
            isinstance(array, np.ndarray)
            and (array.dtype, array.ndim) == (np.float32, len(shape))
            and array.size
            and all(size in (None, own) for size, own in zip(shape, array.shape, strict=True))
        ):
            raise damaged(f"weight {name!r} is not a float32 array of shape {shape}")
    for name, array in weights.items():
        # Far above any trained weight, and low enough that no sum of products overflows.
        if not -1e6 < array.min() <= array.max() < 1e6:
            raise damaged(f"weight {name!r} holds NaN or a huge number, as after divergence")
