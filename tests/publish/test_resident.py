"""The process that `build` leaves behind."""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from reportgen.cli import handover

# A chunk runs in a fork of a worker, whose parent is the process that builds.
WHO = """\
```{python}
import os, psutil
open("builder", "w").write(str(psutil.Process().parent().ppid()))
print("from", os.environ.get("OLDPWD"), os.environ.get("COURSE"))
```
"""
SLOW = WHO + '```{python}\nimport time\nopen("running", "w").write(str(os.getpid()))\ntime.sleep(60)\n```\n'
COMMAND = [sys.executable, "-P", "-m", "reportgen"]


@pytest.fixture(autouse=True)
def wanted(project, monkeypatch):
    monkeypatch.setenv("REPORTGEN_RESIDENT", "1")
    monkeypatch.setenv("PYTHONSAFEPATH", "1")
    project.write("who.qmd", WHO)
    yield
    handover.stop()


def command(*arguments, status=0, folder=None, **variables):
    done = subprocess.run(
        [*COMMAND, *arguments], cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def builder(folder=".", **variables):
    assert command("build", "who.qmd", folder=folder, **variables) == "who.qmd: wrote build/who.html\n"
    return int(Path(folder, "builder").read_text())


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def start_slow(project):
    project.write("slow.qmd", SLOW)
    caller = project.start("build", "slow.qmd")
    running = project.until(lambda: Path("running").exists() and project.read("running"))
    return caller, int(project.read("builder")), int(running)


def test_it_builds_for_each_caller_until_stopped(project):
    first = builder(OLDPWD="/here")
    project.write("other/who.qmd", WHO)
    assert builder("other", OLDPWD="/there") == first
    assert "from /there None" in project.read("other/build/who.html")
    assert "missing.qmd" in command("build", "missing.qmd", status=1)
    assert "Usage" in command("build", status=2)

    resident = psutil.Process(first)
    family = [resident, *resident.children(recursive=True)]
    assert not any(process.net_connections("inet") for process in family)
    assert handover.address().parent.stat().st_mode & 0o777 == 0o700
    assert command("stop") == "Stopped the resident process.\n"
    project.until(lambda: not any(is_alive(process.pid) for process in family))
    assert command("stop") == "No resident process is running.\n"


def test_a_warm_build_gives_the_bytes_of_a_cold_one(project):
    project.write("lab.yaml", project.spec + "  - lesson: scatter\n")
    command("build", "lab.yaml")
    project.edit("cars.csv", "21,6", "29,6")
    assert "model 'line'" in command("build", "lab.yaml")
    command("build", "lab.yaml", "--force", "-o", "cold", REPORTGEN_RESIDENT="0")
    assert project.files() == project.files("cold")


def test_it_is_replaced_when_stale_or_dead(project, monkeypatch):
    project.write("libraries/extra-1.dist-info/METADATA", "")
    paths = [str(project.folder / "libraries"), *filter(None, [os.environ.get("PYTHONPATH")])]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
    seen = [builder()]
    os.rename("libraries/extra-1.dist-info", "libraries/extra-2.dist-info")
    seen.append(builder())
    seen.append(builder(COURSE="stats"))
    assert "stats" in project.read("build/who.html")
    os.kill(seen[-1], signal.SIGKILL)
    seen.append(builder(COURSE="stats"))
    assert len(set(seen)) == 4
    project.lose_cache()
    project.until(lambda: not any(map(is_alive, seen)))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_busy_one_is_passed_by_and_ends_with_its_caller(project, how):
    caller, resident, running = start_slow(project)
    assert resident != caller.pid
    assert not is_alive(builder())
    caller.send_signal(how)
    errors = caller.communicate()[1]
    if how == signal.SIGINT:
        assert (caller.returncode, errors.split()) == (130, ["Stopped."])
    project.until(lambda: not is_alive(resident) and not is_alive(running))
    assert not Path("build/slow.html").exists()


def test_it_ends_when_idle(project):
    start = handover._START.replace("from", "import reportgen.cli.resident as r; r.IDLE_SECONDS = 0.5\nfrom")
    code = f"from reportgen.cli import handover, main; handover._START = {start!r}; main()"
    subprocess.run([sys.executable, "-c", code, "build", "who.qmd"], check=True)
    assert handover.address().exists()
    project.until(lambda: not is_alive(int(project.read("builder"))))
    assert not handover.address().exists()


def test_a_folder_that_others_can_enter_is_not_used():
    handover.address().parent.mkdir()
    handover.address().parent.chmod(0o755)
    assert not is_alive(builder())


@pytest.mark.parametrize(
    ("terminal", "variables", "stays"),
    [
        (True, {}, True),
        (False, {}, False),
        (True, {"CI": "1"}, False),
        (True, {"REPORTGEN_RESIDENT": "0"}, False),
    ],
)
def test_by_default_only_a_terminal_has_one(monkeypatch, terminal, variables, stays):
    monkeypatch.delenv("REPORTGEN_RESIDENT")
    monkeypatch.delenv("CI", raising=False)
    ends = pty.openpty()
    stream = ends[1] if terminal else subprocess.DEVNULL
    subprocess.run([*COMMAND, "build", "none.qmd"], stdin=stream, stdout=stream, env=os.environ | variables)
    for end in ends:
        os.close(end)
    assert handover.stop() == stays
