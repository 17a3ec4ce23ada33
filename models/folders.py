"""Where each model's files are."""

from pathlib import Path

from adwatch.schemas.errors import AdwatchError

SHIPPED = Path(__file__).parent / "weights"


def model_folder(name: str, models: Path | None) -> Path:
    """The user's own model of that name if `models` holds one, or else the shipped one."""
    if models is None:
        return SHIPPED / name
    if not models.is_dir():
        raise AdwatchError(f"--models: {models} is not a folder")
    if (models / "model.json").is_file():
        raise AdwatchError(f"--models: {models} is one model's own folder. Give the folder that holds it")
    return models / name if (models / name / "model.json").is_file() else SHIPPED / name
