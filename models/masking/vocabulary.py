"""Ordinary words, which are no mailbox, site or account name when they stand where one might."""

from functools import cache

from adwatch.models.languages import tables


@cache
def listed(name: str) -> frozenset[str]:
    section, key = name.split(".")
    return frozenset(
        word for table in tables("masking.toml").values() for word in table.get(section, {}).get(key, "").split()
    )


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


COMMON_WORDS = word_set("""
    a about above accepted access account accounts active ad add address after again all also always am an and any
    anytime app apply apps are around as ask at available back bad be because been before below best better big bio blog
    book booking bookings both but by calendar call calls can card cards cash channel chat chats check click code come
    coming contact content daily day days deposit details direct directly do does done down due each early easy either
    else email enabled even ever every everything excellent fast feed filter filters find fine first follow followers
    for former found free friendly from full gallery get give go good great group groups had handle has have he hello
    help her here him his home hot hours how i id if in included info information inside instead into is it its just
    late later like link links list listed listing live located login look made main many map marketplace may me menu
    message messages messaging messenger model moment moments more most much must my name near need needed never new
    next night no none noon not now of off office often ok okay old on once one online only open or other our out over
    page pages pay payment payments people perfect phone photo photos pic pics picture pictures please polka poor post
    posts prefer preferred premium prices private profile provided rates ready really red request required reservations
    reserve reviews same schedule see send service services she shop shot site so some soon spot stay still store
    stories story strong such tag take text texts than thanks that the their them then there these they this those
    through tight time to today together tomorrow tonight too tour under unavailable until up updates upon us use used
    user username verification verified very via video videos view views visit want was we weak website welcome well
    were what when where which while who why will with without work works worthy would yes you your yours""")
