"""The card of en_entities."""

from ..english.cards import card

_FIELDS = {
    "Gives": "People (PER), organisations (ORG) and places (LOC), as IOB2 tags, by the conventions "
    "of Universal NER: no titles before names, no nationalities, no products or events. A "
    "handle such as @name is an entity.",
    "Test F1": "{uner_ewt:.1f} on web text (Universal NER's English EWT), {conll2003:.1f} on news "
    "(CoNLL-2003, without MISC) and {btc:.1f} on tweets (section F of the Broad Twitter Corpus), "
    "each on the corpus's own tokens. The web text gives {lower:.1f} in lower case and "
    "{upper:.1f} in capitals. No test sentence was trained on, and nothing that has learned from "
    "CoNLL-2003 was used.",
    "Labels made by people": "The Broad Twitter Corpus, without its test and development parts "
    "(Derczynski et al. 2016; CC BY 4.0). CrossNER (Liu et al. 2021; MIT), with its types mapped "
    "to these three. WikiGold (Balasuriya et al. 2009; CC BY 4.0). The development split of "
    "Universal NER's English EWT (Mayhew et al. 2024; CC BY-SA 4.0).",
    "Labels made by a model": "A teacher, ``google-bert/bert-base-cased`` (Apache 2.0) under a "
    "tagger fitted on those labels, labelled all other text, and the tokens above whose type has "
    "no sure mapping. That text is the training split of the English Web Treebank (Silveira et "
    "al. 2014; CC BY-SA 4.0) and of WNUT17 (Derczynski et al. 2017; CC BY 4.0); the open genres "
    "of GUM (Zeldes 2017; CC BY and BY-SA); FrameNet's examples (Baker et al. 1998; CC BY 3.0); "
    "and parts of the One Billion Word Benchmark (Chelba et al. 2013), 20 Newsgroups (Lang 1995), "
    "and NLTK's ABC and web text corpora, which state no terms.",
    "Vectors": "100,000 of Explosion's ``en_core_web_lg`` (CC0), and the teacher's table of word "
    "pieces, both cut to fewer dimensions.",
    "Limits": "It reads one sentence at a time, and knows English from before 2020. It often takes "
    "a sports team named after a town for the town. In lower case it misses far more.",
}


def entities_card(scores: dict[str, float]) -> str:
    return card("en_entities", {key: text.format(**scores) for key, text in _FIELDS.items()})
