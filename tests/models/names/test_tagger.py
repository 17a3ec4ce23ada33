import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models.folders import SHIPPED
from adwatch.models.names.gate import MEANS, TOPIC, Gate
from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.training.examples import HELD_OUT, TUNING, corpus_part
from adwatch.models.names.training.scoring import marked_truth, score_advertised
from adwatch.models.names.units import Features, Units
from adwatch.models.places.gazetteer import find_place
from adwatch.models.words import Words
from adwatch.schemas.errors import AdwatchError


@pytest.fixture(scope="module")
def tagger():
    return NameTagger.load()


@pytest.fixture(scope="module")
def held_out():
    return corpus_part((*TUNING, *HELD_OUT))


@pytest.mark.parametrize(
    ("text", "advertised"),
    [
        ("Hi, it's Mia. Text [PHONE]", ["mia"]),
        ("hey its destiny, in town till friday [PHONE]", ["destiny"]),
        ("💋 𝐁𝐞𝐥𝐥𝐚 💋 new in town, call [PHONE]", ["bella"]),
        ("My name is J a d e, available tonight", ["jade"]),
        ("K4YLEE is back! Text [PHONE]", ["kaylee"]),
        ("Mia and Mila are available tonight, call [PHONE]", ["mia", "mila"]),
        ("I'm Honey, visiting Savannah this week. [PHONE]", ["honey"]),
        ("I'm Nora. People say I look like Taylor Swift. [PHONE]", ["nora"]),
        ("Relaxing massage on Madison Street, open late. [PHONE]", []),
        ("Sunny two-bedroom flat near the Isabella Stewart Gardner Museum, with a full kitchen.", []),
    ],
)
def test_finds_who_is_advertised(tagger, text, advertised):
    assert tagger.find(Words([text]))[0].advertised == advertised


@pytest.mark.parametrize(
    ("text", "advertised"),
    [
        ("Nombre: Carla | Edad: 24 | Disponible hoy. Tel [PHONE]", ["carla"]),
        ("Olá, sou a Bruna, 27 anos. Disponível hoje em Londres. Zap [PHONE]", ["bruna"]),
        ("Coucou, moi c'est Inès, je reçois à Nancy. [PHONE]", ["inès"]),
        ("Neu in Hagen: Svenja, privat besuchbar. [PHONE]", ["svenja"]),
        ("Covering Elizabeth, Linden, Madison. I'm Tara, outcalls only [PHONE]", ["tara"]),
        ("Hi I'm Dana, see reviews from Alan and Stuart [PHONE]", ["dana"]),
        ("Treat yourself Honey, I'm Rita and I host all day [PHONE]", ["rita"]),
        ("Omgosh Fellaz im finally Verifyd, its Keke [PHONE]", ["keke"]),
        ("New girls Yuki Lily Coco, open 7 days [PHONE]", ["yuki", "lily", "coco"]),
        ("April\n26, incall downtown tonight [PHONE]", ["april"]),
        ("Sunny\n26, incall downtown tonight [PHONE]", ["sunny"]),
        ("Star\n26, incall downtown tonight [PHONE]", ["star"]),
    ],
)
def test_tells_people_from_labels_towns_bystanders_and_odd_words(tagger, text, advertised):
    assert tagger.find(Words([text]))[0].advertised == advertised


@pytest.mark.parametrize(
    "text",
    [
        "Móvil libre.\n- Pantalla de 6 pulgadas.\n- Batería nueva. Tel [PHONE]",
        "Tableta con caja.\nFormas de pago:\nEfectivo\nTarjeta\nTransferencia\nTel [PHONE]",
        "Reloj casi sin uso.\n- Funda incluida.\n- Diseño fino. Tel [PHONE]",
        "Ford Fiesta 1.4, 2009. Tel [PHONE]",
        "Suzuki Swift 1.2, 2014. Tel [PHONE]",
        "Megane 1.5 familiar, 2012. Tel [PHONE]",
        "Giulia 2.2 automático, 2018. Tel [PHONE]",
        "Mercedes 220 diesel, 2016. Tel [PHONE]",
        "Kia Rio 1.2, 2015. Tel [PHONE]",
        "Vendo lavadora seminueva. Hola, soy Marta, escríbeme [PHONE]",
        "Bonjour, je suis Claire et je loue mon appartement avec cuisine équipée",
        "Verkaufe Kinderfahrrad, LG Sabine [PHONE]",
        "Gutter cleaning and roof repairs, ask for Lee [PHONE]",
    ],
)
def test_an_ordinary_classified_advertises_nobody(tagger, text):
    assert tagger.find(Words([text]))[0].advertised == []


