"""Everything but plain sweeps. Each function checks its results, and gives rows of the table."""

import json
import math
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import explorer
from harness import Harness, agree, duration, words_of
from sweeps import DENSE, EXACT, with_draws

HEADER = ["Feature", "Program", "C++ API", "Beside it"]
Rows = Iterator[list[str]]


def write_runs(path: Path, count: int) -> Path:
    """Made-up runs that span and scatter as Chinchilla's do."""
    rng, lines = random.Random(count), ["params,tokens,loss"]
    for _ in range(count):
        params = 6e7 * 250 ** rng.random()
        tokens = 1e9 * 300 ** rng.random()
        loss = (1.8172 + 482.01 / params**0.3478 + 2085.43 / tokens**0.3658) * math.exp(rng.gauss(0, 0.007))
        lines.append(f"{params:.0f},{tokens:.0f},{loss:.6f}")
    path.write_text("\n".join(lines))
    return path


def landscape(harness: Harness) -> Rows:
    """Turn and turn about, as a disk's speed drifts."""
    flags = DENSE | {"compute": "1e19:1e27:32", "landscape": "", "backend": harness.backend}
    cube, ours, theirs = harness.disk / "cube.h5", [], []
    dd = ["dd", "if=/dev/zero", f"of={cube}", "bs=4M", "count=256", "conv=fsync"]
    for _ in range(4):
        theirs.append(harness.time_process(dd, cube, least=1))
        ours.append(harness.time_program("sweep", *words_of(flags), writes=cube, least=1))
        harness.isoflop("verify", cube)
    beside = f"dd conv=fsync {duration(min(theirs))}; {min(theirs) / min(ours):.0%} of its speed"
    yield [
        "landscape, 1 GiB to disk",
        duration(min(ours)),
        duration(harness.api("sweep", flags)["seconds"]),
        beside,
    ]
    plain = cube.stat().st_size
    seconds = harness.time_program("sweep", *words_of(flags), "--compress", writes=cube, least=1)
    harness.isoflop("verify", cube)
    yield ["the same, compressed", duration(seconds), "", f"{plain / cube.stat().st_size:.1f} times smaller"]
    cube.unlink()


def memory(harness: Harness) -> Rows:
    cube = harness.disk / "cube.h5"
    draws = with_draws(str(harness.memory / "law.toml"), 30) | {"keep-draws": ""}
    studies = {
        "520 MiB": EXACT | {"compute": "1e19:1e27:5120"},
        "5.1 GiB": EXACT | {"compute": "1e19:1e27:51200"},
    }
    for name, flags in (studies | {"4,000 kept draws": draws}).items():
        peak = harness.peak_mib("sweep", *words_of(flags), "--backend", harness.backend, "-o", cube)
        cube.unlink()
        yield [f"peak memory, cube of {name}", f"{peak:.0f} MiB", "", ""]


def answers(harness: Harness) -> Rows:
    scenario = {"compute": "1e27", "unique-tokens": "4T", "max-epochs": "4"}
    agree(
        json.loads(harness.isoflop("plan", *words_of(scenario), "--json"))["best_loss"],
        1.863158,
        "the model",
        1e-6,
    )
    law = str(harness.memory / "law.toml")
    for name, flags in {
        "": scenario,
        ", all laws": scenario | {"law": "all"},
        ", 4,000 draws": scenario | {"law": law},
    }.items():
        seconds = harness.time_program("plan", *words_of(flags))
        yield ["plan" + name, duration(seconds), duration(harness.api("plan", flags)["seconds"]), ""]
    yield ["predict", duration(harness.time_program("predict", "--params", "8B", "--tokens", "15T")), "", ""]


