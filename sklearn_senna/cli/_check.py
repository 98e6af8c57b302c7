"""senna check"""

import json
import warnings
from argparse import Namespace

from .. import SennaTagger
from ..exceptions import InputWarning
from ..inspection import Suspect, suspect_labels
from ..tags._span_lists import holds_spans
from ._classes import LabelledTexts, read_either, unfitted_classifier
from ._evaluate import one_line
from ._interruption import unfinished_is_fatal
from ._models import configured
from ._terminal import write


def _suspects(arguments: Namespace) -> list[Suspect]:
    data = read_either(arguments)
    with warnings.catch_warnings(action="ignore", category=InputWarning), unfinished_is_fatal():
        if not isinstance(data, LabelledTexts):
            if holds_spans(data.y):
                raise ValueError("it checks spans that do not overlap; give --overlap longest.")
            tagger = configured(SennaTagger, arguments, {})
            return suspect_labels(tagger, data.X, data.y, cv=arguments.cv, ids=data.ids)
        names = data.names if data.is_multilabel else None
        model, y = unfitted_classifier(arguments), data.y(names)
        suspects = suspect_labels(model, data.texts, y, cv=arguments.cv, ids=data.ids)
    if names is None:
        return suspects
    return [
        one._replace(
            label=[names[at] for at in one.label], suggestion=[names[at] for at in one.suggestion]
        )._placed(one.id, one.context)
        for one in suspects
    ]


def run(arguments: Namespace) -> None:
    for one in _suspects(arguments)[: arguments.show]:
        if arguments.format == "jsonl":
            record = {"id": one.id, **one._asdict(), "context": one.context}
            write(json.dumps(record, ensure_ascii=False) + "\n")
        else:
            doubt = f"{one.label} ({one.probability:.3f}) may be {one.suggestion}"
            write(one_line(one.id, doubt, one.context) + "\n")