@pytest.mark.parametrize(
    ("text", "city", "advertised"),
    [
        ("Anna Melissa Celina\nRenee 31, outcalls today [PHONE]", "McKinney, TX", ["renee"]),
        ("Anna, Melissa and Celina are available tonight [PHONE]", "Seattle", ["anna", "melissa", "celina"]),
        ("Charlotte\nHi I'm Zoe, incall today [PHONE]", "Charlotte, NC", ["zoe"]),
        ("Hi I'm Charlotte, incall today [PHONE]", "Charlotte, NC", ["charlotte"]),
    ],
)
def test_the_towns_around_an_ad_are_not_its_people(tagger, text, city, advertised):
    assert tagger.find(Words([text]), [find_place(city, "US")])[0].advertised == advertised


def test_the_advertised_are_the_names_with_an_even_chance(tagger, held_out):
    found = tagger.find(Words([example.text for example in held_out]), [example.place for example in held_out])
    chances = [chance for names in found for chance in names.chances.values()]
    assert 0.15 <= min(chances) < 0.5 < max(chances) <= 1
    assert all(names.advertised == [name for name in names.chances if names.chances[name] >= 0.5] for names in found)


def test_keeps_its_accuracy_on_ads_that_it_was_not_trained_on(tagger, held_out):
    truths = [marked_truth(example) for example in held_out if example.offering]
    score = score_advertised(tagger.find(Words([truth.text for truth in truths])), truths)
    assert score.precision > 0.92
    assert score.f1 > 0.9


def test_no_result_depends_on_the_batch(tagger, held_out):
    texts = [example.text for example in held_out[::10]]
    assert tagger.find(Words(texts)) == [tagger.find(Words([text]))[0] for text in texts]


@given(st.lists(st.lists(st.sampled_from(["I'm ", "Mia", " and ", "J o y", "\n"]) | st.text(max_size=5)).map("".join)))
def test_every_mention_is_in_its_own_text(tagger, texts):
    for text, names in zip(texts, tagger.find(Words(texts)), strict=True):
        assert all(mention in text for mention in names.mentions)
        assert len(set(names.advertised)) == len(names.advertised) <= len(names.mentions)


@pytest.mark.parametrize("file", ["model.json", "lexicon.npz", "network.onnx"])
def test_a_damaged_model_is_a_clear_error(tmp_path, file):
    path = shutil.copytree(SHIPPED / "names", tmp_path / "names") / file
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(AdwatchError, match="damaged"):
        NameTagger.load(tmp_path)


def test_a_model_that_was_never_calibrated_still_gives_chances(tmp_path):
    path = shutil.copytree(SHIPPED / "names", tmp_path / "names") / "model.json"
    path.write_text('{"format": 1, "gate_threshold": 0.5, "name_threshold": -0.25, "advertised_threshold": 0.5}')
    assert NameTagger.load(tmp_path).find(Words(["Hi I'm Mia, incall tonight"]))[0].chances["mia"] > 0.5


def test_a_gate_whose_topic_has_no_peaks_still_scores(tagger):
    features = Features(Units(Words(["Hi I'm Mia, incall tonight", ""])), tagger.lexicon)
    columns = slice(TOPIC + MEANS)
    scores, topics = Gate(tagger.gate.word_cues[:, columns], tagger.gate.shape_cues[:, columns], 0).scores(features)
    assert scores.tolist() == tagger.gate.scores(features)[0].tolist()
    assert topics.shape == (2, MEANS)


def test_a_model_of_another_format_is_refused(tmp_path):
    path = shutil.copytree(SHIPPED / "names", tmp_path / "names") / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 0}))
    with pytest.raises(AdwatchError, match="another version"):
        NameTagger.load(tmp_path)
