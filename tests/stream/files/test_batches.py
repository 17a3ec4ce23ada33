import signal
import threading

import pytest

from adwatch.schemas.ad import MAX_CHARACTERS, Ad
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.files.batches import BATCH_CHARACTERS, as_they_come, in_batches

ADS = [Ad(id=str(number), text="Sofa") for number in range(7)]


def then_quiet(ads):
    yield from ads
    threading.Event().wait(60)


@pytest.mark.parametrize("gather", [in_batches, as_they_come])
def test_batches_are_bounded_by_count_and_by_characters(gather):
    assert [ad for batch in gather(ADS, 3) for ad in batch] == ADS
    assert max(map(len, gather(ADS, 3))) == 3
    assert max(map(len, gather([Ad(text="a" * MAX_CHARACTERS)] * 200, 512))) == BATCH_CHARACTERS // MAX_CHARACTERS


def test_a_quiet_pipe_gives_what_it_has():
    assert next(as_they_come(then_quiet(ADS), 512)) == ADS


def test_ctrl_c_during_a_batch_loses_nothing_that_was_read():
    before, done = signal.signal(signal.SIGINT, signal.default_int_handler), []
    with pytest.raises(KeyboardInterrupt):
        for batch in as_they_come(then_quiet(ADS), 2):
            if not done:
                signal.raise_signal(signal.SIGINT)
            done += batch
    assert done == ADS
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_a_failure_to_read_comes_after_the_ads_before_it():
    def failing():
        yield from ADS
        raise AdwatchError("no more")

    done = []
    with pytest.raises(AdwatchError, match="no more"):
        for batch in as_they_come(failing(), 512):
            done += batch
    assert done == ADS
