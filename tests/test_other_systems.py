"""Other installers and operating systems, by stand-ins."""

import sys

import pytest

from reportgen import build, system


@pytest.mark.parametrize(
    ("platform", "python", "installer", "command"),
    [
        ("linux", "/env/bin/python", "pip", "/env/bin/python -m pip install seaborn"),
        ("darwin", "/My Env/python", "pip", "'/My Env/python' -m pip install seaborn"),
        ("linux", "/env/bin/python", "uv", "uv pip install --python /env/bin/python seaborn"),
        ("linux", "/env/bin/python", "pipx", "pipx inject reportgen-stats seaborn"),
        ("win32", r"C:\env\python.exe", "pip", r"C:\env\python.exe -m pip install seaborn"),
        ("win32", r"C:\Al O'Dea\python.exe", "pip", r"& 'C:\Al O''Dea\python.exe' -m pip install seaborn"),
    ],
)
def test_the_advice_installs_into_this_python(tmp_path, monkeypatch, platform, python, installer, command):
    home = tmp_path / "reportgen-stats"
    home.mkdir()
    if installer == "pipx":
        (home / "pipx_metadata.json").write_text("{}")
    with monkeypatch.context() as patch:
        patch.setattr(system, "find_spec", lambda name: None if installer == "uv" else name)
        for name, value in {"platform": platform, "executable": python, "prefix": str(home)}.items():
            patch.setattr(sys, name, value)
        first, second = system.how_to_install("seaborn").splitlines()
    assert python in first
    assert second == command


def test_a_chunk_and_its_programs_use_utf_8_and_not_the_locale(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUTF8", raising=False)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")  # in plain C, Python would turn its UTF-8 mode on by itself
    code = """import subprocess, sys
child = [sys.executable, "-c", "import sys; print(chr(233), chr(946), sys.flags.utf8_mode)"]
subprocess.run(child);
print(subprocess.check_output(child, text=True))"""
    (tmp_path / "a.md").write_text(f"```{{python}}\n{code}\n```")
    (page,) = build(tmp_path / "a.md", to=["md"], output=tmp_path / "out")
    assert page.read_text(encoding="utf-8").count("é β 1") == 2