def fits(harness: Harness) -> Rows:
    for count in (240, 10_000, 100_000):
        runs, beside = write_runs(harness.memory / "runs.csv", count), ""
        ours = harness.api("fit", {"runs": str(runs)}) if count < 100_000 else None
        seconds = harness.time_program("fit", runs, writes=harness.memory / "fit.toml", least=1)
        if ours and count == 240:
            theirs = harness.baseline("fit_baseline.py", runs, "--bootstrap", 4000)
            agree(ours["objective"], theirs["objective"], "SciPy", 1e-6)
            beside = f"SciPy {duration(theirs['seconds'])}; {theirs['seconds'] / seconds:.0f}x"
        yield [
            f"fit, {count:,} rows, 4,000 resamples",
            duration(seconds),
            duration(ours["seconds"]) if ours else "",
            beside,
        ]


def reading(harness: Harness) -> Rows:
    cube, table = harness.memory / "cube.h5", harness.memory / "table.csv"
    seconds = harness.time_program("sweep", *words_of(EXACT), "--compress", writes=cube)
    yield [
        "exact, compressed",
        duration(seconds),
        "",
        f"{13 * 4194304 / cube.stat().st_size:.1f} times smaller",
    ]
    harness.isoflop("sweep", *words_of(EXACT), "-o", cube, "--force")
    seconds = harness.time_program("verify", cube)
    yield [
        "verify, a sample",
        duration(seconds),
        duration(harness.api("verify", {"cube": str(cube)})["seconds"]),
        "",
    ]
    yield [
        "verify --all, 4,194,304 scenarios",
        duration(harness.time_program("verify", cube, "--all", least=1)),
        "",
        "",
    ]
    for kind, extra_lines in (("csv", 1), ("jsonl", 0)):
        seconds = harness.time_program("export", cube, "--format", kind, writes=table, least=1)
        with table.open("rb") as file:
            agree(sum(1 for _ in file), 4194304 + extra_lines, "the cube", 0)
        yield [f"export to {kind}, 4,194,304 rows", duration(seconds), "", ""]
    table.unlink()
    seconds = harness.time_program(
        "explore", cube, "--at", "max_epochs=4", writes=harness.memory / "page.html"
    )
    yield ["explore, a page of 1,048,576 scenarios", duration(seconds), "", ""]
    yield [
        "plot, a map to PNG",
        duration(harness.time_program("plot", cube, writes=harness.memory / "map.png")),
        "",
        "",
    ]


def large_cube(harness: Harness) -> Rows:
    cube = harness.disk / "cube.h5"
    axes = {"compute": "1e19:1e27:1001", "unique-tokens": "1e10:1e14:201", "inference-tokens": "1e9:1e14:257"}
    seconds = harness.time_program("sweep", *words_of(EXACT | axes), writes=cube, least=1)
    yield [f"sweep, {cube.stat().st_size / 2**30:.1f} GiB of optima to disk", duration(seconds), "", ""]
    held = "max_epochs=4,repeat_decay=8"
    commands = {
        "show --at": ["show", cube, "--at", f"compute=1e25,unique_tokens=1T,inference_tokens=1T,{held}"],
        "export compute by inference_tokens": ["export", cube, "--at", f"unique_tokens=1T,{held}"],
        "export compute by unique_tokens": ["export", cube, "--at", f"inference_tokens=1T,{held}"],
        "plot": ["plot", cube, "--y", "unique_tokens"],
    }
    for name, words in commands.items():
        seconds = harness.time_program(*words)
        yield [f"{name} on it", duration(seconds), "", f"peak {harness.peak_mib(*words):.0f} MiB"]
    seconds, axes_drawn = explorer.slowest_slice(harness, cube)
    yield ["the explorer's slowest map of it", duration(seconds), "", axes_drawn]
    cube.unlink()


