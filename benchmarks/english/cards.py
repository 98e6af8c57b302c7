"""The text of the ready models' cards."""

import textwrap

_LICENCE = "https://creativecommons.org/licenses/by-sa/4.0/"


def card(title: str, fields: dict[str, str]) -> str:
    wrapping = {"subsequent_indent": "    ", "break_on_hyphens": False}
    fields = fields | {"Licence": f"CC BY-SA 4.0, as the labels are: {_LICENCE}"}
    lines = [textwrap.fill(f":{key}: {text}", 100, **wrapping) for key, text in fields.items()]
    return "\n".join([title, "-" * len(title), "", *lines, ""])


def syntax_card(scores: dict[str, float]) -> str:
    fields = {
        "en_upos": "The 17 universal parts of speech. Accuracy {en_upos:.2f}.",
        "en_xpos": "Penn Treebank parts of speech. Accuracy {en_xpos:.2f}.",
        "en_chunks": "Flat phrases such as NP, VP and PP, as IOB2 tags. Span F1 {en_chunks:.2f}. "
        "They were cut from the trees by rule, and are like those of CoNLL-2000 but not the same, "
        "so the scores do not compare.",
        "en_predicates": "Verbal, nominal and adjectival predicates, as IOB2 tags labelled V, with "
        "no senses. Span F1 {en_predicates:.2f}.",
        "en_roles": "PropBank roles such as ARG0 and ARGM-TMP, as IOB2 tags, for one predicate at "
        "a time. Span F1 {en_roles:.2f} with the true predicates, and {end_to_end:.2f} with those "
        "that en_predicates finds; V and C-V are left out.",
        "Scores": "They are on the test split, and on the treebank's own tokens.",
        "Data": "For parts of speech, the training split of Universal Dependencies English EWT "
        "2.16, 12,544 sentences. For the others, that of PropBank's release for the same text, "
        "12,542 sentences, with the words of release 2.2. The word vectors are 50,000 of "
        "Explosion's ``en_core_web_lg`` (CC0), cut to 96 dimensions. Email addresses, URLs "
        "and handles were dropped from the vocabularies and the vectors.",
        "Credit": "The English Web Treebank and its trees are by Bies et al. (2012), its "
        "Universal Dependencies by Silveira et al. (2014), and PropBank by Palmer et al. (2005) "
        "and Pradhan et al. (2022).",
        "Limits": "They know English blogs, newsgroups, email, reviews and answers from before "
        "2012, and will do worse on other text.",
    }
    return card("The models of syntax", {k: text.format(**scores) for k, text in fields.items()})
