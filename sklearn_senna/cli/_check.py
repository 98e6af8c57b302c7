"""senna check: list the labels that are likely to be mistakes."""

import json
import warnings
from argparse import Namespace
from typing import Any

from .. import SennaTagger
from .._utils.terminal import write
from ..exceptions import InputWarning
from ..inspection import suspect_labels
from ._classes import label_names, targets, unfitted_classifier
from ._evaluate import one_line
from ._files import read_files
from ._interruption import unfinished_is_fatal
from ._models import configured


def run(arguments: Namespace) -> None:
    data, names = read_files(arguments.files, arguments), None
    if data.kind == "spans":
        raise ValueError("it checks spans that do not overlap; give --overlap longest.")
    y: Any
    if data.kind == "classes":
        names = label_names(data)
        model, y = unfitted_classifier(arguments), targets(data, names)
    else:
        model, y = configured(SennaTagger, arguments, {}), data.y
    with warnings.catch_warnings(action="ignore", category=InputWarning), unfinished_is_fatal():
        suspects = suspect_labels(model, data.X, y, cv=arguments.cv, ids=data.ids)
    for suspect in suspects[: arguments.show]:
        fields = {"id": suspect.id, **suspect._asdict(), "context": suspect.context}
        for key in ("label", "suggestion") if names else ():
            fields[key] = [names[column] for column in fields[key]]  # type: ignore[index]
        if arguments.format == "jsonl":
            write(json.dumps(fields, ensure_ascii=False) + "\n")
        else:
            doubt = "{label} ({probability:.3f}) may be {suggestion}".format_map(fields)
            write(one_line(suspect.id, doubt, suspect.context) + "\n")
