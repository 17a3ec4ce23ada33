"""The label by which a contact is named to an analyst, on the page and in every export: `Phone VNQCB-DGHJL`."""

import re

from adwatch.schemas.enriched import IdentifierType

CONTACTS: dict[IdentifierType, str] = {
    "phone": "Phone",
    "email": "E-mail",
    "url": "Link",
    "handle": "Handle",
    "image": "Image",
    "account": "Account",
}
LABELS_EXPLAINED = (
    "A label such as Phone BCDGH-JLMNP stands for one contact. Its letters are a code, and no part of the contact,"
    " which is in the original ad. The same label always means the same contact, and can be searched in the adwatch"
    " that it came from."
)

# Consonants, since digits would pass for a part of a phone number. Ten of them hold 40 bits: in a store of a million
# contacts, one label in a million fits two.
_DIGITS, _LETTERS = "0123456789abcdef", "BCDGHJLMNPQRSTVZ"
_TO_LETTERS, _TO_DIGITS = str.maketrans(_DIGITS, _LETTERS), str.maketrans(_LETTERS, _DIGITS, "-")
# A label, or a whole token after its type, as the tables give it for programs.
LABEL = re.compile(
    rf"(?:\b(?:{'|'.join(CONTACTS.values())})\s+)?\b([{_LETTERS}]{{5}}-[{_LETTERS}]{{5}})\b"
    rf"|\b(?:{'|'.join(CONTACTS)}):([0-9a-f]{{32}})\b",
    re.IGNORECASE | re.ASCII,
)


def token_label(token: str) -> str:
    return f"{token[:5]}-{token[5:10]}".translate(_TO_LETTERS)


def contact_label(type: IdentifierType, token: str) -> str:
    return f"{CONTACTS[type]} {token_label(token)}"


def token_starts(text: str) -> list[str]:
    """How the tokens start that a text names."""
    return [token.lower() or letters.upper().translate(_TO_DIGITS) for letters, token in LABEL.findall(text)]
