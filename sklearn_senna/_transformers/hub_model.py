"""What the estimators that name a Hugging Face model share: which commit of it they load."""

import os
from collections.abc import Hashable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from .._utils.types import FilePath, State
from .loading import changes_of


@lru_cache(maxsize=64)
def _commit_of(name: str, revision: str | None) -> str | None:
    """Give the commit that a name on the Hub stands for, or None for a folder."""
    if not os.path.isdir(name):
        with suppress(ImportError, OSError, ValueError):  # loading the model says what is wrong
            from huggingface_hub import hf_hub_download

            # The Hub's cache keeps each file in a folder that is named after its commit.
            return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name
    return None


class HubModel:
    """Keeps an estimator at the commit that its model had when it was fitted or saved."""

    model_name: FilePath
    revision: str | None
    device: str
    commit_: str | None = None
    # The name and revision that ``commit_`` is for. If either changes, it is looked up again.
    _pinned: tuple[str, str | None] | None = None

    def _pin(self, anew: bool = False) -> State:
        """Give the attributes that record the commit: the one recorded, or else today's."""
        asked = os.fspath(self.model_name), self.revision
        recorded = self.commit_ if asked == self._pinned and not anew else None
        return {"commit_": recorded or _commit_of(*asked), "_pinned": asked}

    def _source(self, anew: bool = False) -> tuple[str, str | None, str, Hashable]:
        """Give the name, revision and device to load, and what tells a folder's versions apart."""
        name = os.fspath(self.model_name)
        return name, self._pin(anew)["commit_"] or self.revision, self.device, changes_of(name)

    def __getstate__(self) -> State:
        state: State = super().__getstate__()  # type: ignore[assignment]
        is_named = isinstance(self.model_name, str) and isinstance(self.revision, str | None)
        return state | self._pin() if is_named else state
