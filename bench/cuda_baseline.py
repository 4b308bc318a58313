"""The `numba-cuda` engine of extended.py: a thread for each solve."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda

device_function = cuda.jit(device=True, fastmath=True)


def job(solve: Any, laws: Any, sizes: Any, terms: Any) -> Callable[[Any], Any]:
    @cuda.jit(fastmath=True)
    def kernel(laws: Any, rows: Any, sizes: Any, terms: Any, out: Any) -> None:
        s, draw = cuda.grid(1) // laws.shape[0], cuda.grid(1) % laws.shape[0]
        if s < rows.shape[0]:
            row = rows[s]
            out[0, s, draw], out[1, s, draw], out[2, s, draw] = solve(
                laws[draw], row[0], row[1], row[2], row[3], row[4], sizes, terms
            )

    def run(rows: Any) -> Any:
        out = cuda.device_array((3, len(rows), len(laws)), np.float32)
        inputs = [cuda.to_device(array) for array in (laws, rows, sizes, terms)]
        kernel[math.ceil(len(rows) * len(laws) / 128), 128](*inputs, out)
        return out.copy_to_host()

    return run
