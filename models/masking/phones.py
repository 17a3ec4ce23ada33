"""Finds phone numbers: collects runs of digits in any spelling, then picks the stretches that read as a number."""

import re
from collections.abc import Iterator
from itertools import pairwise

from adwatch.models.masking import phone_signs as signs
from adwatch.models.masking.dialling import NORTH_AMERICAN_GROUPS, Candidate, Sure, judge
from adwatch.models.masking.digits import INTERLEAVED, Piece
from adwatch.models.masking.numbering import MAX_DIGITS, MIN_DIGITS, Plan, is_north_american, parse_number, plan_of
from adwatch.models.masking.runs import MAX_GAP, find_crowds, find_runs
from adwatch.models.masking.spans import Pattern, Span, passages
from adwatch.models.masking.stretches import Run, Stretch
from adwatch.models.masking.vocabulary import one_of

# Digits in a run that is still searched at every change of spelling: several numbers and some prices.
_LONGEST_ROW = 60
# After a cue, this many digits are a number of a small country or of a village.
_FEWEST_CUED = 6
# Room for a drawn digit beside the others.
_MARGIN = 4
_DRAWN_DIGIT = Pattern(r"""
    (?=[|!(<@]) (?: (?<=\d)[|!]{1,3}(?=[\d\ -]) | (?<=[\d\ -])[|!]{1,3}(?=\d) | \(\)(?=\d) | (?<=\d)(?:\(\)|<3)
                  | (?<=\d)@(?=\d) | (?<=\d{3}[\ .-])@(?=\d{3}\b) )""")
_DRAWN = {"()": "O ", "<3": "<>", "@": "O"}
# The "four" of "last four" counts digits, and is none.
_GROUP_NAME = Pattern(r"\b(?:first|next|middle|last)\ (?:three|four|[34])\b")
# A space or a mark as an address has it.
_ESCAPED = re.compile(r"%2[089BDEbde](?=\d|%2)")
_VANITY = re.compile(r"\b(?:1-8(\d)\1-(?:[A-Z\d]-?){6,9}[A-Z\d]|(?:1-)?\d{3}([-.])\d{3}\2[A-Z\d]{4})\b")
_IN_VANITY = re.compile(r"-(?<=1-8\d\d-)|-(?<=\d{3}-\d{3}-)"), re.compile(r"\.(?<=\d{3}\.\d{3}\.)")
_KEYPAD = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "22233344455566677778889999")
_OTHER_ENDING = Pattern(rf"""
    (?: (?P<slash>\ ?/\ ?) | \ {one_of("words.or")}\ -? | (?P<faint>\ ?[,;&-]\ ?|\ {one_of("words.and")}\ ) )
    (?P<ending> \d{{3}}[\ .-]?\d{{4}} | \d{{1,4}} ) (?![\w/]|[.,:-]\d|\ \d{{3}})""")
# Two lines of one house are numbered this close together.
_NEARBY_LINE = 12
_NEW_FIELD = re.compile(r"[a-z][.!?]\s|s,|\n[A-Za-z ]+:")


def find_phones(text: str, country: str) -> list[Span]:
    """The numbers in a text, which may overlap. The surer their token, the earlier they come."""
    plan = plan_of(country)
    if "%2" in text:
        text = _ESCAPED.sub(lambda escape: chr(int(escape[0][1:], 16)).rjust(3), text)
    spans = []
    crowds = find_crowds(text, min(plan.shortest, _FEWEST_CUED))
    for start, end in passages(text, crowds, _MARGIN, _MARGIN) if crowds else ():
        spans += _find(text, start, end, plan)
        # A bar may part two groups or stand for a one. Parting comes first.
        drawn = _redrawn(text[start:end])
        if drawn != text[start:end]:
            spans += _find(text[:start] + drawn + text[end:], start, end, plan)
    if plan.is_north_american:
        spans += _vanity_numbers(text)
    return sorted(spans, key=lambda span: (not span.value.startswith("+"), not span.value))


