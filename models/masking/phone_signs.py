"""What speaks for digits being a phone number, and what against."""

from itertools import pairwise

from adwatch.models.masking.numbering import parse_number
from adwatch.models.masking.spans import Pattern

CUE = Pattern(r"""
    (?: (?:call|te?xt|phone|dial|whats\s?app|llam[ae])[a-z]*
      | \b(?:tel|ph|cell|mob|mobile|ring|sms|msg|message|reach|contact|hmu|hit\ me|digits|numero|viber|signal|wa|fax
          |wechat|qq|telegram|zelle|landline|hotline|my\ (?:number|num|line))\b | [☎📞📱📲] )
    (?: \W{1,4} (?:me|us|at|on|now|is|up|al|es|or|only|number|no) )* [^\w$]{0,6} \Z""")
OTHER_NUMBER = Pattern(r"""
    \b (?: isbn(?:-1[03])?|serial|s/n|vin|tracking|sku|upc|imei|mls|parcel|invoice|licen[cs]e|lic|permit|registration
         | part|ref|reference|confirmation|barcode|(?:post|posting|ad|listing)\W?id
         | (?:order|item|post|posting|listing|ad|model|account)(?=\ ?(?:\#|n[ou])) )
    (?: \W{0,3} (?:number|no|id|is|code) )* \W{0,4} \Z""")
PRICED = Pattern(r"\b(?:price[ds]?|rates?|rents?|costs?|asking|fees?|sizes?|donations?|lots\ of)\b[^.\d\n]{0,12}\Z")
TAKES_NUMBER = Pattern(r"\b(?:apt|apartment|suite|ste|unit|room|rm|route|exit|floor|size|age)\b\W{0,3}\Z")
QUANTITY = Pattern(r"""
    [$£€]\ ?\d+(?:[.,]\d+)* | (?<![\d:])\d\d?:[0-5]\d(?::[0-5]\d)?(?![\d:]) | (?<![\d,])\d{1,3}(?:,\d{3})+(?!,?\d)
    | (?<![\w.])(?!0\d)\d{1,4}\.\d\d?(?!\.?\d) | \b[4-6]'\ ?\d\d?\b | (?<!/)24/7(?!\d)
    | \b\d\d[a-h]{0,3}-[23]\d-[34]\d\b(?!-)
    | (?<![\d/.-]) (?: \d\d?([/.-])\d\d?\1(?:19|20)\d\d | (?:19|20)\d\d-[01]\d-[0-3]\d | [012]\d[03]0-[012]\d[03]0 )
      (?![/.-]?\d)
    | (?<![\d/]) (?: \d{1,3}/\d\d?/(?:20)?\d\d | \d\d?/\d\d?\ ?-\ ?\d\d?/\d\d? ) (?![/.]?\d)
    | (?<![\d.])\d{1,3}\.\d{4,}(?=,\ ?-?\d{1,3}\.\d{4}) | (?<=\d{4},)\ ?-?\d{1,3}\.\d{4,}
    | (?<![\d-])\d{1,4}\ ?
      (?:%|(?:[ap]m|lbs?|kg|[cmk]m|ft|sq|sqft|miles|mins?|minutes|hrs?|hours?|[gmt]b|obo|dollars|roses)\b)""")


def is_list(groups: list[str], gaps: list[str], priced: bool) -> bool:
    """Whether the groups read as prices, sizes, years, postcodes, bus routes or counting."""
    if len(groups) < 2 or any(len(group) > 1 and group[0] == "0" for group in groups):
        return False
    values, lengths = list(map(int, groups)), list(map(len, groups))
    rising = values == sorted(values)
    in_fives = all(value % 5 == 0 or 1900 < value < 2100 for value in values)
    if lengths == [3, 3, 4]:
        if not rising or not in_fives:
            return False
        number = parse_number("".join(groups), "US")
        is_round = values[0] % 10 == values[1] % 25 == values[2] % 50 == 0 and gaps[1] not in ("-", ".")
        return priced or is_round or not (number and number.assigned)
    if lengths == [5, 5]:
        return groups[0][:2] == groups[1][:2] or values[0] % 50 == values[1] % 50 == 0
    if in_fives and (rising or priced or len(groups) > 3 or all(value % 10 == 0 for value in values)):
        return True
    if len(groups) > 3 and max(lengths) > 1 and set(gaps) == {", "}:
        return True
    steps = {later - earlier for earlier, later in pairwise(values)}
    return len(groups) > 3 and (len(steps) == 1 or (rising and max(lengths) - min(lengths) <= 1 and gaps[0] != "."))
