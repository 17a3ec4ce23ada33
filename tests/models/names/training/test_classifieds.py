from adwatch.models.names.training.classifieds import made_up_classifieds
from adwatch.models.names.training.gazetteer import load_gazetteer


def test_a_made_up_ad_marks_its_names_and_advertises_them_only_if_it_sells_nothing():
    examples = made_up_classifieds(500)
    assert {example.offering for example in examples} == {True, False}
    for example in examples:
        assert example.mentions
        for start, end, advertised in example.mentions:
            assert example.text[start:end] in load_gazetteer().given
            assert advertised == example.offering
