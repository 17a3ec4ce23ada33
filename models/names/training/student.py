"""The served tagger as a torch model: word tables, the gate, and the network that judges the gate's candidates."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from adwatch.models.names.gate import CASES, CUE_UNIT, MEANS, REACHES, TOPIC, TOPIC_DAMPING, TOPIC_GAIN
from adwatch.models.names.training.knowledge import LISTED_COLUMNS
from adwatch.models.names.units import AFFIX_ROWS, RADIUS, SHAPES

VECTOR_WIDTH = 56
# Vectors are stored as whole numbers of this unit.
VECTOR_UNIT = 1 / 40
# Half of the peaks speak for an ad that offers people, and half against.
PEAKS = 8
TOPIC_COLUMNS = MEANS + PEAKS
CUE_COLUMNS = TOPIC + TOPIC_COLUMNS
# Units on each side whose exact place the network sees. It also reads each side as a sequence, toward the middle.
NEAR = 2
FAR_WIDTH = 64
AFFIX_WIDTH = 16
HIDDEN_WIDTH = 192
DIGEST_WIDTH = 256
DROPOUT = 0.2
# Swapped-in names all come from the gazetteer, and many real ones don't. So this share of words hides its listing.
UNLISTED = 0.4


class _Dropout(nn.Module):
    """Dropout whose rows share a few masks. On a CPU, a mask for each row takes longer than the layers do."""

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        masks = (torch.rand(24, *values.shape[1:], device=values.device) > DROPOUT) / (1 - DROPOUT)
        return values * masks.to(values.dtype).index_select(0, torch.randint(24, (len(values),), device=values.device))


def _small_embedding(rows: int, width: int) -> nn.Embedding:
    embedding = nn.Embedding(rows, width)
    nn.init.normal_(embedding.weight, std=0.02)
    return embedding


class WordTables(nn.Module):
    """Makes a row's vector and cues from what is known of its word. Frequent words also learn a part of their own.

    The mapping is learnt on the words of the training texts, and at export it is applied to the whole vocabulary.
    """

    knowledge: Tensor
    own_rows: Tensor

    def __init__(self, knowledge: Tensor, own_rows: Tensor, learnt: bool) -> None:
        """`own_rows` gives each row its place among the parts of their own, or 0.

        `learnt` knowledge is an earlier student's vectors and cues, which need no mapping.
        """
        super().__init__()
        self.register_buffer("knowledge", knowledge, persistent=False)
        self.register_buffer("own_rows", own_rows, persistent=False)
        self.digest = nn.Sequential()
        if not learnt:
            self.digest.extend([_Dropout(), nn.Linear(knowledge.shape[1], DIGEST_WIDTH), nn.GELU()])
            self.digest.append(nn.Linear(DIGEST_WIDTH, VECTOR_WIDTH + CUE_COLUMNS))
        self.own = _small_embedding(int(own_rows.max()) + 1, VECTOR_WIDTH + CUE_COLUMNS)
        nn.init.zeros_(self.own.weight)

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        known = self.knowledge.index_select(0, rows).float()
        if self.training and len(self.digest):
            known[:, :LISTED_COLUMNS] *= torch.rand(len(rows), 1, device=rows.device) > UNLISTED
        both = self.digest(known).float() + self.own(self.own_rows[rows])
        vectors, cues = both.split([VECTOR_WIDTH, CUE_COLUMNS], dim=1)
        return vectors.clamp(-127 * VECTOR_UNIT, 127 * VECTOR_UNIT), cues.clamp(-127 * CUE_UNIT, 127 * CUE_UNIT)


def offering_odds(topics: Tensor) -> Tensor:
    """The log-odds that a text is of the kind that offers people."""
    return topics[:, 1] + topics[:, MEANS : -PEAKS // 2].sum(1) - topics[:, -PEAKS // 2 :].sum(1)


class Network(nn.Module):
    """From the window around a candidate to three log-odds: part of a name, begins a name, advertised."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = _small_embedding(SHAPES + 1, VECTOR_WIDTH)
        self.affixes = _small_embedding(AFFIX_ROWS, AFFIX_WIDTH)
        self.before = nn.LSTM(VECTOR_WIDTH, FAR_WIDTH)
        self.after = nn.LSTM(VECTOR_WIDTH, FAR_WIDTH)
        self.own = nn.Linear(VECTOR_WIDTH + AFFIX_WIDTH, VECTOR_WIDTH)
        seen = (2 * NEAR + 2) * VECTOR_WIDTH + 2 * FAR_WIDTH + TOPIC_COLUMNS
        self.dropout = _Dropout()
        self.judge = nn.Sequential(
            nn.Linear(seen, HIDDEN_WIDTH),
            nn.ReLU(),
            _Dropout(),
            nn.Linear(HIDDEN_WIDTH, HIDDEN_WIDTH // 2),
            nn.ReLU(),
            nn.Linear(HIDDEN_WIDTH // 2, 3),
        )

    def forward(self, vectors: Tensor, shapes: Tensor, affixes: Tensor, topics: Tensor) -> Tensor:
        window = vectors + self.shapes(shapes)
        steps = window.transpose(0, 1)
        before, after = self.before(steps[: RADIUS + 1])[0][-1], self.after(steps[RADIUS:].flip(0))[0][-1]
        own = self.own(torch.cat([window[:, RADIUS], self.dropout(self.affixes(affixes)).sum(1)], dim=1)).relu()
        near = window[:, RADIUS - NEAR : RADIUS + NEAR + 1].flatten(1)
        odds = self.judge(
            torch.cat([self.dropout(torch.cat([near, own, before, after], dim=1)), topics], dim=1)
        ).float()
        # Advertised is the lesser of two: that the text offers people, and that this name is one of them.
        offering = offering_odds(topics)[:, None]
        return torch.cat([odds[:, :2], offering - functional.softplus(offering - odds[:, 2:])], dim=1)


class Student(nn.Module):
    def __init__(self, tables: WordTables) -> None:
        super().__init__()
        self.tables = tables
        self.shape_cues = _small_embedding(SHAPES, CUE_COLUMNS)
        self.network = Network()

    def gate(self, cues: Tensor, shapes: Tensor, cases: Tensor, owners: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """`adwatch.models.names.gate.Gate.scores`, with gradients."""
        cues = cues + self.shape_cues(shapes)
        sums = cues.new_zeros(len(sizes), MEANS).index_add(0, owners, cues[:, TOPIC:-PEAKS])
        spread = owners[:, None].expand(-1, PEAKS)
        peaks = cues.new_zeros(len(sizes), PEAKS).scatter_reduce(0, spread, cues[:, -PEAKS:], "amax")
        topics = torch.cat([sums * TOPIC_GAIN / (sizes[:, None] + TOPIC_DAMPING), peaks], dim=1)
        scores = cues.gather(1, cases[:, None])[:, 0] + topics[owners, 0]
        for column, reach in enumerate(REACHES, CASES):
            in_text = functional.pad(owners, (reach, -reach), value=-1) == owners
            scores = scores + cues[:, column].roll(reach) * in_text
        return scores, topics