def tables(harness: Harness) -> Rows:
    rng, count = random.Random(0), 100_000

    def between(low: float, high: float) -> str:
        return f"{low * (high / low) ** rng.random():.6g}"

    jobs: dict[str, tuple[str, Callable[[], list[str]], list[str]]] = {
        "plan --table": (
            "compute,unique_tokens,max_epochs,inference_tokens",
            lambda: [between(1e19, 1e27), between(0.01, 100) + "T", between(1, 64), between(1e9, 1e14)],
            [],
        ),
        "plan --table, with a law, dollars and a price in each row": (
            "law,dollars,price,max_memory",
            lambda: [
                rng.choice(["hoffmann", "muennighoff"]),
                between(1e4, 1e9),
                between(1, 5),
                between(9, 900) + "GB",
            ],
            ["--gpu", "h100", "--unique-tokens", "4T"],
        ),
        "predict --table": ("params,tokens", lambda: [between(1e8, 1e12), between(1e10, 1e14)], []),
    }
    table, answered = harness.memory / "scenarios.csv", harness.memory / "answers.csv"
    for name, (header, row, flags) in jobs.items():
        table.write_text("\n".join([header, *(",".join(row()) for _ in range(count))]))
        seconds = harness.time_program(name.split()[0], "--table", table, *flags, writes=answered)
        agree(len(answered.read_text().splitlines()), count + 1, "the table", 0)
        yield [f"{name}, {count:,} rows", duration(seconds), "", ""]


def python(harness: Harness) -> Rows:
    def timed(job: str, argument: object = None) -> Any:
        return harness.baseline(
            "arrays.py", job, json.dumps(argument), environment={"PYTHONPATH": str(harness.build / "python")}
        )

    for job, baseline, counts in (
        ("solve", "tuned", (4_000_000, 10_000)),
        ("loss", "NumPy", (20_000_000, 10_000)),
    ):
        for count in counts:
            times = timed(job, count)
            beside = f"{baseline} {duration(times['baseline'])}; {times['baseline'] / times['seconds']:.2g}x"
            yield [f"Python's {job}, {count:,} rows", duration(times["seconds"]), "", beside]
    times = timed("sweep", {name.replace("-", "_"): value for name, value in EXACT.items()})
    yield [
        "Python's sweep, exact",
        duration(times["seconds"]),
        duration(harness.api("sweep", EXACT)["seconds"]),
        f"{times['memory']:.2f} times the result in memory",
    ]
    yield ["Python's plan", duration(timed("plan", 1000)["seconds"]), "", ""]
    yield ["import isoflop, after NumPy", duration(min(timed("import")["seconds"] for _ in range(3))), "", ""]


def columns(harness: Harness) -> Rows:
    """The library checks a sample of these against the reference as it solves them."""
    count = 16_000_000 if harness.on_gpu else 4_000_000
    for law, rows in (("besiroglu", count), ("lovelace", count // 4)):
        flags = {"compute": "1e25", "law": law, "rows": str(rows)}
        ours, beside = harness.api("sweep", flags | {"backend": harness.backend}), ""
        if harness.on_gpu:
            beside = f"this box's CPU {duration(harness.api('sweep', flags)['seconds'])}"
        yield [f"solve, {law}, {rows:,} rows", "", duration(ours["seconds"]), beside]


def decisions(harness: Harness) -> Rows:
    yield ["shape", duration(harness.time_program("shape", "--params", "405B")), "", ""]
    for count in (30, 10_000):
        runs = write_runs(harness.memory / "runs.csv", count)
        yield [
            f"suggest, {count:,} rows",
            duration(harness.time_program("suggest", runs, "--spend", "1e22")),
            "",
            "",
        ]


def money(harness: Harness) -> Rows:
    cube = harness.memory / "cube.h5"
    plain = (
        harness.time_program("sweep", *words_of(EXACT), writes=cube),
        harness.api("sweep", EXACT)["seconds"],
    )
    training = {name.replace("compute", "train-compute"): value for name, value in EXACT.items()}
    for name, flags in (
        ("--with data", EXACT | {"with": "data"}),
        ("--train-compute", training),
        ("--with band", EXACT | {"with": "band"}),
    ):
        times = (
            harness.time_program("sweep", *words_of(flags), writes=cube),
            harness.api("sweep", flags)["seconds"],
        )
        harness.isoflop("verify", cube)
        beside = f"{times[0] / plain[0]:.2g} and {times[1] / plain[1]:.2g} times the plain sweep's"
        yield [f"exact, {name}", *map(duration, times), beside]


ALL: list[Callable[[Harness], Rows]] = [
    money,
    decisions,
    landscape,
    memory,
    answers,
    tables,
    python,
    fits,
    reading,
    large_cube,
]
