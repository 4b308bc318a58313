import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from conftest import answer, command, files, isoflop, refusal

SLOW = "sweep --compute 1e20:1e28:3000 --inference-tokens 1e9:1e14:3000 --backend reference"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--compute -1e25", "--compute: -1e25 is out of range"),
        ("--compute nan", "--compute: 'nan' is not a number"),
        ("--compute ''", "--compute is empty"),
        ("--compute 1e28:1e20:9", "--compute: the range '1e28:1e20:9' is reversed"),
        ("--compute 1e25x", "--compute: '1e25x'"),
        ("--compute 1e37", "give 1e6 to 1e36"),
        ("--compute 1e24 --compute 1e25", "--compute is given 2 times"),
        ("--compute --landscape", "--compute needs a value"),
        ("--landscape", "--compute"),
        ("--comptue 1e25", "did you mean --compute?"),
        ("--compute 1e25 --law hofman", "did you mean hoffmann?"),
        ("--compute 1e25 --law missing.toml", "--law: cannot read 'missing.toml'"),
        ("--compute 1e25 --max-epochs 4", "--max-epochs needs --unique-tokens"),
        ("--compute 1e25 --unique-tokens 0", "--unique-tokens: 0 is out of range"),
        ("--compute 1e25 --unique-tokens 1,1e25,inf", "--unique-tokens: 1e25 is out of range"),
        ("--compute 1e25 --inference-tokens 0,0.5,9", "--inference-tokens: 0.5 is out of range"),
        ("--compute 1e25 --params inf", "--params: inf is out of range"),
        ("--compute 1e25 --backend gpu", "--backend: 'gpu' is unknown"),
        ("--compute 1e25 --threads 0", "--threads"),
        ("--compute 1e20:1e28:1e6 --unique-tokens 1:1T:1e6 --max-epochs 1:9:1e6", "too large to index"),
        ("--compute 1e20:1e28:1e6 --unique-tokens 1:1T:1e6 --max-epochs 1:9:1000", "11.5 PiB"),
    ],
)
def test_bad_input_is_named_before_any_work(arguments: str, words: str) -> None:
    assert words in refusal(f"sweep -o cube.h5 {arguments}")
    assert not files()


@pytest.mark.parametrize(
    ("output", "words"),
    [("", "--output is missing"), ("-o no/cube.h5", "no folder"), ("-o . --force", "not a regular")],
)
def test_bad_output_is_named(output: str, words: str) -> None:
    assert words in refusal(f"sweep --compute 1e25 {output}")


def test_cuda_without_a_gpu_says_why() -> None:
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    reason = answer("devices", env=hidden)["no_gpu_because"]
    assert reason in refusal("sweep --compute 1e25 --backend cuda -o cube.h5", status=1, env=hidden)
    assert not files()


def test_only_force_replaces_and_a_reader_keeps_the_old_cube() -> None:
    isoflop("sweep --compute 1e20,1e21 -o cube.h5")
    assert "--force" in refusal("sweep --compute 1e22 -o cube.h5")
    with h5py.File("cube.h5") as old:
        isoflop("sweep --compute 1e20:1e25:6 -o cube.h5 --force")
        assert old["best_loss"][1] == pytest.approx(2.305529)
    assert answer("verify cube.h5")["checked"] == 6


@pytest.mark.parametrize("limit", [0, 3000, 20_000, 1_000_000, 3_300_000])
def test_a_failed_write_harms_nothing(limit: int) -> None:
    Path("cube.h5").write_text("old")
    message = refusal(
        "sweep --compute 1e20:1e28:512 --inference-tokens 1e9:1e14:512 -o cube.h5 --force",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "cannot write 'cube.h5': File too large" in message
    assert files() == ["cube.h5"]
    assert Path("cube.h5").read_text() == "old"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_harms_nothing(number: signal.Signals) -> None:
    Path("cube.h5").write_text("old")

    def listen() -> None:
        for inherited in (signal.SIGINT, signal.SIGHUP):
            signal.signal(inherited, signal.SIG_DFL)

    with subprocess.Popen(command(f"{SLOW} -o cube.h5 --force"), preexec_fn=listen) as sweep:
        while len(files()) == 1 and sweep.poll() is None:
            time.sleep(0.01)
        sweep.send_signal(number)
    assert sweep.returncode == -number
    assert Path("cube.h5").read_text() == "old"
    assert len(files()) == (2 if number == signal.SIGKILL else 1)


def test_progress_shows_on_a_terminal() -> None:
    screen, terminal = pty.openpty()
    with subprocess.Popen(command(f"{SLOW} -o cube.h5"), stderr=terminal) as sweep:
        os.close(terminal)
        line = os.read(screen, 200).decode()
        sweep.terminate()
    os.close(screen)
    assert "scenarios/s" in line
    assert "left" in line


def test_a_sweep_never_replaces_its_own_law(law: str) -> None:
    assert "is the input" in refusal(f"sweep --compute 1e25 --law {law} -o {law} --force")


def test_quiet_prints_nothing() -> None:
    assert not isoflop("sweep --compute 1e25 -o cube.h5 --quiet")


def test_laws_say_what_they_hold_for() -> None:
    assert "non-embedding" in isoflop("laws")
    assert [law["alpha"] for law in answer("laws")["laws"][:2]] == [0.3478, 0.34]
