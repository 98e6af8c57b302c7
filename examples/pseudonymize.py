"""
Hide personal details from an outside service
=============================================

Personal details are swapped for placeholders before a text leaves the machine, and swapped back in
the answer.
"""

import re

from sklearn_senna import Redactor, restore
from sklearn_senna.inspection import render_spans

ticket = (
    "Hello, this is Maria Lopez. My card 4111 1111 1111 1111 was charged twice.\n"
    "Please ring me on +44 20 7946 0958, or write to m.lopez@example.org.\n"
    "Thanks, Maria"
)
redactor = Redactor()
render_spans([ticket], redactor.find([ticket]))

# %%
# Both spellings of the name get one number, so the service can tell that they are one person.

(safe,), mapping = redactor.pseudonymize([ticket])
print(safe)

# %%
# This function stands in for a hosted language model. As real models may, it drops the brackets
# of one placeholder and changes the case of another. ``restore`` recognises both.


def ask_a_service(text):
    name, card, phone = (
        re.search(rf"\[{kind}_\w+\]", text)[0] for kind in ("PER", "CARD", "PHONE")
    )
    return f"Dear {name.strip('[]')}, we have refunded {card}, and will ring {phone.lower()} today."


answer = ask_a_service(safe)
print(answer)
print(restore(answer, mapping))

# %%
# Pass the mapping back, and the same people keep the same placeholders in the next message.

(safe,), mapping = redactor.pseudonymize(
    ["Thank you. Please tell John Baker too. Maria Lopez"], mapping
)
print(safe)
