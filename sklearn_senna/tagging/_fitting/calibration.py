"""The temperature that a chain tagger is fitted with, so that it is as sure as it is right."""

from ..._utils.types import State
from .._decoding.constraints import best_temperature
from .._decoding.decoder import Request
from .._decoding.predictor import Predictor
from .task import Task

# A network learns its sentences by heart, and is then too sure of new ones. On held-out data of six
# corpora the best temperature was about this at 5,000 tokens, and fell as this power of them.
_USUAL, _USUAL_TOKENS, _POWER = 1.62, 5000, -0.05
_EPOCHS_TO_MEMORISE = 5
_FEWEST_VALIDATION_SENTENCES = 100


def fitted_temperature(task: Task, state: State, earlier: float | None) -> float:
    """Fit the temperature on the validation data, or else keep an ``earlier`` one, or estimate it.

    ``state`` has the tagger's other fitted attributes.
    """
    # A student has learned its teacher's doubts, and the other heads have no chain.
    if task.is_soft or task.settings.predictor_type is not Predictor:
        return 1.0
    n_tokens, n_epochs = state["n_training_tokens_"], state["n_iter_"]
    excess = max(_USUAL * (max(n_tokens, 500) / _USUAL_TOKENS) ** _POWER - 1, 0)
    estimate = earlier or 1 + excess * min(max(n_epochs - 1, 0) / (_EPOCHS_TO_MEMORISE - 1), 1)
    if task.validation is None or len(task.validation) < _FEWEST_VALIDATION_SENTENCES:
        return estimate
    predictor = Predictor(task.network, state["weights_"])
    request = Request(task.validation.sentences, "numpy")
    return best_temperature(predictor, request, task.validation.tags) or estimate
