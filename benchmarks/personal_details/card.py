"""The card of personal_details."""

from ..english.cards import card

_FIELDS = {
    "Gives": "People (PER), organisations (ORG), places (LOC), ADDRESS, BIRTH_DATE, ID (national, "
    "account, record, case, order, licence and plate numbers, and those of phones and cards), "
    "USERNAME and SECRET, as IOB2 tags. It reads a line at a time. Email addresses, URLs and IP "
    "addresses are left to the patterns of redaction.",
    "Languages": "English, Chinese, Danish, Dutch, French, German, Italian, Polish, Portuguese, "
    "Russian, Spanish and Swedish.",
    "Scores": "See :ref:`redaction-scores`.",
    "Invented text": "About half of what it learned from: messages, forms, logs and records that a "
    "language model wrote and labelled, whole or as frames. They were filled from Faker (MIT) and "
    "GeoNames (CC BY 4.0), and with the translated messages of Django, Oscar and Wagtail (BSD).",
    "Labels made by people": "The training splits of the Text Anonymization Benchmark (Pilán et "
    "al. 2022; MIT), MEDDOCAN (Marimon et al. 2019; CC BY 4.0), the Broad Twitter Corpus "
    "(Derczynski et al. 2016; CC BY 4.0), WNUT17 (Derczynski et al. 2017; CC BY 4.0), GermEval "
    "(Benikova et al. 2014; CC BY) and Universal NER in Chinese, Danish, "
    "Portuguese and Swedish, with its English development split (Mayhew et al. 2024; CC BY-SA "
    "4.0). CrossNER (Liu et al. 2021; MIT), WikiGold (Balasuriya et al. 2009; CC BY 4.0) and "
    "Re-DocRED (Tan et al. 2022; MIT).",
    "Labels made by a model": "Parts of the model-written and the teacher-labelled texts of "
    "``multilingual_entities`` and ``en_entities``, whose cards credit them. Crawled news is among "
    "them.",
    "Text with nothing to hide": "Chosen by rule from the NCBI Disease Corpus (Doğan et al. 2014; "
    "CC BY 4.0), the One Billion Word Benchmark (Chelba et al. 2013; no terms stated) and Python's "
    "standard library (PSF).",
    "Vectors": "The tables of ``multilingual_entities``.",
    "What it remembers": "The people of the court cases and case reports were given other names "
    "and numbers before training. A word that it met only in a real person's name or address, or "
    "in an identifier, user name or secret, is not in its vocabulary.",
    "Limits": "It sees four tokens on either side, so it misses a birth date or a plain password "
    "whose clue is further off or on another line. It misses more names in lower case, and often "
    "hides a name that is not a person's, such as a dish or a theorem.",
}


def details_card() -> str:
    return card("personal_details", _FIELDS)
