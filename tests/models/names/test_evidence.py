import pytest

from adwatch.models.names.evidence import is_listed_place


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("I cover Allen, Anna and ^Melissa", True),
        ("Outcalls to Fort Worth / St. Paul / ^Tyler", True),
        ("happy to drive to katy, the woodlands or ^alvin", True),
        ("AREAS: ^AURORA, PARKER", True),
        ("Outcalls to hotels, ^Mia and Zoe", False),
        ("We cover Allen. ^Melissa is working today", False),
        ("Come to ^Mia and Zoe", False),
        ("Discover ^Mia", False),
    ],
)
def test_a_cue_marks_the_towns_that_it_introduces(text, place):
    assert is_listed_place(text.replace("^", ""), text.index("^")) == place
