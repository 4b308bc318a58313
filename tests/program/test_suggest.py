"""`suggest`, against a search and a simulation that share nothing with it."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, RUNS, answer, isoflop, refusal

import isoflop as package

TRUTH = np.array([1.8, np.log(480), 0.35, np.log(2100), 0.37])
LADDERS = {
    "grid": ([5e7, 1e8, 2e8, 4e8], [10, 20, 40], 1e20),
    "narrow": (np.geomspace(1e8, 1e9, 6), [14, 28], 1e21),
    "wide": (np.geomspace(2e7, 3e9, 7), [5, 20, 80, 300], 3e21),
    "poor": ([1e8, 2e8, 4e8, 8e8], [8, 25, 80], 8e18),
}


def log_loss(law: np.ndarray, params: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    return np.log(law[0] + np.exp(law[1]) / params ** law[2] + np.exp(law[3]) / tokens ** law[4])


def log_best_size(law: np.ndarray) -> np.ndarray:
    return (np.log(law[2] / law[4]) + law[1] - law[3] + law[4] * np.log(1e25 / 6)) / (law[2] + law[4])


def slopes(function: Callable[[np.ndarray], np.ndarray], law: np.ndarray) -> np.ndarray:
    """By a complex step, which is exact."""
    return np.stack([function(law + 1e-30j * unit).imag * 1e30 for unit in np.eye(5)], axis=-1)


def table_of(params: np.ndarray, tokens: np.ndarray, noise: float, seed: int) -> dict[str, np.ndarray]:
    scatter = np.random.default_rng(seed).normal(0, noise, len(params))
    return {"params": params, "tokens": tokens, "loss": np.exp(log_loss(TRUTH, params, tokens) + scatter)}


def ladder(name: str) -> dict[str, np.ndarray]:
    sizes, ratios = (part.ravel() for part in np.meshgrid(*LADDERS[name][:2]))
    return table_of(sizes, sizes * ratios, 0.002, 0) | {"run": np.arange(len(sizes))}


def columns(suggestion: package.Result, *keys: str) -> list[np.ndarray]:
    return [np.array([run[key] for run in suggestion.runs]) for key in keys]


def least_error(
    error_of: Callable[[np.ndarray, np.ndarray], np.ndarray], smallest: float, spend: float
) -> float:
    """Differential evolution over six sizes and ratios, with the sizes scaled to the spend."""
    rng = np.random.default_rng(0)

    def score(genes: np.ndarray) -> np.ndarray:
        ratios, weights = 5 * 200 ** genes[:, :6], 1e9 ** genes[:, 6:]
        least = 6 * smallest**2 * ratios
        left = spend - least.sum(axis=1, keepdims=True)
        sizes = np.sqrt((least + np.abs(left) * weights / weights.sum(axis=1, keepdims=True)) / 6 / ratios)
        return error_of(sizes, sizes * ratios) + np.maximum(-left[:, 0] / spend, 0) + (left[:, 0] < 0)

    genes = rng.random((80, 12))
    scores = score(genes)
    for _ in range(800):
        first, second, third = (genes[rng.permutation(len(genes))] for _ in range(3))
        trial = np.where(rng.random(genes.shape) < 0.7, first + 0.6 * (second - third), genes).clip(0, 1)
        tried = score(trial)
        genes[tried < scores], scores = trial[tried < scores], np.minimum(tried, scores)
    return scores.min()


@pytest.mark.parametrize("name", LADDERS)
def test_no_search_finds_much_better_runs(name: str) -> None:
    runs, spend = ladder(name), LADDERS[name][2]
    suggestion, fit = package.suggest(runs, spend=spend), package.fit(runs, bootstrap=0)
    law = np.array([fit.E, np.log(fit.A), fit.alpha, np.log(fit.B), fit.beta])
    residuals = log_loss(law, runs["params"], runs["tokens"]) - np.log(runs["loss"])
    noise = np.sqrt(np.sum(residuals**2) / (len(residuals) - 5))

    def information(params: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        rows = slopes(lambda moved: log_loss(moved, params, tokens), law)
        return rows.swapaxes(-1, -2) @ rows

    def error_of(params: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        wanted, known = slopes(log_best_size, law), information(runs["params"], runs["tokens"])
        return noise * np.sqrt(wanted @ np.linalg.inv(known + information(params, tokens)) @ wanted)

    params, tokens, compute, loss = columns(suggestion, "params", "tokens", "compute", "loss")
    assert compute == pytest.approx(6 * params * tokens)
    assert loss == pytest.approx(np.exp(log_loss(law, params, tokens)))
    assert (len(params), compute.sum() <= spend, params.min() >= runs["params"].min()) == (6, True, True)
    assert np.all((tokens >= 5 * params) & (tokens <= 1000 * params))
    reported = [suggestion.noise, suggestion.error_before, suggestion.error_after]
    assert reported == pytest.approx(
        [noise, error_of(params[:0], tokens[:0]), error_of(params, tokens)], rel=1e-3
    )
    assert suggestion.error_after < 1.05 * least_error(error_of, runs["params"].min(), spend)


@pytest.mark.parametrize("name", ["grid", "narrow"])
def test_refits_scatter_as_promised_and_less_than_with_compute_optimal_runs(name: str) -> None:
    runs, spend, noise = ladder(name), LADDERS[name][2], 0.002
    suggestion = package.suggest(runs, spend=spend)

    def spread(params: np.ndarray, tokens: np.ndarray) -> float:
        design = np.append(runs["params"], params), np.append(runs["tokens"], tokens)
        options = {"least_squares": True, "bootstrap": 0, "run_column": "none", "threads": 1}
        fits = [package.fit(table_of(*design, noise, seed), **options) for seed in range(500)]
        return np.std(np.log([fit.best_params for fit in fits]))

    found = spread(*columns(suggestion, "params", "tokens"))
    assert found == pytest.approx(suggestion.error_after * noise / suggestion.noise, rel=0.2)
    optimal = package.solve(compute=spend * 2.0 ** np.arange(6) / 63)
    assert found < spread(optimal["best_params"], optimal["best_tokens"])


@pytest.mark.parametrize(("sizes", "start"), [(8, ""), (8, "--start hoffmann"), (2, "")])
def test_runs_of_one_ratio_get_those_that_identify_a_law(sizes: int, start: str) -> None:
    params = np.geomspace(5e7, 1e9, sizes)
    pd.DataFrame(table_of(params, 20 * params, 0.002, 0)).to_csv("runs.csv", index=False)
    assert "'isoflop suggest'" in refusal("fit runs.csv")
    suggestion = answer(f"suggest runs.csv --spend 1e21 {start}")
    assert suggestion["error_before"] is None
    assert (start or "besiroglu").split()[-1] in suggestion["notes"][0]
    added = pd.DataFrame(suggestion["runs"])
    design = np.append(params, added.params), np.append(20 * params, added.tokens)
    best = package.fit(table_of(*design, 0.002, 0), bootstrap=0).best_params
    assert np.log(best) == pytest.approx(log_best_size(TRUTH), abs=0.3)


def write_runs(law: str, corpora: list[float], **choices: list[int]) -> None:
    rng, rows = np.random.default_rng(0), []
    for params, ratio, epochs in zip(
        *(part.ravel() for part in np.meshgrid([5e7, 2e8, 8e8, 3e9], [7, 30, 200], corpora)), strict=True
    ):
        for choice in [{name: value} for name, values in choices.items() for value in values] or [{}]:
            row = {"params": params, "tokens": params * ratio, "unique_tokens": params * ratio / epochs}
            loss = package.loss(**row, law=law, choose=choice or None).item() * np.exp(rng.normal(0, 0.001))
            rows.append(row | choice | {"loss": loss})
    pd.DataFrame(rows).to_csv("runs.csv", index=False)


@pytest.mark.parametrize(
    ("law", "corpora", "choices", "options", "family"),
    [
        ("muennighoff", [1, 4, 16], {}, "--family chinchilla --unique-tokens 1T", "chinchilla"),
        ("lovelace", [1, 4, 16], {}, "--unique-tokens 1T --max-epochs 8", "overfit"),
        ("besiroglu", [1], {}, "--unique-tokens 100B --tie-exponents", "chinchilla"),
        ("ludziejewski", [1], {"experts": [1, 4, 32]}, "--start ludziejewski", "formula"),
        (str(ROOT / "examples/laws/granularity.toml"), [1], {"G": [1, 4, 16]}, "--start {law}", "formula"),
    ],
)
def test_every_family(
    law: str, corpora: list[float], choices: dict[str, list[int]], options: str, family: str
) -> None:
    write_runs(law, corpora, **choices)
    suggestion = answer(f"suggest runs.csv --spend 1e22 {options.format(law=law)}")
    assert suggestion["family"] == family
    assert suggestion["error_after"] < 0.97 * suggestion["error_before"] < 1
    assert sum(run["compute"] for run in suggestion["runs"]) <= 1e22
    assert suggestion["spent"] > 0.9e22 or "unspent" in suggestion["notes"][-1]
    for run in suggestion["runs"]:
        assert ("unique_tokens" in run) == ("unique" in options)
        assert list(run.get("choices", {})) == list(choices)
        truth = package.loss(
            run["params"],
            run["tokens"],
            unique_tokens=run.get("unique_tokens"),
            law=law,
            choose=run.get("choices"),
        )
        assert run["loss"] == pytest.approx(truth.item(), rel=0.02)


def test_dollars_counts_and_ratios() -> None:
    flop = 5000 / 2 * 3600 * 989e12 * 0.4
    for spend in ("--spend 5000", "--spend '$5K'", "--dollars 5000", f"--spend {flop}"):
        suggestion = answer(f"suggest {RUNS} {spend} --gpu h100 --price 2 --runs 3 --ratios 10:50")
        assert suggestion["spend"] == pytest.approx(flop)
        assert 4900 < sum(run["dollars"] for run in suggestion["runs"]) <= 5000
        assert [10 <= run["tokens"] / run["params"] <= 50 for run in suggestion["runs"]] == [True] * 3
    assert "with these runs" in isoflop(f"suggest {RUNS} --spend 1e21")
    assert len(answer(f"suggest {RUNS} --spend 2e16")["runs"]) == 2


def test_what_cannot_be_suggested_is_refused() -> None:
    assert "spend more" in refusal(f"suggest {RUNS} --spend 1e15")
    assert "--price" in refusal(f"suggest {RUNS} --spend '$5000'")
    assert "like 5:1000" in refusal(f"suggest {RUNS} --spend 1e21 --ratios 50:5")
    Path("one.csv").write_text("params,tokens,loss\n1e8,2e9,3.4\n")
    assert "raise --runs" in refusal("suggest one.csv --spend 1e21 --runs 2")
