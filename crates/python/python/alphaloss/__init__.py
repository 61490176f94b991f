"""Fast linear classifiers and rankers that stay accurate when labels are wrong."""

from . import losses
from ._classifiers import AlphaBoostClassifier, AlphaClassifier, Audit, audit
from ._core import VERSION as __version__
from ._loading import load
from ._rankers import AlphaRanker, RankBoost
from ._regressor import AlphaRegressor

__all__ = [
    "AlphaBoostClassifier",
    "AlphaClassifier",
    "AlphaRanker",
    "AlphaRegressor",
    "Audit",
    "RankBoost",
    "__version__",
    "audit",
    "load",
    "losses",
]
