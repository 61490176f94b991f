"""The wheel's stubs and examples are true."""

import doctest
import importlib.util
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

import alphaloss


def test_the_stubs_match_the_compiled_module(tmp_path):
    assert (Path(alphaloss.__file__).parent / "py.typed").exists()
    (tmp_path / "mypy.ini").write_text("[mypy]\nignore_missing_imports = true\n")
    (tmp_path / "allowed").write_text("alphaloss._core.__all__\n")
    check = "-m mypy.stubtest alphaloss._core --mypy-config-file mypy.ini --allowlist allowed"
    subprocess.run([sys.executable, *check.split()], cwd=tmp_path, check=True)


def test_the_docstring_examples():
    names = [f"alphaloss.{found.name}" for found in pkgutil.iter_modules(alphaloss.__path__)]
    if not importlib.util.find_spec("torch"):
        names.remove("alphaloss.torch")
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(each.attempted for each in results) and not any(each.failed for each in results)


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page",
    list(filter(examples, [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))])),
    ids=lambda page: page.name,
)
def test_the_examples_of_the_manual_run_in_an_empty_folder(page, tmp_path):
    code = "\n".join(examples(page))
    if "import torch" in code:
        pytest.importorskip("torch")
    (tmp_path / "example.py").write_text(code, "utf-8")
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True)
