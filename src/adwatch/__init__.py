"""A streaming monitor that turns classified ads into explained leads for human review.

with adwatch.Monitor("state") as monitor:
    alerts = monitor.process(adwatch.read("ads.csv"))
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from adwatch.schemas.ad import Ad
    from adwatch.schemas.alert import Alert
    from adwatch.schemas.enriched import EnrichedAd
    from adwatch.schemas.errors import AdwatchError
    from adwatch.stream.enrich import enrich
    from adwatch.stream.files import read
    from adwatch.stream.monitor import Monitor

__all__ = ["Ad", "AdwatchError", "Alert", "EnrichedAd", "Monitor", "enrich", "read"]

# Each is imported at its first use, so that `adwatch --help` loads no model.
_MODULES = {
    "Ad": "schemas.ad",
    "AdwatchError": "schemas.errors",
    "Alert": "schemas.alert",
    "EnrichedAd": "schemas.enriched",
    "Monitor": "stream.monitor",
    "enrich": "stream.enrich",
    "read": "stream.files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'adwatch' has no attribute {name!r}")
    return getattr(import_module(f"adwatch.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
