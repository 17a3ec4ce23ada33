"""What a style encoder is measured against. Each baseline is one unit row for each text."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from adwatch.models.style.corpus import Corpus, numbered
from adwatch.models.style.retrieval import search_scores
from adwatch.models.words import Positions
from adwatch.schemas.enriched import EnrichedAd


def contact_vectors(ads: Sequence[EnrichedAd], text_of_ad: Positions) -> csr_array:
    """A row for each text. Texts match where a chain of shared identifiers connects their ads."""
    tokens = numbered(identifier.token for ad in ads for identifier in ad.identifiers)
    carriers, texts = text_of_ad.repeat([len(ad.identifiers) for ad in ads]), text_of_ad.max() + 1
    graph = csr_array((np.ones(len(tokens)), (carriers, texts + tokens)), shape=(texts + len(tokens),) * 2)
    components = connected_components(graph, directed=False)[1][:texts]
    return csr_array((np.ones(texts, np.float32), (np.arange(texts), components)))


def strongest_tfidf(corpus: Corpus, queries: Positions) -> tuple[str, csr_array]:
    """The character TF-IDF with the best R-precision on those very queries, and its name."""
    return max(
        _tfidf_variants(corpus),
        key=lambda variant: search_scores(variant[1], corpus.vendors, queries)["r_precision"].mean(),
    )


def _tfidf_variants(corpus: Corpus) -> Iterator[tuple[str, csr_array]]:
    """Exact, with case kept, and fitted on the ads that are searched."""
    counter = CountVectorizer(analyzer="char", lowercase=False, ngram_range=(3, 5), dtype=np.float32)
    counts = csr_array(counter.fit_transform(corpus.texts))
    lengths = np.array([len(gram) for gram in counter.get_feature_names_out()])
    shared = np.bincount(counts.indices, minlength=len(lengths)) > 1
    for name, columns, binary in (
        ("4-grams", lengths == 4, False),
        ("4-grams, binary", lengths == 4, True),
        ("4-grams in two ads, binary", (lengths == 4) & shared, True),
        ("3- to 5-grams", lengths > 0, False),
        ("3- to 5-grams in two ads", shared, False),
    ):
        if columns.any():
            chosen = counts[:, columns].sign() if binary else counts[:, columns]
            yield f"character TF-IDF ({name})", csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(chosen))
