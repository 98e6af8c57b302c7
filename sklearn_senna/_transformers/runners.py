"""Run a Hugging Face model on a batch of subword pieces, in PyTorch."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module
    from transformers import PreTrainedModel

# From ids and a mask, both (rows, pieces), to (rows, pieces, values).
Runner = Callable[[np.ndarray, np.ndarray], np.ndarray]
# The hidden layers to average, or None for the scores of a token classifier.
Layers = tuple[int, ...] | None


def with_one_output(model: "PreTrainedModel", layers: Layers) -> "Module":
    """Wrap a model as a module from ids and a mask to one array: the mean of ``layers``."""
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
    """Give a runner of the model on its device, or of a copy of it in bfloat16."""
    import torch

    if in_bfloat16:
        model = copy.deepcopy(model).bfloat16()
    module = with_one_output(model, layers)

    def run(ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            inputs = (torch.as_tensor(array, device=model.device) for array in (ids, mask))
            return module(*inputs).float().cpu().numpy()

    return run
