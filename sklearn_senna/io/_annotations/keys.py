"""What the keys of a record hold."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from .documents import as_whole_number, is_list

LABEL_FIELDS = ("labels", "label", "type", "entity_group", "entity")
_START_FIELD = re.compile("(?i)start|begin|^from$|offsets?$")


def opens_with_span(value: Any) -> bool:
    if not is_list(value) or not len(value):
        return False
    if isinstance(span := value[0], Mapping):
        has_start = "start" in span or "start_offset" in span
        firsts = (one for one in value[:20] if isinstance(one, Mapping))
        return has_start and any(one.keys() & {*LABEL_FIELDS, "taxonomy"} for one in firsts)
    return is_list(span) and len(span) >= 3 and as_whole_number(span[0]) is not None


def unwrapped(value: Any) -> Any:
    """Give the spans in a table's cell: spaCy's dict, or the JSON of Label Studio's CSV export."""
    if isinstance(value, Mapping):
        is_one_group = len(value) == 1 and opens_with_span(*value.values())
        return next(iter(value.values())) if is_one_group else value.get("entities", value)
    if isinstance(value, str) and value.startswith(("[{", "[[", "[]")):
        try:
            return json.loads(value)
        except ValueError:
            pass
    return value


def doccano_key(record: Mapping[Any, Any]) -> str | None:
    """Give the key of doccano's own spans. It also exports all the columns that were imported."""
    if "Comments" not in record and "id" not in record:
        return None
    key = "entities" if "relations" in record else "label"
    if "Comments" in record and is_list(record.get(key)):
        return key
    return key if opens_with_span(record.get(key)) and record.keys() & {"text", "data"} else None


def holds_offsets(value: Any, depth: int = 4) -> bool:
    """Tell whether something that looks like a span lies anywhere near the top of a value."""
    if isinstance(value, Mapping):
        starts = (inner for key, inner in value.items() if _START_FIELD.search(str(key)))
        if any(isinstance(start, int | list) for start in starts) and len(value) > 1:
            return True
        value = list(value.values())
    elif is_list(value) and 3 <= len(value) <= 5:
        kinds = Counter(map(type, value))
        if kinds[int] == 2 and kinds[str]:
            return True
    return depth > 0 and is_list(value) and any(holds_offsets(v, depth - 1) for v in value[:20])