def _redrawn(text: str) -> str:
    text = _DRAWN_DIGIT.re.sub(lambda mark: _DRAWN.get(mark[0], "l" * len(mark[0])), text)
    text = INTERLEAVED.re.sub(lambda number: "*".join(number[0][::2]), text)
    return _GROUP_NAME.re.sub(lambda name: "*" * len(name[0]), text)


def _vanity_numbers(text: str) -> Iterator[Span]:
    """Numbers with letters for keys, as in 1-800-FLOWERS."""
    clues = [found.span() for clue in _IN_VANITY for found in clue.finditer(text)]
    for start, end in passages(text, clues, 10, 20):
        for found in _VANITY.finditer(text, start, end):
            keys = re.sub(r"\W", "", found[0]).translate(_KEYPAD).removeprefix("1")[:10]
            if re.search("[A-Z]", found[0]) and is_north_american(keys):
                yield Span(*found.span(), "phone", "+1" + keys)


def _find(text: str, start: int, end: int, plan: Plan) -> list[Span]:
    runs = list(find_runs(text, start, end))
    long = [run for run in runs if len(_digits(run)) >= min(plan.shortest, _FEWEST_CUED)]
    spans = [span for run in long for span in _best(Run(text, _unglued(run, text, plan), plan))]
    sure = [span for span in spans if span.value.startswith("+")]
    others = [other for span in sure for other in _other_endings(text, span)]
    return [*sure, *others, *_interrupted(text, runs, plan), *(span for span in spans if span not in sure)]


def _digits(pieces: list[Piece]) -> str:
    return "".join([piece.digits for piece in pieces])


def _unglued(run: list[Piece], text: str, plan: Plan) -> list[Piece]:
    """Parts a whole number from a second one, or from "24/7", with nothing between them."""
    pieces = []
    for piece in run:
        digits, cut = piece.digits, 0
        half = len(digits) // 2
        if len(digits) >= 16 and len(digits) % 2 == 0 and _are_two_numbers(digits[:half], digits[half:], plan):
            cut = half
        elif len(digits) in (4, 11) and text.endswith("24/7", 0, piece.start + 1):
            cut = 1
        elif len(digits) in (6, 12) and text.startswith("24/7", piece.end - 2):
            cut = len(digits) - 2
        if cut:
            pieces.append(piece._replace(end=piece.start + cut, digits=digits[:cut]))
        pieces.append(piece._replace(start=piece.start + cut, digits=digits[cut:]) if cut else piece)
    return pieces


def _are_two_numbers(one: str, other: str, plan: Plan) -> bool:
    if len(one) == 10 and one[0] > "1" and other[0] > "1":
        return True
    numbers = [parse_number(digits, plan.country) for digits in (one, other)]
    return all(number and number.assigned for number in numbers)


def _best(run: Run) -> list[Span]:
    """The surest readings that share no piece."""
    whole = Stretch(run, 0, len(run.pieces) - 1)
    if run.plan.fits(whole.digits) and set(whole.forms) == {"figure"}:
        # Most runs are one plain number, and no part of it can be surer.
        candidate = judge(whole)
        if candidate and candidate.sure >= Sure.USUAL:
            return [candidate.span]
    taken = [False] * len(run.pieces)
    spans = []
    for candidate in sorted(_candidates(run), key=lambda candidate: (-candidate.score, candidate.first)):
        stretch = slice(candidate.first, candidate.last + 1)
        if not any(taken[stretch]):
            taken[stretch] = [True] * len(taken[stretch])
            spans.append(candidate.span)
    if not spans and MAX_DIGITS - 2 < run.counts[-1] <= _LONGEST_ROW and run.cued and not any(run.measured):
        # Several numbers of some other country, with no sign of where each ends.
        spans.append(Span(run.pieces[0].start, run.pieces[-1].end, "phone"))
    return spans


