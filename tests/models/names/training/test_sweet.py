import numpy as np

from adwatch.models.names.training.rules import antirules, context_rules, gazetteer_rule
from adwatch.models.names.training.sweet import Ballot, tagged_examples
from adwatch.models.names.units import Units
from adwatch.models.words import Words

NAMES = [first + last for first in ("Zor", "Quil", "Vex", "Jom", "Wub") for last in ("ia", "ette", "ona", "ix")]


def voted(units, votes):
    return [units.written(unit) for unit in np.flatnonzero(votes)]


def teacher(units, words, advertised=np.nan):
    named = np.array([units.written(unit) in words for unit in range(len(units))], np.float32)
    return np.stack([named, np.ones_like(named), np.full_like(named, advertised)], axis=1)


def feed():
    return Units(Words([f"sweet {name} awaits word{at} text{at} more{at}" for at, name in enumerate(NAMES)]))


def test_rules_find_introduced_and_listed_names():
    units = Units(Words(["I'm Zorvia and I'm new. Ask for jessica, or call Monica. Will travel."]))
    assert voted(units, context_rules(units)) == ["Zorvia", "jessica"]
    assert voted(units, gazetteer_rule(units)) == ["Monica"]


def test_antirules_mark_common_words_but_spare_a_common_name():
    units = Units(Words([f"sweet Mia a{at} b{at}" for at in range(20)]))
    rules = antirules(units, teacher(units, {"Mia"})[:, 0])
    assert len(rules) == 5
    assert set(voted(units, rules["antirule 10%"])) == {"sweet"}


def test_antirules_remove_a_common_word_that_teachers_sometimes_take_for_a_name():
    units = feed()
    teachers = {name: teacher(units, NAMES) for name in "abc"}
    for name in "ab":
        teachers[name][0, 0] = 1
    ballot = Ballot(units, teachers)
    assert voted(units, ballot.hmm(with_antirules=False)) == ["sweet", *NAMES]
    assert voted(units, ballot.hmm()) == NAMES


def test_the_hmm_learns_to_distrust_a_teacher_that_majority_vote_follows():
    units = feed()
    wild = teacher(units, {*NAMES[::2], *(f"text{at}" for at in range(0, 20, 4))})
    ballot = Ballot(units, {name: teacher(units, NAMES) for name in "abc"} | {"wild": wild})
    assert "text0" in voted(units, ballot.majority_vote())
    assert voted(units, ballot.hmm()) == NAMES


def test_only_teachers_that_know_roles_say_who_is_advertised():
    units = feed()
    ballot = Ballot(units, {"news": teacher(units, NAMES), "ads": teacher(units, NAMES, advertised=0.9)})
    text, (mention,), *_ = tagged_examples(units, ballot.tags(ballot.hmm()))[3]
    assert (text[mention.start : mention.end], mention.advertised) == (NAMES[3], True)


def test_a_feed_without_a_vote_has_no_names():
    units = Units(Words(["nothing here", "", "!!"]))
    assert not Ballot(units, {"a": teacher(units, ())}).hmm().any()
