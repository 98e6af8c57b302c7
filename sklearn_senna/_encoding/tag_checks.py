"""Warn of labels that would train and score without an error, but are likely a mistake.

"Plain" tags, such as parts of speech, mark no spans. A "stray" is a tag outside its scheme, such
as E-PER in IOB2. ``numbers`` are the sentences' positions in the caller's input, for messages.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from .._utils.messages import brief, warn
from .._utils.types import PartialTag, Tags
from ..exceptions import Argument, InputError, InputWarning, Place
from ..tags import _PREFIXES as PREFIXES
from ..tags._spelling import OUTSIDE_TAGS, split_tag, tag_counts
from .partial import first_named
from .sentences import Numbers

_PLAIN = Argument("tag_scheme", "plain")
_MEND_STRAY = "Mend the tag, or set ", _PLAIN, " if tags do not mark spans."
# A label that the model lacks is worth a warning from this share of the labelled tokens on.
_NOTABLE_SHARE = 0.05


def _place_of(y: Sequence[Tags], wanted: set, numbers: Numbers | None) -> tuple[Place, PartialTag]:
    """Give the place of the first use of any ``wanted`` tag, and that tag."""
    index, position, tag = first_named(y, wanted)
    number = index if numbers is None else numbers[index]
    return Place(item=f"sentence {number}, token {position}"), tag


def first_stray(y: Sequence[Tags], scheme: str, numbers: Numbers | None) -> InputError | None:
    """Describe the first tag that a scheme does not have, if there is one."""
    prefixes = {"O", "B", *PREFIXES[scheme]}
    strays = {tag for tag in tag_counts(y) if (split_tag(tag) or "?")[0] not in prefixes}
    if not strays:
        return None
    where, tag = _place_of(y, strays, numbers)
    return InputError(f"{tag!r} is not a tag of the {scheme} scheme.", *_MEND_STRAY, where=where)


def warn_of_doubtful_plain_tags(y: Sequence[Tags], numbers: Numbers | None) -> None:
    """Warn if tags that were taken as plain are all the same, or look as if they marked spans."""
    counts = tag_counts(y)
    if not counts:  # the caller refuses this
        return
    if len(counts) == 1:
        problem = f"Every tag is {brief(*counts)}, so the tagger can give no other."
        warn(InputWarning(problem, "Were the tags read from the right column?"))
        return
    # Spans that are scored as plain tags get an accuracy that looks splendid, as most tags are O.
    by_prefix: Counter[str] = Counter()
    for tag, count in counts.items():
        prefix, label = split_tag(tag) or ("", "")
        if label:
            by_prefix[prefix] += count
    # Whatever the outside tag is called, it is likely the commonest.
    n_outside = sum(counts[tag] for tag in OUTSIDE_TAGS) or max(counts.values())
    if not by_prefix.keys() & {"B", "I"} or 3 * by_prefix.total() < counts.total() - n_outside:
        return

    def n_covered(scheme: str) -> int:
        return sum(by_prefix[prefix] for prefix in set(PREFIXES[scheme]))

    likeliest = max(("IOB2", "IOBES", "BILOU", "BMES"), key=n_covered)
    if stray := first_stray(y, likeliest, numbers):
        problem = "Tags are taken as plain and scored by accuracy."
        warn(InputWarning(f"{problem} In {stray.where}: {stray.problem}", *_MEND_STRAY))


def _label_counts(counts: Counter[PartialTag], has_spans: bool) -> Counter[PartialTag]:
    """Turn counts of tags into counts of their labels, without O. Plain tags are their labels."""
    if not has_spans:
        return counts
    labels: Counter[PartialTag] = Counter()
    for tag, count in counts.items():
        if (parts := split_tag(tag)) and tag != "O":
            labels[parts[1]] += count
    return labels


def warn_of_twin_labels(y: Sequence[Tags], has_spans: bool, numbers: Numbers | None) -> None:
    """Warn of the first two labels that differ only in case or spaces."""
    counts = tag_counts(y)
    twins: dict[str, list[PartialTag]] = defaultdict(list)
    for label, _ in _label_counts(counts, has_spans).most_common():
        # Plain tags may well differ by case alone, as one-letter parts of speech do.
        if isinstance(label, str):
            twins["".join(label.casefold().split()) if has_spans else label.strip()].append(label)
    for usual, *rare in twins.values():
        if rare:
            odd = {tag for tag in counts if rare[0] in _label_counts(Counter([tag]), has_spans)}
            problem = f"the labels {rare[0]!r} and {usual!r} differ only in case or spaces."
            advice = "They are learned as two; spell them alike if they are one."
            warn(InputWarning(problem, advice, where=_place_of(y, odd, numbers)[0]))
            return


def warn_of_unknown_labels(
    y: Sequence[Tags], known: Collection[PartialTag], has_spans: bool
) -> None:
    """Warn if many labels of ``y`` are not in the ``known`` tags. Both are spelled as B-PER."""
    true = _label_counts(tag_counts(y), has_spans)
    learned = _label_counts(Counter(known), has_spans)
    n_unknown = sum(count for label, count in true.items() if label not in learned)
    if n_unknown and n_unknown >= _NOTABLE_SHARE * true.total():
        listed = sorted(true, key=lambda label: label in learned)[:20], list(learned)[:20]
        problem = (
            f"The true labels are {listed[0]} and the tagger's are {listed[1]}, so "
            f"{n_unknown / true.total():.0%} of the labelled tokens cannot be right."
        )
        warn(InputWarning(problem, "Give labels that mean the same one name."))
