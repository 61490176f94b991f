"""Python and the command have the same defaults and results, and read each other's models."""

import io

import numpy as np
import pandas as pd
import pytest
from conftest import PENGUINS, PLAIN, ROOT, blobs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import alphaloss
from alphaloss import AlphaBoostClassifier, AlphaClassifier, AlphaRanker, AlphaRegressor, RankBoost

METHODS = [
    (AlphaClassifier(), "--model linear"),
    (
        AlphaClassifier(denoise=True, class_weight="balanced", random_state=3),
        "--model linear --denoise --balanced --seed 3",
    ),
    (AlphaClassifier(loss="hinge", C=0.5), "--loss hinge -C 0.5"),
    (AlphaClassifier(l1_ratio=1, scale=False), "--l1-ratio 1 --no-scale"),
    (AlphaBoostClassifier(), "--boost alpha"),
    (AlphaBoostClassifier("logitboost", rounds=9), "--boost logitboost --rounds 9"),
    (AlphaRegressor(), "--regress --model linear"),
    (AlphaRanker(), "--rank --query qid"),
    (RankBoost(), "--rank --query qid --boost rankboost"),
]


def table(text):
    return pd.read_csv(io.StringIO(text))


def outputs(model, x):
    return model.predict_proba(x) if is_classifier(model) else model.predict(x)[:, None]


def predicted(command, *arguments):
    """What `outputs` gives, from the command."""
    frame = table(command("predict", *arguments))
    return (frame.filter(regex="^p_") if frame.shape[1] > 1 else frame).to_numpy()


@pytest.mark.parametrize(("estimator", "flags"), METHODS, ids=[flags for _, flags in METHODS])
def test_both_train_the_same_model_and_read_each_others(estimator, flags, command, tmp_path):
    x, y = blobs(classes=3)
    x = pd.DataFrame(x, columns=list("abcdef")).assign(plan=np.where(x[:, 0] > x[:, 1], "p", "q"))
    extra = {"qid": np.arange(len(y)) * 7 % 23} if "--rank" in flags else {}
    x.assign(**extra, label=y).to_csv(tmp_path / "train.csv", index=False)
    command("train", "train.csv", "-o", "theirs.json", *flags.split())
    estimator.fit(x, y, **extra).save(tmp_path / "ours.json")

    expected = outputs(estimator, x)
    assert_allclose(predicted(command, "theirs.json", "train.csv"), expected, atol=1e-12)
    assert_allclose(predicted(command, "ours.json", "train.csv"), expected, atol=1e-12)
    loaded = alphaloss.load(tmp_path / "theirs.json")
    assert type(loaded) is type(estimator)
    assert_array_equal(outputs(loaded, x), expected)
    assert_array_equal(loaded.predict(x), estimator.predict(x))
    # Its parameters are a recipe that fits again.
    assert outputs(loaded.fit(x, y, **extra), x).shape == expected.shape


@pytest.mark.parametrize(
    ("names", "flags"), [(["no", "yes"], ["--positive", "no"]), (["10.5", "9.5", "2"], [])]
)
def test_loaded_classes_are_sorted_whatever_the_files_order(names, flags, command, tmp_path):
    x, y = blobs(classes=len(names))
    x, y = pd.DataFrame(x).add_prefix("x"), np.array(names)[y]
    x.assign(label=y).to_csv(tmp_path / "train.csv", index=False)
    plain = ["--alpha", 1, "-C", 1, "--no-scale", "--tol", 1e-14]
    command("train", "train.csv", "-o", "model.json", *plain, *flags)
    loaded, fitted = alphaloss.load(tmp_path / "model.json"), AlphaClassifier(**PLAIN).fit(x, y)
    assert_array_equal(loaded.classes_, sorted(names))
    assert_array_equal(loaded.predict(x), fitted.predict(x))
    assert loaded.score(x, y) == fitted.score(x, y)
    assert_allclose(loaded.coef_, fitted.coef_, atol=1e-6)
    assert_allclose(loaded.intercept_, fitted.intercept_, atol=1e-6)
    for method in "predict_proba", "predict_log_proba", "decision_function":
        assert_allclose(getattr(loaded, method)(x), getattr(fitted, method)(x), atol=1e-5)


def test_both_audit_alike(penguins, command):
    found = alphaloss.audit(*penguins)
    theirs = table(command("audit", PENGUINS, "--label", "species")).sort_values("row")
    assert_allclose(found.p_wrong, theirs["p_wrong"], atol=1e-12)
    assert_array_equal(found.suggested, theirs["suggested"])
    assert_array_equal(found.flagged, theirs["flagged"])


def test_a_model_of_an_array_scores_files(command, tmp_path):
    x, y = blobs()
    model = AlphaClassifier().fit(x, y)
    model.save(tmp_path / "model.json")
    np.save(tmp_path / "x.npy", x)
    np.savetxt(tmp_path / "x.csv", x, delimiter=",")
    dump_svmlight_file(x, y, str(tmp_path / "x.svm"))
    for file in ("x.npy", "x.csv", "x.svm"):
        assert_allclose(predicted(command, "model.json", file), model.predict_proba(x), atol=1e-12)


def test_a_model_of_a_file_scores_arrays(command, tmp_path):
    x, y = load_svmlight_file(ROOT / "datasets/heart_scale")
    padded = np.column_stack([np.ones(len(y)), x.toarray()])
    np.savetxt(tmp_path / "heart.csv", np.column_stack([padded, y]), delimiter=",")
    np.save(tmp_path / "heart.npy", padded)
    np.save(tmp_path / "labels.npy", y)
    for data, file, flags in [
        (x, ROOT / "datasets/heart_scale", []),
        (padded, "heart.csv", []),
        (padded, "heart.npy", ["--labels", "labels.npy"]),
    ]:
        command("train", file, "-o", "model.json", *flags)
        loaded = alphaloss.load(tmp_path / "model.json")
        assert_allclose(outputs(loaded, data), predicted(command, "model.json", file), atol=1e-12)
        assert loaded.score(data, y) > 0.8
