"""Run a model in int8 with ONNX Runtime, if its outputs on a test batch stay near float32's."""

import logging
import os
import shutil
import tempfile
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .._utils.extras import import_extra
from .._utils.messages import warn
from ..exceptions import InputWarning
from .runners import Layers, Runner, in_pytorch, with_one_output

if TYPE_CHECKING:
    from transformers import PreTrainedModel

# The graphs that are tried in turn. The second leaves the feed-forward blocks' outputs in float32,
# since in some models a few of their inputs are so large that all the others would round to zero.
_FULL, _PARTIAL = "full.onnx", "partial.onnx"
# The least mean cosine between a graph's values and float32's. bert-base-cased has 0.994 in the
# first graph. ModernBERT-base, which loses points of F1 there, has 0.94, and 0.99 in the second.
_LEAST_COSINE = 0.98
_LIBRARIES = ("sklearn_senna", "torch", "transformers", "onnx", "onnxscript", "onnxruntime")


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the exporter's warnings and the quantiser's advice."""
    level, handler = logging.root.manager.disable, logging.NullHandler()
    logging.disable(logging.WARNING)
    logging.root.addHandler(handler)  # or the quantiser's logging.warning would add one for good
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(handler)
        logging.disable(level)


def _export(model: "PreTrainedModel", layers: Layers, path: Path) -> None:
    """Write the float32 graph. Its weights go in a second file, as one file holds only 2 GB."""
    import torch

    mask = torch.tensor([[1] * 5, [1, 1, 1, 0, 0]])  # with padding, so that its code is kept
    torch.onnx.export(
        with_one_output(model, layers),
        (torch.full_like(mask, 3), mask),
        path,
        input_names=["ids", "mask"],
        dynamic_shapes=[{0: "rows", 1: "pieces"}] * 2,
        dynamo=True,
        external_data=True,
        verbose=False,
    )


def _quantise(source: Path, target: Path) -> None:
    """Write the graph that ``target`` is named after, ``_FULL`` or ``_PARTIAL``."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    graph = onnx.load(source, load_external_data=False).graph
    narrowing = {w.name for w in graph.initializer if len(w.dims) == 2 and w.dims[0] > w.dims[1]}
    block_outputs = [node.name for node in graph.node if narrowing.intersection(node.input)]
    quantize_dynamic(
        source,
        target,
        op_types_to_quantize=["MatMul"],
        nodes_to_exclude=block_outputs if target.name == _PARTIAL else [],
        per_channel=True,
        reduce_range=True,  # or the products can overflow on a processor that has only AVX2
        use_external_data_format=True,
    )


def _open(path: Path) -> Runner:
    import onnxruntime
    import torch

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()  # which joblib lowers in its workers
    # Or idle threads would keep the cores from the tagger that runs next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    return lambda ids, mask: session.run(None, {"ids": ids, "mask": mask})[0]


def _convert(
    model: "PreTrainedModel", layers: Layers, holds: Callable[[Runner], bool], folder: Path
) -> tuple[str, Runner] | None:
    """Give and save the first graph that passes the test ``holds``; else empty ``folder``."""
    chosen = None
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, _quietly():
        _export(model, layers, exact := Path(scratch, "float32.onnx"))
        for name in _FULL, _PARTIAL:
            _quantise(exact, Path(scratch, name))
            if holds(run := _open(Path(scratch, name))):
                chosen = name, run
                break
        with suppress(OSError):  # the next process then converts it again
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as beside:
                (draft := Path(beside, "draft")).mkdir()
                for file in Path(scratch).glob(f"{name}*") if chosen else ():
                    shutil.copy(file, draft)
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
    return chosen


def _cache_folder(identity: str, layers: Layers) -> Path:
    """Name the folder of one model's graph, as these versions of the libraries convert it."""
    import pooch

    root = os.environ.get("SENNA_CACHE") or pooch.os_cache("sklearn_senna")
    versions = [import_extra(name, "int8").__version__ for name in _LIBRARIES]
    recipe = repr([layers, *versions]).encode()
    return Path(root, "int8", f"{identity}-{zlib.crc32(recipe):08x}")


def in_int8(
    model: "PreTrainedModel", layers: Layers, identity: str, probe: tuple[np.ndarray, np.ndarray]
) -> Runner:
    """Give the fastest runner whose values for the ``probe``'s ids and mask stay near float32's."""
    folder, chosen = _cache_folder(identity, layers), None
    exact_runner, is_piece = in_pytorch(model, layers), probe[1] > 0
    exact = exact_runner(*probe)[is_piece]

    def holds(run: Runner) -> bool:
        values = run(*probe)[is_piece]
        lengths = np.linalg.norm(values, axis=1) * np.linalg.norm(exact, axis=1)
        return bool(np.mean((values * exact).sum(axis=1) / lengths) >= _LEAST_COSINE)

    for path in folder.glob("*.onnx"):
        with suppress(Exception):  # the runtime has its own kinds for a damaged file
            if holds(run := _open(path)):
                chosen = path.name, run
    is_known_to_fail = folder.is_dir() and not any(folder.iterdir())
    outcome = "loses too much accuracy in int8"
    if chosen is None and not is_known_to_fail:
        try:
            chosen = _convert(model, layers, holds, folder)
        except Exception as error:  # the exporter, the quantiser and the runtime each have kinds
            outcome = f"could not be converted to int8 ({' '.join(str(error).split())[:200]})"
    name, run = chosen or (None, exact_runner)
    if name != _FULL:
        precision = "partly in float32" if name else "in float32"
        warn(InputWarning(f"{model.name_or_path!r} {outcome}, so it runs {precision}."))
    return run
