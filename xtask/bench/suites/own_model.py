"""α-loss against log-loss in LightGBM, XGBoost and a small network, on flipped labels."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import lightgbm
import numpy as np
import xgboost

from alphaloss import objectives

from ..data import Array, MissingDataError, flip
from ..session import Session

ALPHA, SEEDS, ROUNDS, EPOCHS = 3, 3, 300, 40
# The rows to train on and to stop by, whose labels are flipped, and the test rows.
Rows = tuple[Array, Array]
Parts = tuple[Rows, Rows, Array]
# The test predictions after the last round, and after the best on the held-out rows.
Learner = Callable[[Parts, bool, int], list[Array]]


def with_lightgbm(parts: Parts, robust: bool, seed: int) -> list[Array]:
    (train, held, test), objective = parts, objectives.lightgbm(ALPHA)
    ours: dict[str, Any] = {"objective": objective, "metric": "None"} if robust else {}
    model = lightgbm.LGBMClassifier(n_estimators=ROUNDS, verbose=-1, random_state=seed, **ours)
    model.fit(
        *train, eval_X=held[0], eval_y=held[1], eval_metric=objective.metric if robust else None
    )
    [costs] = model.evals_result_["valid_0"].values()
    rounds = ROUNDS, int(np.argmin(costs)) + 1
    return [np.greater(model.predict(test, raw_score=True, num_iteration=n), 0) for n in rounds]


def with_xgboost(parts: Parts, robust: bool, seed: int) -> list[Array]:
    (train, held, test), objective = parts, objectives.xgboost(ALPHA)
    ours: dict[str, Any] = {"objective": objective, "eval_metric": objective.metric}
    model = xgboost.XGBClassifier(n_estimators=ROUNDS, learning_rate=0.1, random_state=seed)
    model.set_params(**ours if robust else {}).fit(*train, eval_set=[held], verbose=False)
    *_, costs = model.evals_result()["validation_0"].values()
    rounds = ROUNDS, int(np.argmin(costs)) + 1
    return [model.predict(test, iteration_range=(0, n)) for n in rounds]


def with_network(parts: Parts, robust: bool, seed: int) -> list[Array]:
    if not find_spec("torch"):
        raise MissingDataError("PyTorch is not installed")
    import torch

    from alphaloss.torch import AlphaLoss

    (x, y), (x_held, y_held), [test] = (map(torch.tensor, part) for part in (*parts[:2], parts[2:]))
    torch.manual_seed(seed)
    net = torch.nn.Sequential(torch.nn.Linear(784, 64), torch.nn.ReLU(), torch.nn.Linear(64, 2))
    loss = AlphaLoss(ALPHA) if robust else torch.nn.CrossEntropyLoss()
    optimiser, epochs = torch.optim.Adam(net.parameters(), 2e-3), []
    for _ in range(EPOCHS):
        for batch in torch.split(torch.randperm(len(y)), 128):
            optimiser.zero_grad()
            loss(net(x[batch]), y[batch]).backward()
            optimiser.step()
        with torch.no_grad():
            epochs.append((float(loss(net(x_held), y_held)), net(test).argmax(1).numpy()))
    return [epochs[-1][1], min(epochs, key=lambda epoch: epoch[0])[1]]


def compare(session: Session, learner: Learner, rate: float) -> list[str]:
    accuracies = []
    for seed in range(SEEDS):
        if learner is with_network:
            x, y = session.data.pair("mnist", 1, 7)
            test, truth = session.data.pair("mnist", 1, 7, "test")
            train, held, _ = np.split(np.random.default_rng(seed).permutation(len(y)), [4000, 5000])
        else:
            frame, y = session.data.table("spambase")
            x, order = frame.to_numpy(), np.random.default_rng(seed).permutation(len(y))
            train, held, rest = np.split(order, [2600, 3250])
            test, truth = x[rest], y[rest]
        given = flip(y, rate, seed)
        parts = (x[train], given[train]), (x[held], given[held]), test
        predictions = learner(parts, False, seed) + learner(parts, True, seed)
        accuracies.append([np.mean(predicted == truth) for predicted in predictions])
    return [f"{100 * accuracy:.1f}" for accuracy in np.mean(accuracies, axis=0)]


def run(session: Session) -> None:
    learners = {
        "LightGBM, spambase": with_lightgbm,
        "XGBoost, spambase": with_xgboost,
        "Network, MNIST 1 v 7": with_network,
    }
    rows = session.each(
        {
            f"{name}, {rate:.0%} flipped": partial(compare, session, learner, rate)
            for name, learner in learners.items()
            for rate in (0, 0.25)
        }
    )
    header = ["Model", "Log-loss", "stopped early", f"α = {ALPHA}", "stopped early"]
    peers = ["lightgbm", "xgboost-cpu", *(["torch"] if find_spec("torch") else [])]
    session.table("own-model", header, rows, peers)
