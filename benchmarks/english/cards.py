"""The text of the ready models' cards."""

import textwrap

_UD = (
    "The training split of Universal Dependencies English EWT 2.16, 12,544 sentences",
    "Silveira et al. (2014), on the English Web Treebank of Bies et al. (2012)",
)
_PROPBANK = (
    "The training split of PropBank's release for the English Web Treebank, 12,542 sentences, "
    "with the words of Universal Dependencies English EWT 2.2",
    "Palmer et al. (2005) and Pradhan et al. (2022); the trees are by Bies et al. (2012), and "
    "the words are as released by Silveira et al. (2014)",
)
# What it gives, its source, its score, and its own limits.
_CARDS = {
    "en_upos": ("The 17 universal parts of speech", _UD, "Accuracy {en_upos:.2f}", ""),
    "en_xpos": ("Penn Treebank parts of speech", _UD, "Accuracy {en_xpos:.2f}", ""),
    "en_chunks": (
        "Flat phrases such as NP, VP and PP, as IOB2 tags",
        _PROPBANK,
        "Span F1 {en_chunks:.2f}",
        "Its chunks were cut from the trees by rule. They are like those of CoNLL-2000 but not "
        "the same, so the scores do not compare.",
    ),
    "en_predicates": (
        "Verbal, nominal and adjectival predicates, as IOB2 tags labelled V",
        _PROPBANK,
        "Span F1 {en_predicates:.2f}",
        "It tells no senses apart.",
    ),
    "en_roles": (
        "PropBank roles such as ARG0 and ARGM-TMP, as IOB2 tags, for one predicate at a time",
        _PROPBANK,
        "Span F1 {en_roles:.2f} with the true predicates, and {end_to_end:.2f} with those that "
        "en_predicates finds; V and C-V are left out",
        "Its samples come from ``tags.predicate_samples``. About one argument in four is wrong "
        "or missed.",
    ),
}


def card(name: str, scores: dict[str, float]) -> str:
    gives, (data, credit), score, limits = _CARDS[name]
    fields = {
        "Gives": f"{gives}.",
        "Data": f"{data}. Its word vectors are 50,000 of Explosion's ``en_core_web_lg`` (CC0), "
        "cut to 96 dimensions.",
        "Credit": f"{credit}.",
        "Licence": "CC BY-SA 4.0, as the labels are: https://creativecommons.org/licenses/by-sa/4.0/",
        "Test score": f"{score.format(**scores)}. That is on the treebank's own tokens.",
        "Limits": "It knows English blogs, newsgroups, email, reviews and answers from before "
        f"2012, and will do worse on other text. {limits}",
    }
    wrapping = {"subsequent_indent": "    ", "break_on_hyphens": False}
    lines = [textwrap.fill(f":{key}: {text}", 100, **wrapping) for key, text in fields.items()]
    return "\n".join([name, "-" * len(name), "", *lines, ""])
