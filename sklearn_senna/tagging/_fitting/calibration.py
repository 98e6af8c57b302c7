"""Choose a CRF tagger's temperature: the divisor of its scores that calibrates its confidence."""

from ..._utils.types import State
from .._decoding.constraints import best_temperature
from .._decoding.decoder import Request
from .._decoding.predictor import Predictor
from .task import Task

# A network learns its sentences by heart, and is then too sure of new ones. On held-out data of six
# corpora the best temperature was about 1.62 * (n_training_tokens / 5000) ** -0.05.
_USUAL, _USUAL_TOKENS, _POWER = 1.62, 5000, -0.05
# A network whose training loss stays this high has learned nothing by heart.
_LOSS_WITHOUT_MEMORY = 0.5
_FEWEST_VALIDATION_SENTENCES = 100


def fitted_temperature(task: Task, state: State, earlier: float | None) -> float:
    """Fit the temperature on the validation data, or else keep an ``earlier`` one, or estimate it.

    ``state`` has the tagger's other fitted attributes.
    """
    # A distilled student has learned its teacher's probabilities; greedy and span heads are no CRF.
    if task.is_soft or task.settings.predictor_type is not Predictor:
        return 1.0
    size = max(state["n_training_tokens_"], 500) / _USUAL_TOKENS
    loss = min([*state["loss_curve_"], _LOSS_WITHOUT_MEMORY])
    excess = max(_USUAL * size**_POWER - 1, 0) * (1 - loss / _LOSS_WITHOUT_MEMORY)
    estimate = earlier or 1 + excess
    if task.validation is None or len(task.validation) < _FEWEST_VALIDATION_SENTENCES:
        return estimate
    predictor = Predictor(task.network, state["weights_"])
    request = Request(task.validation.sentences, "numpy")
    return best_temperature(predictor, request, task.validation.tags) or estimate
