"""The words around a number that tell whether it is an age, and whose. The English `masking.toml` explains each."""

from functools import cache
from itertools import product

from adwatch.models.masking.vocabulary import LANGUAGES, Phrases, listed

YEARS_KEYS = ("ages.years_old", "ages.abbreviations", "ages.years", "ages.time_spans")
SUBJECT_KEYS = ("ages.i_am", "ages.i_have", "ages.she_is", "ages.she_has", "ages.it_has")
_BIRTHDAY_KEYS = ("ages.turned", "ages.just_had", "ages.nearly", "ages.not_yet", "ages.turning", "ages.until")
LEAD_KEYS = (*SUBJECT_KEYS, *_BIRTHDAY_KEYS, "ages.labels", "ages.adverbs")
_FOLLOWER_KEYS = (*YEARS_KEYS, "ages.afterwards")
# Those of all languages, to rule them all out at once.
ANY_FOLLOWER, ANY_LEAD = Phrases.of(*_FOLLOWER_KEYS), Phrases.of(*LEAD_KEYS)


class Signs:
    """One language's phrases. Used across languages, "war" or "ab" would take a true age from an English ad."""

    def __init__(self, language: str) -> None:
        def own(*names: str) -> Phrases:
            return Phrases(listed(*names, languages=(language,)))

        def with_english(*names: str) -> Phrases:
            return Phrases(listed(*names, languages=(language, "en")))

        def joined(*names: str) -> list[str]:
            return list(map(" ".join, product(*(listed(name, languages=(language,)) for name in names))))

        self.years_old, self.abbreviations, self.years, self.time_spans = map(own, YEARS_KEYS)
        self.i_am, self.i_have, self.she_is, self.she_has, self.it_has = map(own, SUBJECT_KEYS)
        self.followers, self.leads = own(*_FOLLOWER_KEYS), own(*LEAD_KEYS)
        keys = [f"ages.{key}" for key in LANGUAGES[language].get("ages", {})]
        self.all = own("words.common", *keys)
        self.labels, self.turned, self.adverbs = own("ages.labels"), own("ages.turned"), own("ages.adverbs")
        self.is_, self.of, self.to = own("ages.is", "ages.it_has"), own("ages.of", "ages.with"), own("ages.to")
        self.or_ = own("words.or")
        self.with_, self.has_years = own("ages.with"), own("ages.has_years")
        self.articles, self.and_, self.my = own("words.articles"), own("words.and", "words.or"), own("words.my")
        self.introductions, self.unless, self.ends = own("ages.introductions"), own("ages.unless"), own("ages.ends")
        self.nearly, self.just_had, self.birthday = own("ages.nearly"), own("ages.just_had"), own("ages.birthday")
        self.not_yet = Phrases(
            joined("ages.not_yet") + joined("ages.lacking", "ages.few", "ages.periods", "ages.until")
        )
        self.turning, self.afterwards, self.streets = own("ages.turning"), own("ages.afterwards"), own("ages.streets")
        from_now, dated = joined("ages.in", "ages.few", "ages.periods"), joined("ages.in", "dates.months")
        self.from_now = Phrases(from_now)
        self.soon = Phrases([*joined("ages.soon"), *from_now, *dated, *joined("ages.in", "dates.weak_months")])
        self.counted = Phrases(listed("ages.counted", languages=(language,)) | listed("numbers.units"))
        self.durations, self.duration_links = own("ages.durations"), own("ages.duration_links")
        self.duration_endings = tuple(listed("ages.duration_endings", languages=(language,)))
        self.doing = listed("ages.doing", languages=(language,))
        self.rules, self.close_rules, self.bounds = own("ages.rules"), own("ages.close_rules"), own("ages.bounds")
        self.people, self.children = with_english("ages.people"), own("ages.children")
        self.relatives, self.sexes = own("ages.relatives"), own("ages.sexes")
        self.trade, self.looks = with_english("ages.trade"), with_english("ages.looks")
        self.personal = own("ages.people", "ages.greetings", "ages.looks", "ages.trade")
        self.things = with_english("ages.things")
        self.specifications, self.selling = own("ages.specifications"), own("ages.selling")


signs_of = cache(Signs)
