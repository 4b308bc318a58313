"""Runs the program, the C++ API and the baselines, and times them."""

import json
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
Flags = dict[str, str]


class WrongResultError(Exception):
    pass


def words_of(flags: Flags) -> list[str]:
    return [
        word for name, value in flags.items() for word in ([f"--{name}", value] if value else [f"--{name}"])
    ]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def agree(ours: float, theirs: float, who: str, tolerance: float) -> None:
    if not math.isclose(ours, theirs, rel_tol=tolerance):
        raise WrongResultError(f"{who} gives {theirs}, but isoflop gives {ours}")


@dataclass
class Harness:
    build: Path
    memory: Path  # A folder on a tmpfs.
    disk: Path
    backend: str
    deadline: float

    @property
    def on_gpu(self) -> bool:
        return self.backend == "cuda"

    @property
    def left(self) -> float:
        return max(self.deadline - time.monotonic(), 0.001)

    def output(self, words: list[Any], env: Flags | None = None) -> str:
        text = [str(word) for word in words]
        return subprocess.run(
            text, check=True, capture_output=True, text=True, timeout=self.left, env=env
        ).stdout

    def isoflop(self, *words: Any) -> str:
        return self.output([self.build / "isoflop", *words])

    def time_process(self, words: list[Any], writes: Path | None = None, least: int = 3) -> float:
        """The best of several runs of a whole process. Removing its last output is not timed."""
        times: list[float] = []
        command, quiet = [str(word) for word in words], subprocess.DEVNULL
        # A timeout makes Python poll, which is too coarse for a CPU's short runs.
        timeout = self.left if self.on_gpu else None
        while len(times) < least or (sum(times) < 1 and len(times) < 30):
            if writes:
                writes.unlink(missing_ok=True)
            start = time.perf_counter()
            subprocess.run(command, check=True, stdout=quiet, stderr=quiet, timeout=timeout)
            times.append(time.perf_counter() - start)
        return min(times)

    def time_program(self, *words: Any, writes: Path | None = None, least: int = 3) -> float:
        return self.time_process(
            [self.build / "isoflop", *words, *(["-o", writes] if writes else [])], writes, least
        )

    def peak_mib(self, *words: Any) -> float:
        """The program's own high-water mark. Its resource usage would also count this process at the fork."""
        peak = 0.0
        command = [str(word) for word in (self.build / "isoflop", *words)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                    peak = int(line.split()[1]) / 1024 if line.startswith("VmHWM") else peak
                time.sleep(0.001)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return peak

    def api(self, job: str, flags: Flags) -> Any:
        settings = [f"{name}={value or 'true'}" for name, value in flags.items()]
        return json.loads(self.output([self.build / "isoflop-bench", job, *settings]))

    def baseline(self, script: str, *words: Any, environment: Flags | None = None) -> Any:
        return json.loads(
            self.output([sys.executable, HERE / script, *words], env=os.environ | (environment or {}))
        )
