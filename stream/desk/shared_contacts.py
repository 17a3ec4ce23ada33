"""The contacts that are set aside as hubs, each with its posters and an ad that shows it."""

from typing import NamedTuple

from adwatch.stream.store.identifiers import Hub
from adwatch.stream.store.records import Text
from adwatch.stream.store.store import Store

COUNTED_ADS = 2000
SAMPLED_ADS = 20


class SharedContact(NamedTuple):
    """`posters` is a lower bound unless it is `exact`. `placeholder` stands for the contact in `sample`."""

    hub: Hub
    posters: int
    exact: bool
    sample: Text
    placeholder: str


def placeholder_of(type: str) -> str:
    return f"[{type.upper()}]"


def describe_hub(store: Store, hub: Hub) -> SharedContact:
    """A hub links nobody, so its posters are the clusters of its ads. A restored one's were counted before."""
    ads = store.ads.by_number(store.identifiers.latest_carriers(hub.token, SAMPLED_ADS))
    texts, placeholder = store.texts.get(ad.text for ad in ads), placeholder_of(hub.type)
    # Where an ad has one placeholder of that type, it is surely this contact's.
    sample = min(reversed(texts.values()), key=lambda text: text.body.count(placeholder) or SAMPLED_ADS)
    if hub.decision:
        return SharedContact(hub, hub.posters or 1, False, sample, placeholder)
    return SharedContact(
        hub, store.lists.posters_of(hub.token, COUNTED_ADS), hub.ads <= COUNTED_ADS, sample, placeholder
    )
