"""The checkout's `.venv` is made from whatever state it was left in."""

import ast
import os
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks and a C locale")

# Leaves what an editable install does, and so needs no package index.
PIP = """
import pathlib, sys, sysconfig
if "--editable" in sys.argv:
    pointer = pathlib.Path(sysconfig.get_path("purelib"), "_editable_impl_searchrelay.pth")
    pointer.write_bytes(f"{sys.argv[-1]}/src".encode())
elif "install" in sys.argv:
    sys.exit(1)
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    root = tmp_path / "my 克隆"
    for directory in ("scripts", "src", "tools"):
        (root / directory).mkdir(parents=True)
    shutil.copy(Path(__file__).parents[2] / "scripts/environment.py", root / "scripts")
    for name in ("requirements.lock", "pyproject.toml", "src/installed.py"):
        (root / name).touch()
    (root / "tools/pip.py").write_text(PIP)
    monkeypatch.setenv("PYTHONPATH", str(root / "tools"), prepend=os.pathsep)
    return root


def prepare_environment(root):
    runpy.run_path(str(root / "scripts/environment.py"))["prepare"](dev=False)


def assert_usable(root, **variables):
    command = [root / ".venv/bin/python", "-c", "import installed"]
    subprocess.run(command, env=os.environ | variables, check=True)


def test_chinese_path_works_in_locale_that_is_not_utf8(checkout):
    prepare_environment(checkout)
    assert_usable(checkout, LC_ALL="C")


def test_environment_with_missing_interpreter_is_recreated(checkout):
    prepare_environment(checkout)
    python = checkout / ".venv/bin/python"
    python.unlink()
    python.symlink_to(checkout / "gone")
    prepare_environment(checkout)
    assert_usable(checkout)


def test_environment_without_pip_is_repaired(checkout):
    venv.create(checkout / ".venv", symlinks=True)
    (checkout / "tools/pip.py").rename(checkout / "tools/later")
    move = "import os; os.chdir(os.path.dirname(__file__)); os.rename('later', 'pip.py')"
    (checkout / "tools/ensurepip.py").write_text(move)
    prepare_environment(checkout)
    assert_usable(checkout)


def test_missing_ensurepip_is_explained(checkout):
    for name in ("pip", "ensurepip"):
        (checkout / f"tools/{name}.py").write_text("raise SystemExit(1)")
    with pytest.raises(SystemExit, match="apt install python3-venv"):
        prepare_environment(checkout)


@pytest.mark.parametrize("script", ["run.py", "check.py"])
def test_older_python_gets_installation_hint(script):
    scripts = Path(__file__).parents[2] / "scripts"
    for name in (script, "environment.py"):
        ast.parse((scripts / name).read_text(), feature_version=(3, 7))
    code = "import runpy, sys; sys.version_info = (3, 14); "
    code += f"runpy.run_path({script!r}, run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", code], cwd=scripts, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("searchrelay requires Python 3.15 or newer")
