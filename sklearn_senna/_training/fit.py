"""The one procedure that trains every network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .batches import BatchSource
from .checkpoint import Checkpoint
from .history import Fitted
from .objective import Objective
from .schedule import Schedule

if TYPE_CHECKING:
    from .in_keras.trainer import Callback

# What an estimator's ``keras_callbacks`` takes.
Callbacks = Sequence["Callback"] | None


def fit(
    objectives: Sequence[Objective],
    sources: Sequence[BatchSource],
    schedule: Schedule,
    rng: np.random.Generator,
    callbacks: Callbacks = None,
    checkpoint: Checkpoint | None = None,
) -> Fitted:
    """Train the objectives, one for each task, in turns, each on its source of batches.

    ``rng`` draws the starting weights. To resume exactly from a ``checkpoint``, a source must give
    the same batches whenever it is asked for the same pass.
    """
    # Imported last, so that the refusal of bad input need not wait for TensorFlow.
    from .in_keras.trainer import Trainer

    return Trainer(objectives, schedule, rng).run(sources, callbacks, checkpoint)