def _candidates(run: Run) -> Iterator[Candidate]:
    for first in range(len(run.pieces)):
        if not _may_start(run, first):
            continue
        written = 0
        for last in range(first, min(first + MAX_DIGITS, len(run.pieces))):
            count = run.counts[last + 1] - run.counts[first]
            if count > MAX_DIGITS:
                break
            if run.pieces[last].form not in ("look", "sound"):
                written += len(run.pieces[last].digits)
            enough = count >= run.plan.shortest or (count == _FEWEST_CUED == run.counts[-1] and run.cued)
            if enough and written >= 3 and (candidate := judge(Stretch(run, first, last))):
                yield candidate


def _may_start(run: Run, first: int) -> bool:
    """In a long, even row of short groups, a number starts only near the front or where one before it would end."""
    piece, gaps = run.pieces[first], run.gaps
    glued = run.text[max(0, piece.start - 1) : piece.start].isalpha()
    if glued and piece.form == "word" and piece.digits == "1" and (not first or gaps[first - 1]):
        # The end of "phone" or "anyone".
        return False
    if first <= 2 or len(piece.digits) > 2 or any(run.counts[first] % length == 0 for length in (8, 9, 10)):
        return True
    if run.counts[-1] > _LONGEST_ROW:
        return gaps[first - 1] not in gaps[first : first + 4] and piece.form in ("figure", "word")
    before = run.pieces[first - 1]
    changes = gaps[first : first + 1] != [gaps[first - 1]] or piece.form != before.form
    return changes or run.measured[first - 1] or len(before.digits) != len(piece.digits)


def _other_endings(text: str, number: Span) -> Iterator[Span]:
    """More numbers that share the start of this one, as in "312-555-0143/44" and "312-555-0143 or 555-0188"."""
    end = number.end
    while (found := _OTHER_ENDING.re.match(text, end)) and not signs.QUANTITY.at(text, found.start("ending")):
        ending = re.sub(r"\D", "", found["ending"])
        near = 0 < abs(int(ending) - int(number.value[-len(ending) :])) <= _NEARBY_LINE
        if len(ending) == MIN_DIGITS:
            meant = number.value.startswith("+1") or near
        elif found["slash"]:
            odd = len(ending) > 1 and int(ending) % 5 > 0 and ending != "24"
            meant = ending[0] == "0" or odd or (near and found["slash"] == "/")
        else:
            meant = len(ending) > 1 and (ending[0] == "0" or near) and (len(ending) == 4 or not found["faint"])
        if not meant:
            return
        end = found.end()
        yield Span(found.start("ending"), end, "phone", number.value[: -len(ending)] + ending)


def _interrupted(text: str, runs: list[list[Piece]], plan: Plan) -> Iterator[Span]:
    """Numbers with a few words between their groups, as in "702 babe 555 last four are 0143"."""
    runs = [run for run in runs if len(_digits(run)) > 2]
    for parts in (runs[at : at + count] for count in (3, 2) for at in range(len(runs) - count + 1)):
        groups = list(map(_digits, parts))
        digits, start, end = "".join(groups), parts[0][0].start, parts[-1][-1].end
        if plan.is_north_american:
            shaped = tuple(map(len, groups)) in NORTH_AMERICAN_GROUPS
        else:
            plain = all(len(part) == 1 for part in parts) and (digits[0] == "0" or len(groups) == 3)
            shaped = plan.fits(digits) and (plain or signs.is_cued(text, start))
        between = [text[left[-1].end : right[0].start] for left, right in pairwise(parts)]
        if not shaped or any(len(words) > MAX_GAP or _NEW_FIELD.search(words) for words in between):
            continue
        # Prices and years are what else stands like this.
        if "0" not in (groups[0][0], groups[-1][0]) and all(int(group) % 5 == 0 for group in groups):
            continue
        if sum(group[-1] == "0" for group in groups) > 1 or groups[-1][:2] in ("19", "20") or groups[-1][-2:] == "00":
            plausible = signs.is_cued(text, start)
        else:
            plausible = not signs.QUANTITY.re.search(text, max(0, start - 2), end + 10)
        number = parse_number(digits, plan.country) if plausible and not signs.is_labelled(text, start) else None
        if number and (number.assigned or digits[0] == "0"):
            yield Span(start, end, "phone", number.e164, disguised=True)
