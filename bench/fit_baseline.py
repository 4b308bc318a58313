#!/usr/bin/env python3
"""Hoffmann's parametric fit and a bootstrap in SciPy, with an analytic gradient and warm starts.

    fit_baseline.py runs.csv [--bootstrap 4000]

The CSV needs the columns params, tokens and loss. One JSON line comes out.
"""

import argparse
import itertools
import json
import time
from typing import Any

import numpy as np
from scipy.optimize import minimize

DELTA = 1e-3
STARTS = list(itertools.product((5, 10), (5, 10), (-0.5, 0.5), (0.25, 0.5), (0.25, 0.5)))


def objective(theta: Any, log_n: Any, log_d: Any, log_loss: Any) -> Any:
    a, b, e, alpha, beta = theta
    size, data, floor = np.exp(a - alpha * log_n), np.exp(b - beta * log_d), np.exp(e)
    total = size + data + floor
    residual = np.log(total) - log_loss
    clipped = np.clip(residual, -DELTA, DELTA)
    weight = clipped / total
    slopes = [weight @ size, weight @ data, weight.sum() * floor]
    slopes += [-(weight * size) @ log_n, -(weight * data) @ log_d]
    return clipped @ (residual - clipped / 2), np.array(slopes)


def descend(start: Any, columns: Any) -> Any:
    return minimize(objective, start, args=tuple(columns), jac=True, method="BFGS", tol=1e-8)


def named(theta: Any) -> dict[str, Any]:
    a, b, e, alpha, beta = np.transpose(theta)
    return {"E": np.exp(e), "A": np.exp(a), "alpha": alpha, "B": np.exp(b), "beta": beta}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs")
    parser.add_argument("--bootstrap", type=int, default=0)
    args = parser.parse_args()

    np.seterr(all="ignore")
    table = np.genfromtxt(args.runs, delimiter=",", names=True)
    columns = np.log([table["params"], table["tokens"], table["loss"]])
    rng, rows = np.random.default_rng(0), columns.shape[1]

    start = time.perf_counter()
    best = min((descend(s, columns) for s in STARTS), key=lambda r: np.nan_to_num(r.fun, nan=np.inf))
    draws = [descend(best.x, columns[:, rng.integers(rows, size=rows)]).x for _ in range(args.bootstrap)]
    report = {"seconds": time.perf_counter() - start, "objective": best.fun, **named(best.x)}
    if draws:
        report["standard_error"] = {name: values.std() for name, values in named(draws).items()}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
