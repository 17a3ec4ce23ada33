from hypothesis import given
from hypothesis import strategies as st

from adwatch.models.words import Words, fold, hashes_of


@given(st.lists(st.text(st.sampled_from("aB1 é𝐌ᴀ’💋\n") | st.characters(), max_size=20), max_size=4))
def test_a_spelling_folds_and_hashes_alone_as_it_does_in_a_batch(texts):
    words = Words(texts)
    written = [words.joined[start:end] for start, end in zip(words.starts, words.ends, strict=True)]
    assert hashes_of(written).tolist() == words.folded.tolist()
    assert list(map(ord, fold(words.joined))) == words.folded_chars.tolist()
