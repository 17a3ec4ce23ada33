import pytest

from adwatch.models.folders import SHIPPED, model_folder
from adwatch.schemas.errors import AdwatchError


def test_a_models_own_folder_is_refused_and_not_passed_over_for_the_shipped_one(tmp_path):
    (tmp_path / "risk").mkdir()
    (tmp_path / "risk" / "model.json").touch()
    assert model_folder("risk", tmp_path) == tmp_path / "risk"
    assert model_folder("names", tmp_path) == SHIPPED / "names"
    with pytest.raises(AdwatchError, match="Give the folder that holds it"):
        model_folder("risk", tmp_path / "risk")
