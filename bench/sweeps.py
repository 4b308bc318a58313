"""Sweeps of every kind, each beside its baselines."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from harness import Flags, Harness, agree, duration, words_of

HEADER = ["Sweep", "Scenarios", "Program", "C++ API", "Baselines", "Gain"]
SHARED = {
    "unique-tokens": "1e10:1e14:32",
    "max-epochs": "1,4,16,64",
    "repeat-decay": "4,8,15.4,32",
    "inference-tokens": "1e9:1e14:16",
}
DENSE = SHARED | {"compute": "1e19:1e27:64", "params": "1e7:1e13:1024", "no-refine": ""}
EXACT = SHARED | {"compute": "1e19:1e27:512", "params": "1e7:1e13:64"}
POINT = {
    "compute": "3e24",
    "unique-tokens": "7e11",
    "max-epochs": "9",
    "repeat-decay": "15.4",
    "inference-tokens": "2e11",
    "params": "1e6:1e14:64",
}
REPEATING = {
    "compute": "1e24:1e25:64",
    "unique-tokens": "1e9:1e10:32",
    "max-epochs": "1e6",
    "repeat-decay": "4:32:16",
    "inference-tokens": "1e9:1e10:16",
    "params": "1e10:1e13:1024",
    "no-refine": "",
}


@dataclass
class Case:
    name: str
    flags: Flags
    engines: tuple[str, ...] = ("tuned",)
    every_card: bool = False


def for_target(flags: Flags, count: int) -> Flags:
    return {name: value for name, value in flags.items() if name != "compute"} | {
        "target-loss": f"1.9:3:{count}"
    }


def with_draws(law: str, budgets: int) -> Flags:
    axes = {
        "compute": f"1e20:1e28:{budgets}",
        "unique-tokens": "1e12:1e14:10",
        "inference-tokens": "1e9:1e13:10",
    }
    return POINT | axes | {"law": law, "quantiles": "0.025,0.5,0.975"}


def cpu_cases(law: str, simd: list[str]) -> Iterator[Case]:
    plain = ("numba", "jax")
    yield Case("dense", DENSE, ("tuned", "numba"))
    yield Case("exact", EXACT, ("tuned", "numba"))
    if "avx2" in simd:
        yield Case("dense, both held to AVX2", DENSE | {"simd": "avx2"})
        yield Case("exact, both held to AVX2", EXACT | {"simd": "avx2"})
    yield Case("dense, target", for_target(DENSE, 64), plain)
    yield Case("exact, target", for_target(EXACT, 512), plain)
    for name in ("hoffmann", "hoffmann-unrounded", "sardana", "kaplan"):
        yield Case(f"exact, {name}", EXACT | {"law": name})
    yield Case("dense, kaplan", DENSE | {"law": "kaplan"})
    yield Case("exact, muennighoff", EXACT | {"law": "muennighoff"}, plain)
    yield Case("dense, muennighoff", DENSE | {"law": "muennighoff"}, plain)
    yield Case("exact, target, muennighoff", for_target(EXACT, 512) | {"law": "muennighoff"}, ())
    yield Case("dense, target, muennighoff", for_target(DENSE, 64) | {"law": "muennighoff"}, ())
    yield Case("exact, with context", EXACT | {"context": "8192"}, ())
    for name, flags in (("exact", EXACT), ("dense", DENSE | {"compute": "1e19:1e27:128"})):
        yield Case(f"{name}, no cap", flags | {"unique-tokens": "1e22:1e24:32"})
        yield Case(
            f"{name}, nearly all capped",
            flags | {"unique-tokens": "1e5:1e7:32", "inference-tokens": "1:1e4:16"},
        )
    yield Case("dense, one epoch cap", DENSE | {"compute": "1e19:1e27:512", "max-epochs": "16"})
    yield Case("dense, every cell repeats", REPEATING | {"compute": "1e24:1e25:128"})
    long_axes = {
        "compute": "1e19:1e27",
        "unique-tokens": "1e10:1e14",
        "max-epochs": "1:100",
        "repeat-decay": "2:50",
        "inference-tokens": "1e9:1e14",
    }
    for name, span in long_axes.items():
        yield Case(f"only {name} long", POINT | {name: f"{span}:2000003"})
    odd = {
        "compute": "2e19:7e26:149",
        "unique-tokens": "3e10:9e13:37",
        "max-epochs": "1,3,11",
        "repeat-decay": "3:40:7",
    }
    odd |= {"inference-tokens": "2e8:3e13:13"}
    yield Case("odd lengths, refined", odd | {"params": "3e6:2e13:45"})
    yield Case("odd lengths, 333 sizes", odd | {"params": "3e6:2e13:333", "no-refine": ""})
    yield Case("list of 6 sizes", EXACT | {"params": "1e9,3e9,8e9,3e10,7e10,4.05e11", "no-refine": ""})
    yield Case(
        "10 scenarios of 1e7 sizes",
        POINT | {"compute": "1e21:1e26:10", "params": "1e7:1e13:10000000", "no-refine": ""},
    )
    yield Case("small", POINT | {"compute": "1e20:1e28:161", "inference-tokens": "1e10:1e14:7"})
    yield Case("quantiles of 4,000 draws", with_draws(law, 30), plain)


def gpu_cases(law: str, scale: float) -> Iterator[Case]:
    def longer(span: str, count: int) -> Flags:
        return {"compute": f"{span}:{max(2, round(count * scale))}"}

    everyone = ("jax", "torch", "numba-cuda")
    yield Case(
        "every cell repeats", REPEATING | longer("1e24:1e25", 8192) | {"params": "1e10:1e13:16384"}, ()
    )
    yield Case("quantiles of 4,000 draws", with_draws(law, max(2, round(1000 * scale))), ())
    yield Case("the same, on every card", with_draws(law, max(2, round(1000 * scale))), (), every_card=True)
    long_list = {"compute": "1e21:1e26:10", "params": "1e7:1e13:10000000", "no-refine": ""}
    yield Case("10 scenarios of 1e7 sizes", POINT | long_list, ())
    yield Case("exact, on every card", EXACT | longer("1e19:1e27", 32768), (), every_card=True)
    yield Case("dense", DENSE | longer("1e19:1e27", 32768), everyone)
    yield Case("exact", EXACT | longer("1e19:1e27", 32768), everyone)
    yield Case("exact, target", for_target(EXACT, max(2, round(8192 * scale))), ("jax", "numba-cuda"))


def run_baseline(harness: Harness, engine: str, flags: Flags) -> Any:
    repeats = (
        ["--repeats", "1", "--gpu"] if harness.on_gpu else ["--repeats", "7" if engine == "tuned" else "1"]
    )
    law = flags.get("law", "besiroglu")
    if engine == "numba-cuda" or "target-loss" in flags or "quantiles" in flags or law == "muennighoff":
        return harness.baseline("extended.py", engine, *words_of(flags), *repeats)
    constants = json.loads(harness.isoflop("laws", "--law", law, "--json"))["laws"][0]
    environment = {"BASELINE_LAW": json.dumps([constants[name] for name in ("E", "A", "alpha", "B", "beta")])}
    if flags.get("simd") == "avx2":
        environment |= {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,-avx512f"}
    axes = {name: value for name, value in flags.items() if name not in ("law", "no-refine", "simd")}
    job = "dense" if "no-refine" in flags else "exact"
    words = [job, engine, *words_of(axes), "--gamma", constants["gamma"], *repeats]
    return harness.baseline("baseline.py", *words, environment=environment)


def run(harness: Harness, case: Case) -> list[str]:
    """A row of the table. The gain is of the whole program on a CPU, and of the API on a GPU."""
    cube, flags = harness.memory / "cube.h5", case.flags | {"backend": harness.backend}
    if harness.on_gpu and not case.every_card:
        flags["devices"] = "0"  # The baselines use one.
    harness.isoflop("sweep", *words_of(flags), "-o", cube, "--force")
    harness.isoflop("verify", cube)
    program = harness.time_program("sweep", *words_of(flags), writes=cube, least=1 if harness.on_gpu else 3)
    cube.unlink()
    ours = harness.api("sweep", flags)

    seconds, texts = [], []
    for engine in case.engines:
        try:
            theirs = run_baseline(harness, engine, case.flags)
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
            if not harness.on_gpu:
                raise
            failed = isinstance(error, subprocess.CalledProcessError)
            complaints = [line for line in str(error.stderr).splitlines() if "rror" in line] or ["killed"]
            reason = complaints[-1] if failed else "out of time"
            texts.append(f"{engine} SKIPPED ({reason[:60]})")
            continue
        for name in theirs.keys() & ours.keys() - {"seconds", "device", "scenarios"}:
            # Costs soar next to an unreachable target, where a float32 baseline is at its worst.
            agree(ours[name], theirs[name], engine, 1e-2 if name == "mean_total_compute" else 1e-4)
        seconds.append(theirs["seconds"])
        texts.append(f"{engine} {duration(theirs['seconds'])}")

    api = duration(ours["seconds"])
    if "repeats" in case.name:
        api += f" ({ours['cells'] / ours['seconds']:.2g} cells/s)"
    gain = f"{min(seconds) / (ours['seconds'] if harness.on_gpu else program):.3g}x" if seconds else ""
    if "quantiles" in case.flags and not harness.on_gpu:
        rate = 4194304 / run_baseline(harness, "tuned", EXACT)["seconds"]
        gain += f"; {ours['scenarios'] * 4000 / program / rate:.2g}x tuned's solves a second on exact"
    return [case.name, f"{ours['scenarios']:,}", duration(program), api, ", ".join(texts), gain]
