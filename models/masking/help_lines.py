"""Tells a contact that a site puts under every ad from the poster's own."""

import re

from adwatch.models.masking.vocabulary import Phrases, listed

# A vendor has a "hotline" or "driver support" too, so those words alone mark nothing.
_CUES = Phrases.of("help_lines.cues")
_REPORT, _REPORTED = Phrases.of("help_lines.report"), Phrases.of("help_lines.reported")
_CREDITS, _MINE = Phrases.of("help_lines.credits"), Phrases.of("help_lines.mine")
_LABELS = Phrases.of("help_lines.labels")
_ANY = Phrases(listed("help_lines.cues", "help_lines.report", "help_lines.credits", "help_lines.labels"))
_REACH = 80
_MARKS = re.compile(r"\W*")
_FEW_WORDS = re.compile(r" (?:[A-Za-z']+ ){0,3}")
_SAME_SENTENCE = re.compile(r"[^.!?\n]{0,40}\W*")


def is_help_line(text: str, position: int) -> bool:
    """Whether the words before a contact present it as the site's help line, or credit the site with the ad."""
    reach = position - _REACH
    if not _ANY.find(text, reach, position):
        return False
    if _CREDITS.ending(text, position, _MARKS) is not None:
        return True
    label = _LABELS.ending(text, position, _MARKS)
    if label is not None and not text[max(0, label - 2) : label].rstrip(" ").isalpha():
        return True
    cues = _CUES.find(text, reach, position)
    for start, end in _REPORT.find(text, reach, position):
        if (last := _REPORTED.starting(text, end, _FEW_WORDS)) is not None:
            cues.append((start, min(last, position)))
    return any(
        _SAME_SENTENCE.fullmatch(text, end, position) and not _MINE.find(text, start - 4, position)
        for start, end in cues
    )
