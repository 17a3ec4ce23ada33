"""What training any transformer needs: a device, batches by length, progress, and checkpoints to resume from."""

import hashlib
import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import torch
from rich.console import Console
from rich.progress import track

from adwatch.schemas.errors import AdwatchError

Item = TypeVar("Item")

# An interruption loses at most this much work.
CHECKPOINT_SECONDS = 60
WARM_UP_SHARE = 0.06


@cache
def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def autocast() -> torch.autocast:
    """Computes in bfloat16 where the hardware has it. Emulated, it would be slower than float32."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device().type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device().type, torch.bfloat16, enabled=native)


def load_pretrained(auto_class: Any, name: str, **options: Any) -> tuple[Any, Any]:
    """The tokeniser and the model of a Hugging Face name or a folder, with the model on the device."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        return tokenizer, auto_class.from_pretrained(name, **options).to(device())
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise AdwatchError(f"can't load {name}: {cause} Give a Hugging Face name or a model's folder.") from None


def length_batches(lengths: Sequence[int], tokens: int, shuffle: random.Random | None = None) -> list[list[int]]:
    """Positions in batches of like length. With its padding, a batch of several has at most `tokens` tokens."""
    order = list(range(len(lengths)))
    if shuffle:
        shuffle.shuffle(order)
    batches: list[list[int]] = []
    for position in sorted(order, key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[position] > tokens:
            batches.append([])
        batches[-1].append(position)
    if shuffle:
        shuffle.shuffle(batches)
    return batches


def padded(rows: Sequence[Sequence[int]], filler: int) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows], device=device())


def model_inputs(pieces: Sequence[Sequence[int]], tokenizer: Any) -> dict[str, torch.Tensor]:
    return {
        "input_ids": padded(pieces, tokenizer.pad_token_id),
        "attention_mask": padded([[1] * len(row) for row in pieces], 0),
    }


def progress(items: Sequence[Item], description: str) -> Iterator[Item]:
    """Shows a bar on a terminal, and one line in a log."""
    if sys.stderr.isatty():
        yield from track(items, description, console=Console(stderr=True, markup=False))
    else:
        print(description, file=sys.stderr, flush=True)
        yield from items


class Checkpoints:
    """Results on disk. Each is named by all that it was made from, so a changed input never meets a stale one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def path(self, stage: str, *inputs: object) -> Path:
        """The file of a stage. Each input's `repr` must show its whole content."""
        return self.folder / f"{stage}-{hashlib.sha256(ascii(inputs).encode()).hexdigest()[:16]}.pt"

    def remember(self, stage: str, inputs: Iterable[object], make: Callable[[], Item]) -> Item:
        """What `make` returns, made only once. It may hold tensors and Python's plain types."""
        path = self.path(stage, *inputs)
        if not path.exists():
            save(make(), path)
        return load(path)


def save(state: object, path: Path) -> None:
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


def load(path: Path) -> Any:
    return torch.load(path, map_location="cpu", weights_only=True)


def fit(
    model: torch.nn.Module,
    batches: Sequence[Item],
    loss_of: Callable[[Item], torch.Tensor],
    *,
    learning_rate: float,
    checkpoint: Path,
    description: str,
    weight_decay: float = 0.01,
) -> None:
    """Trains with AdamW, one step a batch, from where `checkpoint` left off. It leaves the model in eval mode."""
    trained = {name: weights for name, weights in model.named_parameters() if weights.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), learning_rate, weight_decay=weight_decay, fused=True)
    done = 0
    if checkpoint.exists():
        state = load(checkpoint)
        # A finished run keeps no moments, and stays finished even if an upgrade has changed how batches are cut.
        done = state["done"] if state["optimizer"] else len(batches)
        model.load_state_dict(state["weights"], strict=False)
        if done < len(batches):
            optimizer.load_state_dict(state["optimizer"])
    model.train()
    saved_at = time.monotonic()
    for step in progress(range(done, len(batches)), description) if done < len(batches) else ():
        # Seeding each step makes a resumed run end where an unbroken one does.
        torch.manual_seed(step)
        warmth = (step + 1) / (WARM_UP_SHARE * len(batches))
        optimizer.param_groups[0]["lr"] = learning_rate * min(warmth, 1 - step / len(batches))
        loss_of(batches[step]).backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        finished = step + 1 == len(batches)
        if finished or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            moments = None if finished else optimizer.state_dict()
            save({"done": step + 1, "weights": trained, "optimizer": moments}, checkpoint)
            saved_at = time.monotonic()
    model.eval()
