"""Boosted trees, and the automatic choice between them and a linear model."""

from typing import Any

from ._base import Boosted, Choice, Roles, Seed
from ._classifiers import Classifier, ClassWeight, Goal
from ._inputs import Floats
from ._regressor import Regressor


class Trees(Boosted):
    """An estimator that adds up trees."""

    _takes_nan = True

    rounds: int | None
    leaves: int
    learning_rate: float | None
    column_share: float | None
    leaf_penalty: float | None

    def _options(self) -> dict[str, Any]:
        names = ("rounds", "leaves", "learning_rate", "column_share", "leaf_penalty")
        return {"model": "trees"} | {name: getattr(self, name) for name in names}

    @property
    def feature_importances_(self) -> Floats:
        """For each column of X, its share of the loss that the splits saved."""
        return self._fitted.importances()


class AlphaTreeClassifier(Classifier, Trees):
    """Gradient-boosted trees that stay accurate when some labels are wrong.

    Parameters
    ----------
    alpha : "auto", or a number above 0 (infinity included)
    rounds : the trees for each class, or None to choose them on held-out rows
    leaves : the most leaves of a tree, from 2 to 256
    learning_rate : the share of each step that is taken
        None grows with the rows, from 0.1 to 0.4.
    column_share : the share of the columns that each tree may use
        None is 0.8, and 0.35 above α = 1.
    leaf_penalty : shrinks a leaf as if it had this many more rows that need no step
        None is 20, and 100 above α = 1.

    The other parameters are those of `AlphaClassifier`. NaN in X is a missing value.

    Examples
    --------
    >>> x = [[value] for value in range(300)]
    >>> y = ["mid" if 100 <= value < 200 else "end" for [value] in x]
    >>> AlphaTreeClassifier().fit(x, y).predict([[20], [150], [280]]).tolist()
    ['end', 'mid', 'end']
    """

    def __init__(
        self,
        alpha: Choice = "auto",
        rounds: int | None = None,
        leaves: int = 31,
        learning_rate: float | None = None,
        column_share: float | None = None,
        leaf_penalty: float | None = None,
        denoise: bool = False,
        class_weight: ClassWeight = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        cv: Any = None,
        columns: Roles = None,
        goal: Goal = None,
    ) -> None:
        self.alpha, self.denoise, self.class_weight, self.goal = alpha, denoise, class_weight, goal
        self.rounds, self.leaves, self.leaf_penalty = rounds, leaves, leaf_penalty
        self.learning_rate, self.column_share = learning_rate, column_share
        self.random_state, self.n_jobs, self.cv, self.columns = random_state, n_jobs, cv, columns

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"alpha": self.alpha}


class AlphaTreeRegressor(Regressor, Trees):
    """Gradient-boosted trees on squared error, with the parameters of `AlphaTreeClassifier`."""

    def __init__(
        self,
        rounds: int | None = None,
        leaves: int = 31,
        learning_rate: float | None = None,
        column_share: float | None = None,
        leaf_penalty: float | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        cv: Any = None,
        columns: Roles = None,
    ) -> None:
        self.rounds, self.leaves, self.leaf_penalty = rounds, leaves, leaf_penalty
        self.learning_rate, self.column_share = learning_rate, column_share
        self.random_state, self.n_jobs, self.cv, self.columns = random_state, n_jobs, cv, columns


class AutoClassifier(Classifier):
    """A linear model or boosted trees, whichever is better on held-out rows, as the command does.

    Parameters
    ----------
    model : "auto", "linear" or "trees"
        Trees must be clearly better to be chosen. On Dask, "auto" means "linear".

    The other parameters are those of `AlphaClassifier`. NaN in X is a missing value.
    """

    _takes_nan = True

    def __init__(
        self,
        model: str = "auto",
        denoise: bool = False,
        class_weight: ClassWeight = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        cv: Any = None,
        columns: Roles = None,
        goal: Goal = None,
    ) -> None:
        self.model, self.denoise, self.class_weight, self.goal = model, denoise, class_weight, goal
        self.random_state, self.n_jobs, self.cv, self.columns = random_state, n_jobs, cv, columns

    def _options(self) -> dict[str, Any]:
        return {"model": self.model}

    @property
    def model_(self) -> str:
        """The kind that was fitted: "linear" or "trees". `summary_["choice"]` has the margin."""
        return "linear" if self._fitted.training("rounds") is None else "trees"

    @property
    def feature_importances_(self) -> Floats:
        """As those of `AlphaClassifier` or `AlphaTreeClassifier`."""
        return self._fitted.importances()
