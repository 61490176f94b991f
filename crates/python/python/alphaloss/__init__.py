"""Fast linear classifiers and rankers that stay accurate when labels are wrong."""

import importlib
from types import ModuleType

from . import losses, objectives
from ._audit import audit
from ._classifiers import AlphaBoostClassifier, AlphaClassifier
from ._consensus import Consensus, consensus
from ._core import VERSION as __version__
from ._insight import Encoded, Explanation
from ._issues import Audit
from ._loading import load
from ._rankers import AlphaRanker, RankBoost
from ._regressor import AlphaRegressor
from ._trees import AlphaTreeClassifier, AlphaTreeRegressor, AutoClassifier
from ._value_audit import ValueAudit, audit_values

__all__ = [
    "AlphaBoostClassifier",
    "AlphaClassifier",
    "AlphaRanker",
    "AlphaRegressor",
    "AlphaTreeClassifier",
    "AlphaTreeRegressor",
    "Audit",
    "AutoClassifier",
    "Consensus",
    "Encoded",
    "Explanation",
    "RankBoost",
    "ValueAudit",
    "__version__",
    "audit",
    "audit_values",
    "consensus",
    "load",
    "losses",
    "objectives",
]


def __getattr__(name: str) -> ModuleType:
    """PyTorch is optional and slow to load, so `alphaloss.torch` is imported on first use."""
    if name != "torch":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(".torch", __name__)
