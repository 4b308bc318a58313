"""Tests of the built program, through its command line and the readers that users have."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ISOFLOP_BUILD", ROOT / "build")).resolve()
PROGRAM = str(BUILD / "isoflop")
GOLDEN = ROOT / "tests/golden"
RUNS = ROOT / "examples/runs.csv"
DEMO = (
    "--compute 1e20:1e28:161 --unique-tokens 1T,4T,16T --max-epochs 1,4,inf"
    " --repeat-decay 5,15.4 --inference-tokens 0,1e10:1e15:51"
)
# The package that the build made, here and in child processes.
os.environ["PYTHONPATH"] = str(BUILD / "python")
sys.path.insert(0, os.environ["PYTHONPATH"])
# No test may open the desktop's browser.
for variable in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(variable, None)


def command(arguments: str) -> list[str]:
    return [PROGRAM, *shlex.split(arguments)]


def attempt(arguments: str, **options: Any) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command(arguments), capture_output=True, text=True, check=False, **options)


def isoflop(arguments: str, **options: Any) -> str:
    result = attempt(arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def answer(arguments: str, **options: Any) -> Any:
    return json.loads(isoflop(arguments + " --json", **options))


def refusal(arguments: str, status: int = 2, **options: Any) -> str:
    """The one line that a failing command prints."""
    result = attempt(arguments, **options)
    assert result.returncode == status, result.stdout + result.stderr
    assert result.stderr.startswith("isoflop: ")
    assert result.stderr.count("\n") == 1, result.stderr
    return result.stderr


@pytest.fixture
def explore() -> Iterator[Callable[..., str]]:
    """Starts a server, and gives its address. It must still be running at the end, and have said no more."""
    servers = []

    def start(arguments: str = "", **options: Any) -> str:
        servers.append(
            subprocess.Popen(command("explore " + arguments), stdout=subprocess.PIPE, text=True, **options)
        )
        return servers[-1].stdout.readline().strip()

    yield start
    for server in servers:
        was_running = server.poll() is None
        server.terminate()
        assert (server.communicate(timeout=20)[0], server.returncode, was_running) == ("", 0, True)


def files() -> list[str]:
    return sorted(path.name for path in Path().iterdir())


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def law() -> str:
    """A law file with 200 draws."""
    isoflop(f"fit {RUNS} -o law.toml --bootstrap 200")
    return "law.toml"
