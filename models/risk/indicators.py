"""The indicators: the twelve of Alvari, Shakarian and Snyder (2017), two that closed cases support, and our own."""

from typing import NamedTuple


class Indicator(NamedTuple):
    """`name` is also that of its list in the phrase file, where it has one.

    One with no `reason` is weighed but never named: it has no words to quote, or it speaks in the ad's favour.
    """

    name: str
    reason: str = ""


COMMON_PHRASES = ("common_phrase_1", "common_phrase_2", "common_phrase_3")
SUPPORTED = ("disguised_phone", "assurances")
# The signs that someone else decides where and when a person works.
CONTROL = ("spoken_for", "transported", "rotation", "always_available", "no_refusal")
# The paper's threshold, in bits.
HIGH_ENTROPY = 4.0
# The unsupervised filter stops at this many unlabelled ads, about what the paper's left. Fewer make a poorer graph.
FILTER_LEAVES = 3500

# The number itself is masked, so this is the one reason with no quote.
DISGUISED_PHONE_REASON = "Disguises a phone number"
SEVERAL_NAMES_REASON = "Offers several people"
WORDING_REASON = "Wording that raises the priority"

INDICATORS = (
    Indicator("third_person", "Written about her, not by her"),
    Indicator("first_person_plural", "Written in the name of a group"),
    Indicator("high_entropy"),
    *map(Indicator, COMMON_PHRASES),
    Indicator("words_of_interest", "Stresses youth or newness"),
    Indicator("countries_of_interest", "Names a country of interest"),
    Indicator("several_people", "Speaks of several people"),
    Indicator("low_weight", "States a weight under 115 lb"),
    Indicator("website", "Refers to a website"),
    Indicator("spa", "Mentions a spa or massage"),
    Indicator("disguised_phone", DISGUISED_PHONE_REASON),
    Indicator("assurances", "Gives assurances of being real or trustworthy"),
    Indicator("spoken_for", "Someone else speaks for her"),
    Indicator("transported", "Someone else takes her from place to place"),
    Indicator("moved", "Has moved to another place"),
    Indicator("short_stay", "In town only briefly"),
    Indicator("rotation", "The people on offer keep changing"),
    Indicator("always_available", "On call round the clock"),
    Indicator("no_refusal", "Offered as refusing nothing"),
    Indicator("new_arrival", "Presented as newly arrived"),
    Indicator("steady_business"),
    Indicator("own_boss"),
    Indicator("goods"),
)
COLUMN = {indicator.name: column for column, indicator in enumerate(INDICATORS)}
