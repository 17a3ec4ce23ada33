"""What speaks for digits being a phone number, and what against."""

import re
from itertools import pairwise

from adwatch.models.masking.numbering import parse_number
from adwatch.models.masking.spans import Pattern, Regex
from adwatch.models.masking.vocabulary import Phrases, one_of

CURRENCY = "$£€"
_CUES = Phrases.of("phones.cues", "phones.whatsapp")
_LINKS = Phrases.of("phones.links")
_LABELS = Phrases.of("phones.labels", "phones.everyday_labels")
_EVERYDAY_LABELS = Phrases.of("phones.everyday_labels")
_NO_COLON = re.compile(r"[^\w#:]{1,5}")
_WEAK_LABELS = Phrases.of("phones.weak_labels")
_LISTS = Phrases.of("phones.lists")
_NUMBERED = Phrases.of("phones.numbered")
_MARKS = re.compile(r"[^\w$]{0,6}")
# As in "ISBN-13: " and "Serial No. SN-".
_LABEL_MARKS = re.compile(r"(?:-1[03])?\W{0,5}(?:[A-Z]{1,4}-?|\d{2,4}-)?")
_NUMBER_SIGN = re.compile(r"#|\b(?:n[or°□]|num|id\b)", re.IGNORECASE)
_PHONE_SIGN = re.compile(r"[☎📞📱📲][^\w$]{0,6}\Z")
_SAME_SENTENCE = re.compile(r"[^.\d\n]{0,12}")
_FEW_MARKS = re.compile(r"\W{0,3}")
_MOST_LINKS = 5

