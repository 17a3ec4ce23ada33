"""Fits the two small models that count people: that two names are one person's, and that a count is true."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from msgspec.structs import replace

from adwatch.models.links.judge import Weights
from adwatch.models.links.training import fit_weights
from adwatch.stream.clusters.cluster import Cluster
from adwatch.stream.clusters.people import (
    LIKELY,
    MOST_WORKING_NAMES,
    Corrections,
    Signs,
    named_people,
    signs_of_count,
    signs_of_one_person,
)
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.clusters.summary import Summary
from adwatch.stream.intake import take_in
from adwatch.stream.store.store import Store
from adwatch.stream.training.lead_scores import true_vendor
from adwatch.stream.training.streams import Labelled

People = Mapping[Hashable, int]
Cases = Iterator[tuple[Signs, bool]]

# With fewer cases of either outcome, the shipped weights stay.
FEWEST_CASES = 15
MOST_ADS = 12
# Set by judgement: invented groups give each person an age of their own, and real ones often give all the same.
GROUPS_PER_ONE_AGE = 4


def fit(cases: Iterable[tuple[Signs, bool]]) -> Weights | None:
    rows = list(cases)
    truths = [truth for _, truth in rows]
    enough = min(truths.count(True), truths.count(False)) >= FEWEST_CASES
    return fit_weights([signs for signs, _ in rows], truths) if enough else None


def pairs_of_names(file: Labelled, people: People) -> Cases:
    """Each two names of one vendor, with whether the vendor has but one person."""
    vendor_of, ads_of = {ad.version: vendor for ad, vendor in file}, defaultdict(list)
    with Store(None) as store, store.transaction():
        for run in take_in(store, [ad for ad, _ in file]):
            for new in run:
                ads_of[vendor_of[new.ad.version]].append(new.stored)
    for turn, (vendor, ads) in enumerate(ads_of.items()):
        if people.get(vendor, 0) > 1 and turn % GROUPS_PER_ONE_AGE == 0:
            ads = [replace(ad, findings=replace(ad.findings, ages=["one"] * bool(ad.findings.ages))) for ad in ads]
        # A monitor sees a vendor ad by ad, and some feeds give no dates.
        for known in (ads[:count] for count in range(2, min(len(ads), MOST_ADS) + 1) if people.get(vendor)):
            for summary in Summary.of_all(known), Summary.of_all(replace(ad, posted_at=None) for ad in known):
                yield from ((signs, people[vendor] == 1) for signs in _pairs_in(summary))


def _pairs_in(summary: Summary) -> Iterator[Signs]:
    named = named_people(summary, Corrections((), (), set()))
    if len(named) <= MOST_WORKING_NAMES:
        pairs = combinations([person for person in named if person.chance >= LIKELY], 2)
        yield from filter(None, (signs_of_one_person(*pair, named, summary, set()) for pair in pairs))


def counts(store: Store, clusters: Clusters, stream: Labelled, people: People) -> Cases:
    """For each cluster of a linked stream, the claims of two and of three people, with whether they are true."""
    vendor_of = {ad.version: vendor for ad, vendor in stream}
    for cluster in map(clusters.get, store.clusters.all_numbers()):
        if cluster.summary.ads > 1 and len(cluster.counted) > 1:
            vendors = [vendor_of[ad.version] for ad in store.ads.in_clusters([cluster.number])]
            yield from _claims(cluster, clusters.hubs, vendors, people)


def _claims(cluster: Cluster, hubs: set[str], vendors: Sequence[Hashable], people: People) -> Cases:
    for least, signs in enumerate(signs_of_count(cluster.headcount.people, cluster.summary, hubs), 2):
        if signs and len(cluster.counted) >= least:
            yield signs, true_vendor(vendors, people, least) is not None
