"""From a pile of papers to a literature review. Heavy libraries load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from litreview.schema import InputError, InputWarning

if TYPE_CHECKING:
    from litreview.analysis.areas import assign_areas
    from litreview.analysis.duplicates import mark_duplicates
    from litreview.analysis.facts.table import extract_facts
    from litreview.analysis.roles import sentence_roles
    from litreview.analysis.screening import Screener
    from litreview.analysis.search import search
    from litreview.analysis.topics import find_topics
    from litreview.workspace.desk import Desk
    from litreview.workspace.folders import load
    from litreview.workspace.opening import open_review

__version__ = "0.1.0"
__all__ = [
    "Desk",
    "InputError",
    "InputWarning",
    "Screener",
    "assign_areas",
    "extract_facts",
    "find_topics",
    "load",
    "mark_duplicates",
    "open_review",
    "search",
    "sentence_roles",
]

_HOMES = {
    "Desk": "workspace.desk",
    "Screener": "analysis.screening",
    "assign_areas": "analysis.areas",
    "extract_facts": "analysis.facts.table",
    "find_topics": "analysis.topics",
    "load": "workspace.folders",
    "mark_duplicates": "analysis.duplicates",
    "open_review": "workspace.opening",
    "search": "analysis.search",
    "sentence_roles": "analysis.roles",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'litreview' has no attribute {name!r}")
    return getattr(import_module(f"litreview.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
