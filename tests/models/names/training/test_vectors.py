import numpy as np
import pytest

from adwatch.models.names.training.vectors import WordVectors, aligned


def test_a_few_shared_spellings_bring_every_word_to_its_translation():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(200, 8)).astype(np.float32)
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    rotation = np.linalg.qr(rng.normal(size=(8, 8)))[0].astype(np.float32)
    english = WordVectors("en", table, {row: row for row in range(200)}, {})
    spanish = WordVectors("es", table @ rotation, {row if row < 20 else -row: row for row in range(200)}, {})
    assert aligned(spanish, english).table == pytest.approx(table, abs=1e-4)
