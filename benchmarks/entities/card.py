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
    "capitals. A sentence that shares eight words in a row with a test was kept from the model and "
    "from the training of its teacher's tagger. Neither learned from CoNLL-2003 or Worldwide, but "
    "their development splits served to choose the model's settings.",
    "Labels made by people": "The Broad Twitter Corpus, without its test and development parts "
    "(Derczynski et al. 2016; CC BY 4.0). The development split of Universal NER's English EWT "
    "(Mayhew et al. 2024; CC BY-SA 4.0). On the text of Wikipedia (its authors; CC BY-SA): "
    "CrossNER (Liu et al. 2021; MIT), WikiGold (Balasuriya et al. 2009; CC BY 4.0), Re-DocRED (Tan "
    "et al. 2022; MIT) and, for the vectors alone, Few-NERD (Ding et al. 2021; CC BY-SA 4.0).",
    "Labels made by a model": "A language model wrote and labelled 30,000 words for this project. "
    "A teacher labelled a million more: Wikinews (its authors; CC BY 2.5), NTREX (Federmann et al. "
    "2022; CC BY-SA 4.0), the open genres of GUM (Zeldes 2017; CC BY and BY-SA), the training "
    "splits of the English Web Treebank (Silveira et al. 2014; CC BY-SA 4.0) and of WNUT17 "
    "(Derczynski et al. 2017; CC BY 4.0), and the One Billion Word Benchmark (Chelba et al. 2013). "
    "The last is three fifths of it, and is news crawled from the web in 2011: it states no terms, "
    "and its publishers keep their rights.",
    "Teacher": "spaCy's ``en_core_web_trf`` 3.8 (MIT), voting with a tagger that was fitted over "
    "its encoder on the labels above. That is RoBERTa, pretrained on books, Wikipedia and crawled "
    "text, which Explosion trained on OntoNotes 5 under its commercial licence.",
    "Vectors": "220,000 words of Explosion's ``en_core_web_lg`` (CC0), and the word pieces of "
    "``google-bert/bert-base-cased`` (Apache 2.0). Each table has 47 columns, most of them a "
    "function of the original vectors that was learned from these labels.",
    "Limits": "It reads one sentence at a time, and knows few names from after 2020. In lower case "
    "it misses more.",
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
    "{conll2003:.1f} on CoNLL-2003 and {btc:.1f} on tweets.",
    "Texts, labels and vectors": "Those of ``en_entities``, whose card has the credits. Labels of "
    "the eight further types are model-made, but for some products, events and works in CrossNER "
    "and Few-NERD. Some amounts were swapped for invented ones.",
    "Limits": "Those of ``en_entities``. Products, events and works are found least reliably.",
}
_FIELDS = {"en_entities": _THREE_TYPES, "en_entities_extended": _ELEVEN_TYPES}


def entities_card(name: str, scores: dict[str, float]) -> str:
    return card(name, {key: text.format(**scores) for key, text in _FIELDS[name].items()})
