"""onnxruntime gives what `alphaloss predict` gives."""

import io

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from conftest import PENGUINS, ROOT, blobs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_svmlight_file

from alphaloss import AlphaClassifier


def run(model, data):
    """Every output by name. A frame feeds an input for each column, and an array feeds one."""
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])

    def value(wanted):
        if not isinstance(data, pd.DataFrame):
            return data
        column = data[[wanted.name]]
        is_text = wanted.type == "tensor(string)"
        return column.fillna("").astype(str).to_numpy() if is_text else column.to_numpy(float)

    found = session.run(None, {wanted.name: value(wanted) for wanted in session.get_inputs()})
    return dict(zip([output.name for output in session.get_outputs()], found, strict=True))


def check_export(command, folder, file, data):
    command("export", "model.json", "--onnx", "model.onnx")
    found = run(str(folder / "model.onnx"), data)
    written = io.StringIO(command("predict", "model.json", file))
    expected = pd.read_csv(written, dtype={"prediction": str})
    if "probabilities" in found:
        assert_allclose(found["probabilities"], expected.filter(regex="^p_"), rtol=0, atol=1e-5)
        assert_array_equal(found["prediction"].ravel(), expected["prediction"])
    else:
        [(name, values)] = found.items()
        assert_allclose(values.ravel(), expected[name].astype(float), rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize(
    "flags",
    [
        "--label species --model linear",
        "--label species --model trees",
        "--label sex --model trees --denoise",
        "--label bill_depth_mm --regress --model trees",
        "--label species --boost alpha",
        "--label species --loss hinge",
        "--label sex",
        "--label sex --denoise --balanced",
        "--label sex --alpha 2 -C 1",
        "--label sex --loss squared -C 1",
        "--label sex --boost logitboost",
        "--label body_mass_g --regress --model linear",
        "--label year --rank",
        "--label year --rank --boost rankboost",
    ],
)
def test_a_table_with_gaps_and_categories(flags, command, tmp_path):
    command("train", PENGUINS, "-o", "model.json", *flags.split())
    later = pd.read_csv(PENGUINS)
    later.loc[::7, "island"] = "Anvers"
    later.loc[::11, "island"] = None
    later.loc[::5, "bill_depth_mm"] = np.nan
    later.to_csv(tmp_path / "later.csv", index=False)
    check_export(command, tmp_path, "later.csv", later)


def test_svmlight(command, tmp_path):
    file = ROOT / "datasets/heart_scale"
    command("train", file, "-o", "model.json")
    check_export(command, tmp_path, file, load_svmlight_file(file)[0].toarray())


@pytest.mark.parametrize("classes", [2, 3])
def test_a_link_with_flips_on_columns_with_a_large_offset(classes):
    _, truth = blobs(3000, classes=classes)
    random = np.random.default_rng(1)
    x = random.standard_normal((3000, classes)) + 5 * np.eye(classes)[truth] + 1.7e9
    y = np.where(random.random(3000) < 0.3, random.integers(classes, size=3000), truth)
    model = AlphaClassifier().fit(x, y)
    assert model.predict_proba(x).max() < 0.95
    assert_allclose(run(model.to_onnx(), x)["probabilities"], model.predict_proba(x), atol=1e-5)


@pytest.mark.parametrize(
    "values",
    [
        ["a good and moving film", "a bad and dull film"] * 20,
        pd.date_range("2024", periods=40)[::-1],
    ],
)
def test_words_and_dates_are_refused_by_name(values):
    role = "text" if isinstance(values, list) else "use"
    model = AlphaClassifier(columns={"extra": role}).fit(
        pd.DataFrame({"extra": values}), [0, 1] * 20
    )
    with pytest.raises(ValueError, match='ONNX cannot express .*"extra"'):
        model.to_onnx()
