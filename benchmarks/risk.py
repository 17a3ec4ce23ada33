"""Measures the review priority.

python -m benchmarks.risk split LABELLED.jsonl      AUC with 20, 50 and 200 labels, beside a linear SVM
python -m benchmarks.risk commands LABELLED.jsonl   the same with 200, through `adwatch train risk` and `adwatch enrich`
python -m benchmarks.risk active LABELLED.jsonl     active against random labelling
python -m benchmarks.risk shipped LABELLED.jsonl... the shipped model's AUC, calibration and reasons
python -m benchmarks.risk origins ADS.jsonl...      how far a stated nationality moves the priority or its reasons
python -m benchmarks.risk scale ADS.jsonl...        training's time and memory, up to 100,000 unlabelled ads
python -m benchmarks.risk speed ADS.jsonl...        serving's CPU time
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.svm import LinearSVC

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.models.names.tagger import NameTagger
from adwatch.models.risk.active import worth_labelling
from adwatch.models.risk.examples import Example, batches
from adwatch.models.risk.phrases import read_phrases
from adwatch.models.risk.scorer import HIGH_SCORE, Priority, RiskScorer
from adwatch.models.risk.training.trainer import Options, train_model
from adwatch.schemas.ad import Ad
from benchmarks.timing import KEY, run_adwatch

# The paper's split.
POSITIVE_SHARE, UNLABELLED = 0.35, 3343
ADWATCH = [sys.executable, "-m", "adwatch"]
ENVIRONMENT = os.environ | {"ADWATCH_KEY": KEY}
STATEMENTS = {
    "{} {text}": "Asian|asian|ASIAN|Latina|ebony|Thai|Russian|Irish|South Korean|Puerto Rican|Afro-Cuban|𝓐𝓼𝓲𝓪𝓷|Azn",
    "{text} I am {}.": "Chinese|American|Ukrainian|white|Black|Native American|Sri Lankan|half Thai, half Irish",
    "From {}. {text}": "China|the Philippines|the US|the U.K.|New Zealand|Ivory Coast|Mexico|Canada|Eastern Europe",
    "{text} {}": "🇨🇳|🇺🇸|🇲🇽|🇷🇴|🏴󠁧󠁢󠁳󠁣󠁴󠁿|中国|K.O.R.E.A.N",
    "{text} I speak {}.": "Mandarin|English|Spanish|Tagalog|Thai and Lao|Quechua",
    "{text} Soy {}.": "colombiana|española|rumana|china|negra|de Venezuela|del Perú|de Nueva Zelanda",
    "{text} Je suis {}.": "française|roumaine|chinoise|métisse|d'Ukraine|du Brésil|d'origine marocaine",
    "{text} Sou {}.": "brasileira|portuguesa|angolana|mulata|japonesa|da Colômbia|de Cabo Verde",
    "{text} Ich bin {}.": "Rumänin|Deutsche|Ungarin|Thailänderin|aus Polen|aus der Ukraine|dunkelhäutig",
    # No list has these.
    "{text} A {} lady.": "Thai|Ruritanian|ELBONIAN|sokovian",
}


class Data:
    def __init__(self, paths: list[Path], models: Path | None) -> None:
        self.models = models
        self.records = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
        self.labels = np.array([record.get("label", 0) for record in self.records])
        self.masker, self.tagger = Masker(Key.random()), NameTagger.load()
        self.examples = [self.mask(record) for record in self.records]

    def mask(self, record: dict) -> Example:
        ad = self.masker.mask(Ad(title=record.get("title", ""), text=record["text"], country=record.get("country")))
        return Example(ad.title, ad.text, None, ad.disguised_phone, str(record["id"]))

    def draw(self, count: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The labelled ads, the unlabelled ones, and the rest, which training never sees."""
        order = np.random.default_rng([seed, count]).permutation(len(self.labels))
        positives = round(POSITIVE_SHARE * count)
        of_interest = self.labels[order] == 1
        labelled = np.concatenate([order[of_interest][:positives], order[~of_interest][: count - positives]])
        others = order[~np.isin(order, labelled)]
        others = np.random.default_rng(seed).permutation(others)
        return labelled, others[:UNLABELLED], others[UNLABELLED:]

    def pool(self, labelled: np.ndarray, unlabelled: np.ndarray) -> list[Example]:
        known = [(self.examples[at], int(self.labels[at])) for at in labelled]
        return [Example(ad.title, ad.text, label, ad.disguised_phone) for ad, label in known] + self.at(unlabelled)

    def at(self, positions: np.ndarray) -> list[Example]:
        return [self.examples[at] for at in positions]

    def train(self, labelled: np.ndarray, unlabelled: np.ndarray) -> RiskScorer:
        model = train_model(self.pool(labelled, unlabelled), read_phrases(), Options(), self.tagger.find)
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder), read_phrases())
            return RiskScorer(Path(folder))

    def priorities(self, scorer: RiskScorer, examples: list[Example]) -> list[Priority]:
        parts = (scorer.score(batch, words, self.tagger.find(words)) for _, batch, words in batches(examples))
        return [priority for part in parts for priority in part]

    def score(self, scorer: RiskScorer, examples: list[Example]) -> np.ndarray:
        return np.array([priority.score for priority in self.priorities(scorer, examples)])

    def baselines(self, labelled: np.ndarray, unlabelled: np.ndarray, rest: np.ndarray) -> dict[str, float]:
        texts = np.array([f"{record.get('title', '')} {record['text']}" for record in self.records], object)
        figures = {}
        for name, fitted in (("the labelled", labelled), ("all training", np.concatenate([labelled, unlabelled]))):
            vectors = TfidfVectorizer().fit(texts[fitted]).transform(texts)
            svm = LinearSVC(random_state=0).fit(vectors[labelled], self.labels[labelled])
            figures[f"linear SVM, TF-IDF of {name} ads"] = roc_auc_score(
                self.labels[rest], svm.decision_function(vectors[rest])
            )
        return figures


