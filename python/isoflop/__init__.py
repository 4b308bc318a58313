"""Plan language-model training with scaling laws.

Keywords are the program's flags, with underscores. A value is a number, a sequence or array of numbers, or
the flag's text, such as "4T" or "1e20:1e28:161".
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

from . import _core, _values
from ._core import InputError, Law
from ._page import Page
from ._results import Fit, Result

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import xarray as xr
    from numpy.typing import ArrayLike, NDArray

__all__ = [
    "Fit",
    "InputError",
    "Law",
    "Page",
    "Result",
    "explore",
    "fit",
    "loss",
    "plan",
    "predict",
    "shape",
    "solve",
    "suggest",
    "sweep",
]
__version__ = _core.version

_Path = str | os.PathLike[str]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def _with_keywords(function: _Function) -> _Function:
    """Ends a docstring with the library's own list of the function's keywords."""
    lines = "".join(
        f"        {keyword:<22}{text}\n" for keyword, text, _ in _core.keywords_of(function.__name__)
    )
    function.__doc__ = f"{(function.__doc__ or '').rstrip()}\n\n    Keywords:\n{lines}"
    return function


def _run(
    command: str,
    keywords: Mapping[str, Any],
    files: Sequence[_Path | None] = (),
    table: Any = None,
    line: str = "",
) -> _core.Report:
    paths = [os.fspath(file) for file in files if file is not None]
    report, written = _core.run(command, _values.plain_keywords(keywords), paths, table, line)
    if written:
        sys.stdout.write(written)
    return report


def _run_on_runs(command: str, runs: Any, keywords: Mapping[str, Any]) -> _core.Report:
    if hasattr(runs, "items"):
        return _run(command, keywords, table=_values.cells(runs))
    files = [runs] if _values.is_single(runs) else runs
    if not all(isinstance(file, (str, os.PathLike)) for file in files):
        raise InputError(f"{command}() takes a DataFrame, a dict of columns, or the paths of files")
    return _run(command, keywords, files)


def _imported(name: str) -> Any:
    try:
        return __import__(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {name}; install isoflop[notebook] or {name}", name=name
        ) from error


@_with_keywords
def plan(study: _Path | None = None, /, **keywords: Any) -> Result:
    """The best model for one budget, or the cheapest for one target. `study` is a study file.

    >>> round(plan(compute=1e25, unique_tokens="4T", max_epochs=4).best_params / 1e9)
    319
    """
    return Result(_run("plan", keywords, [study]))


@_with_keywords
def predict(params: float | str | None = None, tokens: float | str | None = None, **keywords: Any) -> Result:
    """Judges a given model: its loss, and what its compute could have bought.

    >>> round(predict(params=8e9, tokens=15e12).loss, 3)
    2.022
    """
    return Result(_run("predict", {"params": params, "tokens": tokens, **keywords}))


@_with_keywords
def loss(params: ArrayLike, tokens: ArrayLike, **keywords: Any) -> NDArray[np.float64]:
    """The loss of each model, to 1e-12. Arrays broadcast, and NaN gives NaN.

    >>> loss([1e9, 8e9], 1e12, unique_tokens="100B").round(3)
    array([2.267, 2.084])
    """
    elements = _values.Elements("loss", {"params": params, "tokens": tokens, **keywords})
    losses: NDArray[np.float64] = elements.shaped(
        _core.loss(elements.shared, elements.columns(), elements.count)
    )
    return losses


@overload
def solve(**keywords: Any) -> dict[str, NDArray[Any]]: ...
@overload
def solve(table: Mapping[str, Any], /, **keywords: Any) -> dict[str, NDArray[Any]]: ...
@overload
def solve(table: pd.DataFrame, /, **keywords: Any) -> pd.DataFrame: ...
@_with_keywords
def solve(table: Any = None, /, **keywords: Any) -> Any:
    """The optimum of each scenario, element by element, as a dict of a cube's variables.

    Arrays broadcast, and NaN gives an infeasible element. A DataFrame's columns are named as keywords, which
    fill its blanks; it comes back with the results beside them.

    >>> (solve(compute=[1e24, 1e25], unique_tokens=4e12)["best_params"] / 1e9).round()
    array([ 96., 319.])
    """
    elements = _values.Elements("solve", keywords)
    if table is not None and not hasattr(table, "items"):
        raise InputError(f"solve() takes a DataFrame or keywords, not {type(table).__name__}")
    columns = [] if table is None else [(str(heading), column) for heading, column in table.items()]
    headings = [heading for heading, _ in columns]
    for keyword, (heading, column) in zip(
        _core.match_header(headings) if columns else [], columns, strict=True
    ):
        if keyword is not None:
            elements.add(keyword, heading, column)
    is_frame = hasattr(table, "columns")
    if is_frame:
        elements.fit_to(len(table))
    variables, quantiles = _core.solve(elements.shared, elements.columns(), elements.count)
    if not is_frame:
        return {name: elements.shaped(values) for name, values in variables.items()}

    results = {}
    for name, values in variables.items():
        for quantile, column in zip(quantiles, values, strict=True) if values.ndim > 1 else [(None, values)]:
            results[_core.column_name(name, quantile, headings)] = column
    pandas = _imported("pandas")
    return pandas.concat([table, pandas.DataFrame(results, index=table.index, copy=False)], axis=1)


@_with_keywords
def sweep(study: _Path | None = None, /, **keywords: Any) -> xr.Dataset:
    """Every combination of the axes, as the Dataset that its cube would open as. `study` is a study file.

    With `output` it streams to that file, and opens it lazily. `dry_run` gives only its size, as a Result.

    >>> dict(sweep(compute="1e20:1e28:161", unique_tokens=[1e12, 4e12]).sizes)
    {'compute': 161, 'unique_tokens': 2}
    """
    xarray = _imported("xarray")
    shown = [repr(os.fspath(study))] if study is not None else []
    shown += [
        f"{keyword}={_values.shown(value)}"
        for keyword, value in keywords.items()
        if keyword not in ("output", "force")
    ]
    report = _run("sweep", keywords, [study], line=f"isoflop.sweep({', '.join(shown)})")
    parts, summary = report.dataset(), Result(report)
    if parts is not None:
        return cast("xr.Dataset", xarray.Dataset(**parts))
    return cast(
        "xr.Dataset", xarray.open_dataset(os.path.abspath(summary.output)) if "output" in summary else summary
    )


@_with_keywords
def explore(source: _Path | xr.Dataset | None = None, /, **keywords: Any) -> Page:
    """A page of sliders and a map, for a notebook. `source` is a cube, a sweep's Dataset or a study file.

    Without one, the keywords are swept. `output` also writes the page to that file.

    >>> explore(compute="1e20:1e28:81", unique_tokens="100B:100T:31", max_epochs=4).html[:15]
    '<!doctype html>'
    """
    if hasattr(source, "to_netcdf"):
        with _imported("tempfile").TemporaryDirectory() as folder:
            cube = os.path.join(folder, "study.h5")
            cast("xr.Dataset", source).to_netcdf(cube)
            return explore(cube, **keywords)
    files = [] if source is None else [os.fspath(cast("_Path", source))]
    _, text = _core.run("explore", _values.plain_keywords(keywords), files, None, "")
    if text:
        return Page(text)
    with open(keywords["output"], encoding="utf-8") as written:
        return Page(written.read())


@_with_keywords
def fit(runs: _Path | Sequence[_Path] | pd.DataFrame | Mapping[str, ArrayLike], /, **keywords: Any) -> Fit:
    """Fits a scaling law to runs: a DataFrame, a dict of columns, or one or more files.

    The result has the constants as attributes, `law` to plan with, and `save()`.
    """
    return Fit(_run_on_runs("fit", runs, keywords))


@_with_keywords
def suggest(
    table: _Path | Sequence[_Path] | pd.DataFrame | Mapping[str, ArrayLike], /, **keywords: Any
) -> Result:
    """The next runs, which most narrow the best size for what `spend` pays. `table` is as for `fit`."""
    return Result(_run_on_runs("suggest", table, keywords))


@_with_keywords
def shape(params: float | str | None = None, **keywords: Any) -> Result:
    """A Llama-style decoder of this size, or the size of the shape that the keywords give.

    >>> shape(width=4096, layers=32, ffn=14336).params
    8030261248
    """
    return Result(_run("shape", {"params": params, **keywords}))
