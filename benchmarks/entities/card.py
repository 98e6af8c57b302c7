"""The cards of the English models of entities."""

from ..english.cards import card

_THREE_TYPES = {
    "Gives": "People (PER), organisations (ORG) and places (LOC), as IOB2 tags, by the conventions "
    "of Universal NER: no titles before names, no nationalities, no products or events. A "
    "handle such as @name is an entity.",
    "Test F1": "{uner_ewt:.1f} on web text (Universal NER's English EWT), {worldwide:.1f} on "
    "recent news from outside the West (Worldwide), {conll2003:.1f} on news of 1996 (CoNLL-2003, "
    "without MISC) and {btc:.1f} on tweets (section F of the Broad Twitter Corpus), each on the "
    "corpus's own tokens. The web text gives {lower:.1f} in lower case and {upper:.1f} in "
    "capitals. The model saw no test sentence, but its teacher had learned from 73 that the "
    "training corpora repeat. Nothing that has learned from CoNLL-2003 or Worldwide was used.",
    "Labels made by people": "The Broad Twitter Corpus, without its test and development parts "
    "(Derczynski et al. 2016; CC BY 4.0). The development split of Universal NER's English EWT "
    "(Mayhew et al. 2024; CC BY-SA 4.0). On the text of Wikipedia (its authors; CC BY-SA): "
    "CrossNER (Liu et al. 2021; MIT) and WikiGold (Balasuriya et al. 2009; CC BY 4.0).",
    "Labels made by a model": "A teacher, ``google-bert/bert-base-cased`` (Apache 2.0) under a "
    "tagger fitted on those labels, labelled all other text, and the tokens above whose type has "
    "no sure mapping. That text is the training split of the English Web Treebank (Silveira et "
    "al. 2014; CC BY-SA 4.0) and of WNUT17 (Derczynski et al. 2017; CC BY 4.0); the open genres "
    "of GUM (Zeldes 2017; CC BY and BY-SA); FrameNet's examples (Baker et al. 1998; CC BY 3.0); "
    "and news crawled for the One Billion Word Benchmark (Chelba et al. 2013), which states no "
    "terms and whose publishers keep their rights.",
    "Non-commercial text": "About a tenth of what the teacher labelled is from 20 Newsgroups (Lang "
    "1995), which is offered for educational use, and NLTK's ABC and web text corpora, whose terms "
    "are non-commercial. If that matters to you, use ``en_entities_extended``, which learned from "
    "none of them.",
    "Vectors": "100,000 of Explosion's ``en_core_web_lg`` (CC0), and the teacher's table of word "
    "pieces, both cut to fewer dimensions. Email addresses, URLs and handles were dropped from "
    "them and from the vocabularies after training.",
    "Limits": "It reads one sentence at a time, and knows English from before 2020. It often takes "
    "a sports team named after a town for the town. In lower case it misses more.",
}
_ELEVEN_TYPES = {
    "Gives": "PER, ORG and LOC as ``en_entities`` does, and eight more types. DATE is a day, month "
    "or year of the calendar (``3 May``, ``Friday``, ``1998``), and TIME a time on the clock: "
    "neither covers durations, ages or words such as ``yesterday``. MONEY and PERCENT are amounts "
    "with their units. NORP is a nationality, a language, or a religious or political group. "
    "PRODUCT, EVENT and WORK are named products, events, and works such as books and songs.",
    "Test F1": "On recent news from outside the West (Worldwide), {seven:.1f} over its seven types "
    "and {worldwide:.1f} on the three. By type, DATE {DATE:.1f}, MONEY {MONEY:.1f}, NORP "
    "{NORP:.1f} and PRODUCT {PRODUCT:.1f}. TIME, PERCENT, EVENT and WORK have had no test. On the "
    "three types of the other tests of ``en_entities``: {uner_ewt:.1f} on web text, "
    "{conll2003:.1f} on CoNLL-2003 and {btc:.1f} on tweets. Sentences that share eight words in a "
    "row with a test were left out of training.",
    "Labels made by people": "The Broad Twitter Corpus, without its test and development parts "
    "(Derczynski et al. 2016; CC BY 4.0). The development split of Universal NER's English EWT "
    "(Mayhew et al. 2024; CC BY-SA 4.0). On the text of Wikipedia (its authors; CC BY-SA): "
    "CrossNER (Liu et al. 2021; MIT), WikiGold (Balasuriya et al. 2009; CC BY 4.0), Re-DocRED (Tan "
    "et al. 2022; MIT) and, for the vectors alone, Few-NERD (Ding et al. 2021; CC BY-SA 4.0).",
    "Labels made by a model": "The teacher was spaCy's ``en_core_web_trf`` 3.8 (MIT): RoBERTa, "
    "pretrained on books, Wikipedia and crawled text, which Explosion trained on OntoNotes 5 under "
    "its commercial licence. It labelled 270,000 words of Wikinews (its authors; CC BY 2.5), the "
    "training split of the English Web Treebank (Silveira et al. 2014; CC BY-SA 4.0), and the One "
    "Billion Word Benchmark (Chelba et al. 2013). The last is news crawled from the web in 2011: "
    "it states no terms, and its publishers keep their rights. It made all labels of the eight "
    "types, but for some products, events and works. Some amounts were swapped for invented ones.",
    "Vectors": "120,000 words of Explosion's ``en_core_web_lg`` (CC0), and the word pieces of "
    "``google-bert/bert-base-cased`` (Apache 2.0). Each table is cut to about 128 dimensions, of "
    "which 32 were learned from these labels.",
    "Limits": "Those of ``en_entities``. Products, events and works are found least reliably.",
}
_FIELDS = {"en_entities": _THREE_TYPES, "en_entities_extended": _ELEVEN_TYPES}


def entities_card(name: str, scores: dict[str, float]) -> str:
    return card(name, {key: text.format(**scores) for key, text in _FIELDS[name].items()})
