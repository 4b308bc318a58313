#!/usr/bin/env python3
"""Time every feature beside its baselines, after checking its results, and print Markdown tables."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import explorer
import families
import features
import sweeps
from harness import HERE, Harness


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(cells: list[str]) -> None:
    print()
    print_row(cells)
    print("|---" * len(cells) + "|")


def time_sweeps(harness: Harness, cases: Iterable[sweeps.Case], pattern: str) -> None:
    print_header(sweeps.HEADER)
    for case in cases:
        if re.search(pattern, case.name):
            try:
                print_row(sweeps.run(harness, case))
            except subprocess.TimeoutExpired:
                print_row([case.name, "SKIPPED: out of time"])


def time_features(
    harness: Harness, all_features: Iterable[Callable[[Harness], features.Rows]], pattern: str
) -> None:
    print_header(features.HEADER)
    for feature in all_features:
        try:
            for row in feature(harness) if re.search(pattern, feature.__name__) else []:
                print_row(row)
        except subprocess.TimeoutExpired:
            print_row([feature.__name__, "SKIPPED: out of time"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="where isoflop is")
    parser.add_argument("--gpu", action="store_true", help="time the CUDA backend on larger studies")
    parser.add_argument("--scale", type=float, default=1, help="of those studies, for a smaller machine")
    parser.add_argument("--only", default="", help="a pattern that names must match")
    parser.add_argument("--disk", default=".", help="a folder on a real disk, with 11 GiB free")
    parser.add_argument("--tmpfs", default="/dev/shm", help="a folder in memory")
    parser.add_argument("--seconds", type=float, default=86400, help="skip what is left after this long")
    args = parser.parse_args()

    with (
        tempfile.TemporaryDirectory(dir=args.tmpfs) as memory,
        tempfile.TemporaryDirectory(dir=args.disk) as disk,
    ):
        backend, deadline = "cuda" if args.gpu else "cpu", time.monotonic() + args.seconds
        harness = Harness(args.build.resolve(), Path(memory), Path(disk), backend, deadline)
        print(harness.isoflop("devices"), end="")
        law = f"{memory}/law.toml"
        harness.isoflop("fit", features.write_runs(harness.memory / "runs.csv", 240), "-o", law)

        simd = json.loads(harness.isoflop("devices", "--json"))["cpu"]["simd"]
        cases = sweeps.gpu_cases(law, args.scale) if args.gpu else sweeps.cpu_cases(law, simd)
        on_any = [features.columns, families.searches]
        if args.gpu:
            # The sweeps' baselines take whatever time is left, so the rest goes first.
            time_features(harness, on_any, args.only)
        time_sweeps(harness, cases, args.only)
        if not args.gpu:
            time_features(
                harness, [*on_any, families.formula_fits, explorer.sliders, *features.ALL], args.only
            )


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error}\n{error.stderr or ''}")
