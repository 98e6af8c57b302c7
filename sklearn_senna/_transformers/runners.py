"""Run a model on a batch of pieces: in PyTorch, or with int8 products in ONNX Runtime."""

import copy
import logging
import os
import tempfile
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .._utils.extras import import_extra
from .._utils.text_files import replace_file

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module
    from transformers import PreTrainedModel

# From ids and a mask, both (rows, pieces), to (rows, pieces, values).
Runner = Callable[[np.ndarray, np.ndarray], np.ndarray]
# The hidden layers to average, or None for the scores of a token classifier.
Layers = tuple[int, ...] | None


def _with_one_output(model: "PreTrainedModel", layers: Layers) -> "Module":
    import torch

    class OneOutput(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: "Tensor", mask: "Tensor") -> "Tensor":
            found = self.model(
                input_ids=ids, attention_mask=mask, output_hidden_states=bool(layers)
            )
            if layers is None:
                return found.logits
            return torch.stack([found.hidden_states[layer] for layer in layers]).mean(0)

    return OneOutput().eval()


def in_pytorch(model: "PreTrainedModel", layers: Layers, in_bfloat16: bool = False) -> Runner:
    import torch

    if in_bfloat16:
        model = copy.deepcopy(model).bfloat16()
    module = _with_one_output(model, layers)

    def run(ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            inputs = (torch.as_tensor(array, device=model.device) for array in (ids, mask))
            return module(*inputs).float().cpu().numpy()

    return run


def checksum(model: "PreTrainedModel") -> str:
    """Cover its kind and every weight."""
    total = zlib.crc32(model.config.model_type.encode())
    for weight in model.state_dict().values():
        total = zlib.crc32(weight.cpu().contiguous().numpy(), total)
    return f"{total:08x}"


def _cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("SENNA_CACHE") or pooch.os_cache("sklearn_senna"), "int8")


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of every branch that it traces, and the quantiser logs advice."""
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)


def _quantised(model: "PreTrainedModel", layers: Layers) -> bytes:
    import torch

    import_extra("onnx", "int8")
    quantization = import_extra("onnxruntime.quantization", "int8")
    # With padding in the example, the trace keeps the code that handles it.
    mask = torch.tensor([[1] * 5, [1, 1, 1, 0, 0]])
    axes = {name: {0: "rows", 1: "pieces"} for name in ("ids", "mask", "values")}
    with tempfile.TemporaryDirectory() as folder, _quietly():
        whole, small = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(
            _with_one_output(model, layers),
            (torch.full_like(mask, 3), mask),
            whole,
            input_names=["ids", "mask"],
            output_names=["values"],
            dynamic_axes=axes,
            dynamo=False,
        )
        # Without reduce_range, the products can overflow on a processor that has only AVX2.
        quantization.quantize_dynamic(
            whole, small, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True
        )
        return small.read_bytes()


def in_int8(model: "PreTrainedModel", layers: Layers, identity: str) -> Runner:
    """Convert the model once, and keep the result under its ``identity``."""
    import torch

    runtime = import_extra("onnxruntime", "int8")
    outputs = "scores" if layers is None else f"{zlib.crc32(repr(layers).encode()):08x}"
    path = _cache_folder() / f"{identity}-{outputs}.onnx"
    options = runtime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()  # which joblib lowers in its workers
    # Or idle threads would keep the cores from the tagger that runs next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        session = runtime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception:  # the file is missing or damaged, for which the runtime has its own kinds
        try:
            converted = _quantised(model, layers)
        except (RuntimeError, ValueError) as error:
            raise ValueError(
                f"this model could not be converted to int8 ({str(error)[:200]}). Use "
                "precision='float32'."
            ) from error
        with suppress(OSError):  # the next process then converts it again
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, converted)
        session = runtime.InferenceSession(converted, options, ["CPUExecutionProvider"])
    return lambda ids, mask: session.run(None, {"ids": ids, "mask": mask})[0]
