"""Reads the digits in a word, however they are written: `617`, `5I0`, `five03`, `doubleseven`."""

import re
from itertools import groupby
from typing import Literal, NamedTuple

from adwatch.models.masking.spans import Pattern

_FROM_ZERO = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen",
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis diecisiete "
    "dieciocho diecinueve veinte veintiuno veintidos veintitres veinticuatro veinticinco veintiseis veintisiete "
    "veintiocho veintinueve",
)
_FROM_TWENTY = (
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
)
_FROM_TWO_HUNDRED = "doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos"
NUMBER_WORDS = {
    **{word: str(value) for words in _FROM_ZERO for value, word in enumerate(words.split())},
    **{word: f"{value}0" for words in _FROM_TWENTY for value, word in enumerate(words.split(), 2)},
    **{word: f"{value}00" for value, word in enumerate(_FROM_TWO_HUNDRED.split(), 2)},
    **{"oh": "0", "nought": "0", "hundred": "00", "ciento": "100"},
    # As they are misspelt, by chance or to pass a filter.
    **{"zro": "0", "sero": "0", "thre": "3", "quatro": "4", "fiv": "5", "fyve": "5", "fife": "5", "sinco": "5"},
    **{"sevn": "7", "sevin": "7", "eigth": "8", "eigt": "8", "niner": "9", "nyne": "9", "fourty": "40", "ninty": "90"},
}
_REPEATS = {"double": 2, "dbl": 2, "doble": 2, "triple": 3, "treble": 3, "tripple": 3, "quadruple": 4, "quad": 4}
_SOUND_ALIKES = {"won": "1", "to": "2", "too": "2", "tree": "3", "for": "4", "fore": "4", "ate": "8", "sicks": "6"}
_LOOK_ALIKES = dict(zip("oOIliLSsBZGgq", "0011115582699", strict=True))
# With no digit beside them, the others spell ordinary words: "is", "so", "oil".
_LOOK_ALIKES_ALONE = "oOIlS"
# Words that stand between the groups of a number.
FILLERS = frozenset({"dash", "dot", "hyphen", "space", "slash", "then", "guion", "punto", "y", "x", "xx", "xxx"})

# One letter between every two digits, as in "8a1a7a5a5".
INTERLEAVED = Pattern(r"\d([a-z])(?:\d\1){5,}\d")


def _undoubled(word: str) -> str:
    return "".join([letter for letter, _ in groupby(word)])


# "sevven" and "fiiive". Without its doubled letter, "teen" would be ten.
_DRAWN_OUT = {_undoubled(word): word for word in NUMBER_WORDS if word != "ten"}
_NUMBER_LETTERS = set(map(frozenset, _DRAWN_OUT))

_LEET = str.maketrans({"o": "[o0]", "e": "[e3]", "i": "[i1]"})
_UNLEET = str.maketrans("031", "oei")
_SPELLINGS = "|".join(sorted({*NUMBER_WORDS, *_REPEATS}, key=lambda word: (-len(word), word))).translate(_LEET)
_PART = Pattern(rf"""({_SPELLINGS} | (?<=\d)(?:won|ate)(?=\d)) | ([0-9]+?(?=0ne|0h)|[0-9]+)
    | (?!(?<=1)st\b) (?-i: [oOIliLSsBZ] | (?<=\d)[Ggq](?=\d) )""")
_GLUED_WORD = """(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|cero|uno|dos|tres|cuatro|cinco|seis|siete|ocho
    |nueve|double|triple|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)"""
# Written out twice and for lower case, so that the engine skips to its first letters.
_WORD_PAIR = re.compile(_GLUED_WORD * 2, re.VERBOSE)

Form = Literal["figure", "word", "look", "sound", "repeat"]


class Piece(NamedTuple):
    """Part of a text that reads as digits. A `repeat`, such as "double", has a zero for each copy that it adds."""

    start: int
    end: int
    digits: str
    form: Form


def _spelled(start: int, word: str) -> Piece:
    if word in _REPEATS:
        return Piece(start, start + len(word), "0" * (_REPEATS[word] - 1), "repeat")
    return Piece(start, start + len(word), NUMBER_WORDS.get(word) or _SOUND_ALIKES[word], "word")


def read_digits(word: str) -> tuple[Piece, ...]:
    """The pieces of a run of ASCII letters and digits. The "one" in "phone" is none."""
    if word.isdigit():
        return (Piece(0, len(word), word, "figure"),)
    lower = word.lower()
    if lower in NUMBER_WORDS or lower in _REPEATS:
        return (_spelled(0, lower),)
    if lower in _SOUND_ALIKES:
        return (Piece(0, len(word), _SOUND_ALIKES[lower], "sound"),)
    meant = frozenset(lower) in _NUMBER_LETTERS and _DRAWN_OUT.get(_undoubled(lower))
    if meant and len(word) > len(meant):
        return (Piece(0, len(word), NUMBER_WORDS[meant], "word"),)
    if not word.strip(_LOOK_ALIKES_ALONE):
        return tuple(Piece(index, index + 1, _LOOK_ALIKES[char], "look") for index, char in enumerate(word))
    if word.isalpha() and not _WORD_PAIR.search(lower):
        return ()
    stretches: list[list[Piece]] = []
    for part in _PART.re.finditer(word):
        if part[1]:
            piece = _spelled(part.start(), part[1].lower().translate(_UNLEET))
        else:
            piece = Piece(*part.span(), part[2] or _LOOK_ALIKES[part[0]], "figure" if part[2] else "look")
        if not stretches or stretches[-1][-1].end != piece.start:
            stretches.append([])
        stretches[-1].append(piece)
    return tuple(piece for stretch in stretches if _is_meant(stretch, word) for piece in stretch)


def _is_meant(stretch: list[Piece], word: str) -> bool:
    forms = [piece.form for piece in stretch]
    return "figure" in forms or forms.count("word") > 1 or stretch[-1].end - stretch[0].start == len(word)
