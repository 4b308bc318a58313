"""Read the demo study with xarray, with dask, and with h5py: python read_cube.py study.h5"""

import sys

import h5py
import xarray as xr

path = sys.argv[1]

with xr.open_dataset(path) as cube:
    plan = cube.sel(compute=1e27, unique_tokens=4e12, max_epochs=4, repeat_decay=15.4, inference_tokens=0)
    print(f"{plan.best_params.item():.4g} parameters, loss {plan.best_loss.item():.4f}")
    print("the token cap binds:", bool(plan.status & 2))
    print(cube["compute"].size, "budgets")  # cube.compute is a method of xarray's

# A cube larger than memory, a block of budgets at a time.
with xr.open_dataset(path, chunks={"compute": 16}) as cube:
    gain = cube.best_loss.sel(max_epochs=1) - cube.best_loss.sel(max_epochs=4)
    print(f"repeating data gains at most {gain.max().compute().item():.4f}")

with h5py.File(path) as file:
    loss = file["best_loss"]
    print([axis[0].name for axis in loss.dims], loss[0, 0, 0, 0, 0])