# A row of currency signs after a space is an ornament.
_UNIT = rf"(?:%|(?<![ ])[{CURRENCY}]|[{CURRENCY}](?![{CURRENCY}])|{one_of('numbers.units')}\b)"
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", "(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
# After a currency sign and a space these are no price: the sign ends the price before, or is an ornament.
_NINE_IN_GROUPS = r"\d{2,3} (?: \ \d{3}\ (?!000)\d{3} | (?:\ \d{2,3}){3} (?<![05]) ) (?!\ ?\d)"
# Prices, tyre sizes, times, measures, dates, positions and lists of codes. The first line says where one may start.
QUANTITY = Pattern(rf"""
    (?= (?<!\d) (?: [\d{CURRENCY}] | [a-z]\d | (?<=,)[\ -] ) | 24/7 ) (?:
    (?<!\d)[{CURRENCY}] (?:\ (?!{_NINE_IN_GROUPS}))? (?:\d{{1,7}}|\d+00)(?!\d)(?:[.,]\d+)*
    | \b[1-3]\d5 [\ /] [2-8][05] [\ /] [12]\d \ \d{{2,3}}(?=[hvwyt]\b)
    | (?<![\d:])\d\d?[:h][0-5]\d(?::[0-5]\d)?(?![\d:])
    | (?<![\d,])(?!\d{{3}},\d{{3}},\d\d[1-9](?!,?\d))\d{{1,3}}(?:,\d{{3}})+(?!,?\d)
    | (?<![\w.])(?!0\d)\d{{1,4}}\.\d\d?(?!\.?\d) | \b[4-6]'\ ?\d\d?\b | (?<!/)24/7(?!\d)
    | \b\d\d[a-h]{{0,3}}-[23]\d-[34]\d\b(?!-)
    | (?<![\d/.-]) (?: \d\d?([/.-])\d\d?\1{_YEAR} | {_YEAR}([/.-])[01]?\d\2[0-3]?\d | [012]\d\.?[03]0-[012]\d\.?[03]0
                     | {_MONTH}/{_YEAR} | (?!20\d\d\W+19){_YEAR}\ ?[/-]\ ?{_YEAR} | 20[12]\d-\d{{5,6}} )
      (?![/.-]?\d)
    | (?<![\d.]) {_DAY}\.{_MONTH}\.(?:20)?[12]\d (?![.\d]\d|\d|\ \d\d\ ) | (?<!\d) {_YEAR}\.{_MONTH}\.{_DAY} (?!\.?\d)
    | (?<![\d/]) \d\d?/\d\d? (?:,\ ?\d\d?/\d\d?){{2,}} (?!\d)
    | (?<![\d/]) {_DAY}/\ ?{_MONTH}/\ ?{_YEAR} (?!\d)
    | (?<!\d) 20[12]\d{_MONTH}{_DAY} (?: [_T-]\d{{1,6}} | [012]\d[0-5]\d(?:[0-5]\d)? ) (?!\d)
    | (?<![\d/]) (?: \d{{1,3}}/\d\d?/(?:20)?\d\d | \d\d?/\d\d?\ ?-\ ?\d\d?/\d\d? ) (?![/.]?\d)
    | (?<![\d.])\d{{1,3}}\.\d{{4,}}(?=,\ ?-?\d{{1,3}}\.\d{{4}}) | (?<=\d{{4}},)\ ?-?\d{{1,3}}\.\d{{4,}}
    | (?<![\w.]) \d{{1,2}}(?:\.\d{{3}}){{1,2}} (?!\.?\d) | (?<![\w.]) \d{{3}}\.\d00 (?!\.?\d)
    | (?<![^\s:(]) (?<![\d~*/_,-]\ ) [1-9]\d{{0,2}} (?:[.\ ]\d{{3}})? [.\ ]
      (?: \d\d0 (?:,\d\d)? \ ?[{CURRENCY}] | [05]00 \ ?{_UNIT} )
    | (?<![\d-]) (?:\d{{1,4}}|\d{{1,7}}00) (?!\ [{CURRENCY}]\d) \ ?{_UNIT}
    | \b([a-z])\d{{1,3}} (?:[,/]\ ?\3\d{{1,3}}){{2,}}\b )""")
_COMPACT_DATE = re.compile(f"{_YEAR}{_MONTH}{_DAY}|{_DAY}{_MONTH}20[12]\\d")


def _introduced(phrases: Phrases, text: str, position: int | None, gap: Regex) -> int | None:
    """Where the phrase starts that leads up to the position, with only marks and linking words between."""
    for _ in range(_MOST_LINKS):
        if position is None:
            break
        if (start := phrases.ending(text, position, gap)) is not None:
            return start
        position = _LINKS.ending(text, position, gap)
    return None


def is_cued(text: str, position: int) -> bool:
    """Whether words such as "call me on" lead up to the position."""
    if _PHONE_SIGN.search(text, max(0, position - 8), position):
        return True
    return _introduced(_CUES, text, position, _MARKS) is not None


def is_labelled(text: str, position: int) -> bool:
    """Whether words such as "serial number" or "order #" lead up to the position."""
    if _introduced(_LABELS, text, position, _LABEL_MARKS) is not None:
        return not is_cued(text, position)
    start = _introduced(_WEAK_LABELS, text, position, _LABEL_MARKS)
    return start is not None and _NUMBER_SIGN.search(text, start + 1, position) is not None


def may_only_mention_label(text: str, position: int) -> bool:
    """Whether the label may be a word of the sentence before a phone number, as in "comes with case 3125550143"."""
    return _EVERYDAY_LABELS.ending(text, position, _NO_COLON) is not None


def opens_list(text: str, position: int) -> bool:
    """Whether a word such as "rates" or "sizes" stands just before."""
    return _LISTS.ending(text, position, _SAME_SENTENCE) is not None


def takes_one_number(text: str, position: int) -> bool:
    return _NUMBERED.ending(text, position, _FEW_MARKS) is not None


def is_list(groups: list[str], gaps: list[str], priced: bool) -> bool:
    """Whether the groups read as prices, sizes, years, postcodes, bus routes or counting."""
    if any(")" in gap for gap in gaps) and len(groups) > 3:
        return False
    if len(groups) < 2 or any(len(group) > 1 and group[0] == "0" for group in groups):
        return False
    values, lengths = list(map(int, groups)), list(map(len, groups))
    rising = values == sorted(values)
    in_fives = all(value % 5 == 0 or 1900 < value < 2100 for value in values)
    if lengths == [3, 3, 4]:
        if rising and set(gaps) == {", "}:
            return True
        if not rising or not in_fives:
            return False
        number = parse_number("".join(groups), "US")
        is_round = values[0] % 10 == values[1] % 25 == values[2] % 50 == 0 and gaps[1] not in ("-", ".")
        return priced or is_round or not (number and number.assigned)
    if lengths[-2:] == [4, 4] and len(groups) == 3 and gaps[-1] == "-" != gaps[0]:
        return False
    if lengths == [4, 4] and not priced:
        return all(value % 50 == 0 or 1900 < value < 2100 for value in values)
    if lengths == [5, 5]:
        return groups[0][:2] == groups[1][:2] or values[0] % 50 == values[1] % 50 == 0
    # Nobody lists a price of 500 with one of 12345.
    alike = priced or max(lengths) - min(lengths) < 2 or (values[-1] % 10 == 0 and min(lengths) > 1)
    if in_fives and alike and (rising or priced or len(groups) > 3 or all(value % 10 == 0 for value in values)):
        return True
    if len(groups) > 2 and max(lengths) > 1 and set(gaps) == {", "} and (len(groups) > 3 or rising):
        return True
    steps = {later - earlier for earlier, later in pairwise(values)}
    # Four rising pairs are also how Denmark and Norway write a phone number.
    even = (
        rising
        and max(lengths) - min(lengths) <= 1
        and gaps[0] != "."
        and (priced or lengths != [2] * 4 or gaps[0] != " ")
    )
    return len(groups) > 3 and (len(steps) == 1 or even)


def is_other_figure(groups: list[str], gaps: list[str]) -> bool:
    """Whether digits that nothing introduces are a round sum, a date, a range, a postcode or a network address."""
    digits, lengths = "".join(groups), list(map(len, groups))
    if digits[0] == "0" and len(groups[0]) > 1 and lengths not in ([8], [5, 3], [5, 4]):
        return False
    if digits.endswith("000") or (len(groups) == 1 and _COMPACT_DATE.fullmatch(digits)):
        return True
    if gaps == ["-"] and lengths in ([5, 4], [5, 3], [4, 3]):
        return True
    if set(gaps) == {"."} and len(groups) == 4 and all(int(group) < 256 for group in groups) and set(lengths) != {2}:
        return True
    values = list(map(int, groups))
    rising = values == sorted(values)
    # One Spanish number in 125 has three groups that end so.
    in_fives = all(value % 5 == 0 for value in values) and (rising or lengths != [3, 3, 3] or values[0] < 600)
    if len(groups) > 2 and (in_fives or (rising and values[-1] - values[0] < 12)):
        return True
    if len(groups) == 2:
        low, high = values
        return (low < high <= 4 * low and low % 25 == high % 25 == 0) or 1000 < low <= high < min(2100, low + 150)
    return False
