"""senna evaluate: score models on labelled files, and compare them."""

import json
import re
from argparse import Namespace
from collections.abc import Hashable

from .._utils.terminal import printable, write
from .._utils.types import State
from ..inspection import ClassErrorReport, ErrorReport, ScoreReport, score_files
from ..metrics import Comparison
from ._files import reader_options
from ._models import open_model

_LONGEST_SHOWN = 120  # characters of a text


def one_line(id: Hashable, finding: str, context: str) -> str:
    """Say what was found in a record, after its id or its place in a file."""
    is_place = isinstance(id, str) and re.search(r"[/\\]|(line|record|sentence|row) \d+$", id)
    line = f"{id if is_place else f'id {id}'}: {finding}: {context[:_LONGEST_SHOWN]}"
    return printable(" ".join(line.split()))


def _examples(errors: ErrorReport | ClassErrorReport, n_shown: int) -> list[State]:
    if isinstance(errors, ClassErrorReport):
        return [error._asdict() for error in errors.errors[:n_shown]]
    return [
        {
            "id": error.id,
            "kind": error.kind,
            "true": error.true and error.true.label,
            "predicted": error.predicted and error.predicted.label,
            "text": error.text,
            "context": error.context,
        }
        for error in errors.errors[:n_shown]
    ]


def _as_json(report: ScoreReport, gain: Comparison | None, arguments: Namespace) -> State:
    results: State = {report.metric: report.score, **report.sizes}
    for name in ("labels", "calibration_error"):
        if getattr(report, name) is not None:
            results[name] = getattr(report, name)
    if arguments.errors:
        if isinstance(report.errors, ErrorReport):
            results["errors"] = report.errors.counts
        results["examples"] = _examples(report.errors, arguments.show)
    if gain:
        results["comparison"] = {"against": arguments.model[0], **gain._asdict()}
    return results


def _as_text(report: ScoreReport, gain: Comparison | None, arguments: Namespace) -> str:
    paragraphs = [printable(repr(report))]
    if arguments.errors:
        lines = []
        for error in _examples(report.errors, arguments.show):
            finding = f"{error['true']} as {error['predicted']}"
            if "kind" in error:
                finding = f"{error['kind']}, {error['true'] or 'O'} as {error['predicted'] or 'O'}"
            lines.append(one_line(error["id"], finding, error.get("context") or error["text"]))
        paragraphs += filter(None, [repr(report.errors), "\n".join(lines)])
    if gain:
        verdict = "better" if gain.low > 0 else "worse" if gain.high < 0 else "no clear difference"
        paragraphs.append(
            f"difference in {report.metric} from {arguments.model[0]}: {gain.difference:+.4f} "
            f"(95% interval {gain.low:+.4f} to {gain.high:+.4f}): {verdict}"
        )
    return "\n\n".join(paragraphs)


def run(arguments: Namespace) -> None:
    first, has_several = None, len(arguments.model) > 1
    for name in arguments.model:
        report = score_files(
            open_model(name, arguments),
            arguments.files,
            task=arguments.task,
            threshold=arguments.threshold,
            tokenizer=arguments.tokenizer,
            gold_tokens=arguments.gold_tokens,
            **reader_options(arguments),
        )
        gain = report.compare(first) if first else None
        if arguments.format == "json":
            named = {"model": name} if has_several else {}
            write(json.dumps(named | _as_json(report, gain, arguments)) + "\n")
        else:
            opening = ("\n" if first else "") + (f"{name}: " if has_several else "")
            write(f"{opening}{_as_text(report, gain, arguments)}\n")
        first = first or report