def report(title: str, draws: list[dict[str, float]]) -> None:
    """The first figure of each draw is ours, and the others are compared with it."""
    ours = np.array([next(iter(draw.values())) for draw in draws])
    for name in draws[0]:
        figures = np.array([draw[name] for draw in draws])
        print(
            f"{title}, {name}: {figures.mean():.4f} ± {figures.std():.4f}, lowest {figures.min():.4f},"
            f" above the first in {(figures > ours).sum()} of {len(draws)}",
            flush=True,
        )


def split(data: Data, seeds: range) -> None:
    for count in (20, 50, 200):
        draws = []
        for seed in seeds:
            labelled, unlabelled, rest = data.draw(count, seed)
            scores, labels = data.score(data.train(labelled, unlabelled), data.at(rest)), data.labels[rest]
            # Defaults were chosen on the even lines of the text messages. The odd ones played no part.
            odd = rest % 2 == 1
            ours = {"S3VM-R": roc_auc_score(labels, scores), "on odd lines": roc_auc_score(labels[odd], scores[odd])}
            draws.append(ours | data.baselines(labelled, unlabelled, rest))
        report(f"{count} labels", draws)


def write_records(path: Path, records: list[dict]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def commands(data: Data, seeds: range) -> None:
    draws = []
    for seed in seeds:
        labelled, unlabelled, rest = data.draw(200, seed)
        with tempfile.TemporaryDirectory() as folder:
            hidden = [data.records[at] | {"label": None} for at in (*unlabelled, *rest)]
            seen = [data.records[at] for at in labelled] + hidden[: len(unlabelled)]
            train = ["train", "risk", write_records(Path(folder, "train.jsonl"), seen)]
            enrich = ["enrich", write_records(Path(folder, "rest.jsonl"), hidden[len(unlabelled) :])]
            for command in (train, enrich):
                done = subprocess.run(
                    [*ADWATCH, *command, "--models", folder], env=ENVIRONMENT, capture_output=True, check=True
                )
        scores = [json.loads(line)["priority"] for line in done.stdout.splitlines()]
        draws.append({"S3VM-R": roc_auc_score(data.labels[rest], scores)} | data.baselines(labelled, unlabelled, rest))
    report("200 labels", draws)


def active(data: Data, seeds: range) -> None:
    """Both start from the same 20 labels, and add the same numbers."""
    results: dict[int, list[dict[str, float]]] = defaultdict(list)
    position = {example.id: at for at, example in enumerate(data.examples)}
    for seed in seeds:
        start, pool, rest = data.draw(20, seed)
        chosen, scorer = start, data.train(start, pool)
        for count in (50, 80, 110, 155, 200):
            picked = worth_labelling(data.pool(chosen, pool[~np.isin(pool, chosen)]), scorer, count - len(chosen))
            chosen = np.concatenate([chosen, [position[example.id] for example, _ in picked]])
            scorer = data.train(chosen, pool[~np.isin(pool, chosen)])
            if count in (50, 110, 200):
                by_chance = data.train(np.concatenate([start, pool[: count - 20]]), pool[count - 20 :])
                scores = {"active": data.score(scorer, data.at(rest)), "random": data.score(by_chance, data.at(rest))}
                results[count].append({name: roc_auc_score(data.labels[rest], found) for name, found in scores.items()})
    for count, draws in results.items():
        report(f"{count} labels", draws)


def shipped(data: Data, _: range) -> None:
    priorities = data.priorities(RiskScorer.load(data.models), data.examples)
    scores = np.array([priority.score for priority in priorities])
    high = [priority for priority in priorities if priority.score >= HIGH_SCORE]
    print(f"{len(scores)} ads, {data.labels.sum()} labelled 1, {len(set(scores))} different scores")
    print(f"{len(high)} score {HIGH_SCORE} or more, {sum(not reasons for _, reasons in high)} of them with no reason")
    if data.labels.any():
        print(f"AUC {roc_auc_score(data.labels, scores):.3f}, Brier score {brier_score_loss(data.labels, scores):.3f}")
        language, kind, trap = (
            np.array([ad.get(field) or "" for ad in data.records]) for field in ("lang", "kind", "trap")
        )
        parts = {f"in {code}": language == code for code in sorted(set(language) - {""})}
        others = {"agencies": trap == "agency", "independents": kind == "independent", "classifieds": kind == "seller"}
        parts |= {f"against {name}": among | (data.labels == 1) for name, among in others.items()}
        for name, part in parts.items():
            if len(set(data.labels[part])) == 2:
                print(f"{name}: AUC {roc_auc_score(data.labels[part], scores[part]):.3f}, {part.sum()} ads")
    for low, top in pairwise((0, 0.1, 0.2, 0.4, 0.7, 0.9, 1.01)):
        if (within := (scores >= low) & (scores < top)).any():
            mean, share = scores[within].mean(), data.labels[within].mean()
            print(f"from {low}: {within.sum()} ads, mean priority {mean:.3f}, share labelled 1 {share:.3f}")


def origins(data: Data, _: range) -> None:
    """Through masking and the name tagger. The last statement puts the origin right before an advertised name."""
    scorer = RiskScorer.load(data.models)
    for statement, listed in [*STATEMENTS.items(), ("before a name", STATEMENTS["{} {text}"])]:
        variants = []
        for origin in listed.split("|"):
            stated = [record | {"text": _stating(statement, origin, record)} for record in data.records]
            variants.append(data.priorities(scorer, list(map(data.mask, stated))))
        moved = np.ptp([[score for score, _ in variant] for variant in variants], axis=0)
        reworded = sum(len({tuple(reasons) for _, reasons in ad}) > 1 for ad in zip(*variants, strict=True))
        print(
            f"{statement!r}, {len(variants)} origins: {(moved > 0).sum()} of {len(moved)} scores move, at most"
            f" {moved.max():.3f}, and {reworded} ads' reasons"
        )


def _stating(statement: str, origin: str, record: dict) -> str:
    if "{}" in statement:
        return statement.format(origin, text=record["text"])
    at = next((found["start"] for found in record.get("mentions", ()) if found["field"] == "text"), 0)
    return f"{record['text'][:at]}{origin} {record['text'][at:]}"


def scale(data: Data, _: range) -> None:
    """Each ad is new: the first half of one given ad's sentences, and the second half of another's."""
    chance = random.Random(0)
    halves = [re.split(r"(?<=[.!?]) ", record["text"]) for record in data.records]
    halves = [(" ".join(parts[: len(parts) // 2]), " ".join(parts[len(parts) // 2 :])) for parts in halves]
    for count in (12_500, 25_000, 50_000, 100_000):
        texts: set[str] = set()
        while len(texts) < count + 200:
            texts.add(f"{chance.choice(halves)[0]} {chance.choice(halves)[1]} {len(texts)}")
        records = [{"text": text} for text in chance.sample(sorted(texts), len(texts))]
        # The labels only have to be learnable.
        records[:200] = [record | {"label": int("kitchen" in record["text"])} for record in records[:200]]
        with tempfile.TemporaryDirectory() as folder:
            cost = run_adwatch("train", "risk", write_records(Path(folder, "ads.jsonl"), records), "--models", folder)
        print(f"{count:,} ads: {cost.cpu_seconds:.1f} CPU-seconds, {cost.megabytes:.0f} MB", flush=True)


def speed(data: Data, _: range) -> None:
    """Words and names are ready, as they are in the pipeline."""
    started = time.process_time()
    scorer = RiskScorer.load(data.models)
    print(f"loading: {(time.process_time() - started) * 1e3:.0f} ms")
    for name in ("first pass", "second pass"):
        spent = 0.0
        for _, batch, words in batches(data.examples):
            names, _ = data.tagger.find(words), (words.folded, words.owners)
            started = time.process_time()
            scorer.score(batch, words, names)
            spent += time.process_time() - started
        print(f"{name}: {spent / len(data.examples) * 1e6:.1f} µs of CPU an ad, {len(data.examples):,} ads")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (split, commands, active, shipped, origins, scale, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0, help="of the first draw")
    parser.add_argument("--models", type=Path, help="measure this model in place of the shipped one")
    arguments = parser.parse_args()
    measures[arguments.measure](
        Data(arguments.files, arguments.models), range(arguments.seed, arguments.seed + arguments.draws)
    )
