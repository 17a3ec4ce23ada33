"""The words around a number that tell whether it is an age, and whose. The English `masking.toml` explains each."""

from functools import cache

from adwatch.models.masking.vocabulary import LANGUAGES, Phrases, listed

YEARS_KEYS = ("ages.years_old", "ages.abbreviations", "ages.years", "ages.time_spans")
SUBJECT_KEYS = ("ages.i_am", "ages.i_have", "ages.she_is", "ages.she_has", "ages.it_has")
LEAD_KEYS = (*SUBJECT_KEYS, "ages.labels", "ages.turned", "ages.adverbs", "ages.nearly", "ages.not_yet", "ages.turning")


class Signs:
    """One language's phrases. Used across languages, "war" or "ab" would take a true age from an English ad."""

    def __init__(self, language: str) -> None:
        def own(*names: str) -> Phrases:
            return Phrases(listed(*names, languages=(language,)))

        def with_english(*names: str) -> Phrases:
            return Phrases(listed(*names, languages=(language, "en")))

        self.years_old, self.abbreviations, self.years, self.time_spans = map(own, YEARS_KEYS)
        self.i_am, self.i_have, self.she_is, self.she_has, self.it_has = map(own, SUBJECT_KEYS)
        self.units, self.leads = own(*YEARS_KEYS), own(*LEAD_KEYS)
        keys = [f"ages.{key}" for key in LANGUAGES[language].get("ages", {})]
        self.all = own("words.common", *keys)
        self.labels, self.turned, self.adverbs = own("ages.labels"), own("ages.turned"), own("ages.adverbs")
        self.is_, self.of, self.to = own("ages.is", "ages.it_has"), own("ages.of", "ages.with"), own("ages.to")
        self.or_ = own("words.or")
        self.with_, self.has_years = own("ages.with"), own("ages.has_years")
        self.articles, self.and_, self.my = own("words.articles"), own("words.and", "words.or"), own("words.my")
        self.introductions, self.unless, self.ends = own("ages.introductions"), own("ages.unless"), own("ages.ends")
        self.nearly, self.not_yet = own("ages.nearly"), own("ages.not_yet")
        self.turning, self.soon = own("ages.turning"), own("ages.soon")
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
