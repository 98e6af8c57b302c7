"""Names for the shapes of data that many modules pass around."""

import os
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, Literal

import numpy as np

FilePath = str | os.PathLike[str]
Auto = Literal["auto"]
Seed = int | np.random.RandomState | None

# A token's columns by name. A column holds a string, a number, an array or a bag of features.
Row = Mapping[str, Any]
# A word, a row of columns, or a list of features as CRFsuite takes them.
Token = str | Row | Collection[str]
Sentence = Sequence[Token]
Sentences = Iterable[Sentence]
# A raw text, or one that is split into tokens already.
Document = str | Sentence

Tag = str | int
# With partial labels, None allows any tag and a set allows any of its members.
PartialTag = Tag | Set[Tag] | None
Tags = Sequence[PartialTag]
Labels = Iterable[Tags]
Groups = Iterable[Hashable]

Arrays = dict[str, np.ndarray]
# A network's weights by path, such as "window/kernel".
Weights = Mapping[str, np.ndarray]
# Plain data by name, as it goes into a model file.
State = dict[str, Any]
# A parsed JSON object.
Json = Mapping[str, Any]
