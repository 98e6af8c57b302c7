"""Invented sums of money, percentages and times, of which the teacher's text has few."""

import random

from sklearn_senna import Tokenizer

from ..ready.variants import Names

_SIGNS = "$ $ $ $ US$ US$ HK$ A$ C$ NZ$ R$ € € £ £ ¥ ₹ Rs USD EUR GBP CHF".split()  # noqa: SIM905
_UNITS = (
    *("dollars", "euros", "pounds", "yen", "yuan", "rupees", "pesos", "francs", "roubles", "rand"),
    *("kronor", "won", "naira", "shillings", "baht", "dinars", "lira", "ringgit", "reais", "cents"),
    *("US dollars", "Canadian dollars", "Swiss francs", "USD", "EUR", "€"),
)


def _number(rng: random.Random) -> str:
    small = rng.randrange(1, 10 ** rng.randint(1, 3))
    return rng.choice([f"{small}", f"{small}.{rng.randrange(100)}", f"{small * 50:,}"])


def _money(rng: random.Random) -> str:
    amount = _number(rng) + rng.choice(["", "", "", " million", " million", " billion", "m", "bn"])
    sign = rng.choice(_SIGNS)
    signed = f"{sign} {amount}" if sign.isalpha() else f"{sign}{amount}"
    return rng.choice([signed, signed, f"{amount} {rng.choice(_UNITS)}"])


def _percentage(rng: random.Random) -> str:
    number = rng.choice([rng.randrange(101), rng.randrange(1000) / 10])
    return f"{number}{rng.choice(['%', '%', ' percent', ' per cent'])}"


def _time(rng: random.Random) -> str:
    hour, minutes = rng.randint(1, 12), f"{rng.randrange(0, 60, 5):02}"
    half = rng.choice(["am", "pm", " am", " pm", " a.m.", " p.m.", " AM", " PM"])
    clock = f"{rng.randrange(24):02}:{minutes}{rng.choice(['', '', ' GMT', ' UTC', ' CET'])}"
    return rng.choice([f"{hour}{half}", f"{hour}:{minutes}{half}", clock])


def invented_amounts(rng: random.Random) -> Names:
    tokenizer = Tokenizer()
    writers = {"MONEY": _money, "PERCENT": _percentage, "TIME": _time}
    return {
        label: [lambda write=write: list(tokenizer.transform([write(rng)])[0])]
        for label, write in writers.items()
    }
