"""The wheel's stubs and examples are true."""

import doctest
import importlib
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
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(each.attempted for each in results) and not any(each.failed for each in results)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_of_the_manual_run_in_an_empty_folder(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
