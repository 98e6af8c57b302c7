"""Read the package's own model files quickly.

They are files that ``save`` wrote, but as trusted as the code beside them. To read them without
skops spares its checks and its import, which would double the time to a first answer. This knows
only the kinds of node that they hold; a test holds it equal to ``load``.
"""

import json
import zipfile
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from .._utils.types import Json
from .notes import SCHEMA_FILE


def read_shipped(path: Path) -> Any:
    made: dict[int, Any] = {}  # by the id that it had when it was saved

    def value_of(node: Json) -> Any:
        if node["__id__"] not in made:
            made[node["__id__"]] = new_value(node, node.get("content"))
        return made[node["__id__"]]

    def new_value(node: Json, content: Any) -> Any:
        match node["__loader__"]:
            case "JsonNode":
                return json.loads(content)
            case "DictNode":
                return {key: value_of(child) for key, child in content.items()}
            case "ListNode":
                return list(map(value_of, content))
            case "TupleNode":
                return tuple(map(value_of, content))
            case "NdArrayNode" if node["type"] == "json":  # of objects, such as tags
                return np.array(list(map(value_of, content)), object)
            case "NdArrayNode":
                with archive.open(node["file"]) as file:
                    return np.lib.format.read_array(file)
        instance = object.__new__(getattr(import_module(node["__module__"]), node["__class__"]))
        instance.__setstate__(value_of(content))
        return instance

    with zipfile.ZipFile(path) as archive:
        return value_of(json.loads(archive.read(SCHEMA_FILE)))
