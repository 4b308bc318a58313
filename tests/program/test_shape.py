import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, RUNS, answer, files, isoflop, refusal

import isoflop as package


def count(shape: dict[str, int]) -> int:
    width, keys = shape["width"], shape["kv_heads"] * shape["head_dim"]
    layer = 2 * width**2 + 2 * width * keys + 3 * width * shape["ffn"] + 2 * width
    return 2 * shape["vocab"] * width + shape["layers"] * layer + width


@pytest.mark.parametrize(
    ("parts", "params"),
    [
        ("--width 4096 --layers 32 --ffn 14336", 8_030_261_248),
        ("--width 8192 --layers 80 --ffn 28672", 70_553_706_496),
        ("--width 16384 --layers 126 --ffn 53248", 405_853_388_800),
        ("--width 2048 --heads 32 --layers 16 --ffn 8192 --tied", 1_235_814_400),
    ],
)
def test_llama_3(parts: str, params: int) -> None:
    assert answer(f"shape {parts}")["params"] == params


@pytest.mark.parametrize("aspect", [None, 64, 200])
def test_every_size_is_matched_within_the_rules(aspect: int | None) -> None:
    for size in np.geomspace(1e9, 2e12, 400):
        shape = package.shape(size, aspect=aspect).to_dict()
        assert shape["params"] == count(shape) == pytest.approx(size, rel=0.01)
        assert shape["non_embedding_params"] == shape["params"] - 2 * 128256 * shape["width"]
        assert shape["width"] == shape["heads"] * 128
        assert shape["kv_heads"] == (shape["heads"] if shape["heads"] % 8 else 8)
        assert shape["ffn"] % 256 == 0
        assert 2.5 <= shape["ffn"] / shape["width"] <= 4
        assert 1 / 1.5 <= shape["width"] / shape["layers"] / (aspect or 128) <= 1.5


@pytest.mark.parametrize(
    "held",
    [
        {"width": 4096},
        {"layers": 32},
        {"heads": 48},
        {"kv_heads": 5},
        {"head_dim": 64},
        {"ffn": 30000},
        {"vocab": 32000},
    ],
)
def test_parts_are_held(held: dict[str, int]) -> None:
    shape = package.shape("70B", **held).to_dict()
    assert shape | held == shape
    assert count(shape) == pytest.approx(70e9, rel=0.01)


def test_the_step_law() -> None:
    shape = answer("shape --params 1B --non-embedding --tokens 100B")
    assert shape["learning_rate"] == pytest.approx(
        1.6325e-3 * (shape["non_embedding_params"] / 1e9) ** -0.713, rel=1e-4
    )
    assert shape["batch_tokens"] == pytest.approx(1_107_715, abs=1)
    assert "no larger" in shape["notes"][-1]
    assert (
        "63 times the parameters and 14 times the tokens"
        in answer("shape --params 70B --tokens 1.4T")["notes"][0]
    )


def test_a_config_names_the_parts_as_transformers_does() -> None:
    shape = answer("plan --compute 1e23 --shape --tied --vocab 50000 -o config.json")["shape"]
    config = json.loads(Path("config.json").read_text())
    names = (
        "hidden_size",
        "num_hidden_layers",
        "num_attention_heads",
        "num_key_value_heads",
        "intermediate_size",
    )
    assert [config[name] for name in names] == [
        shape[key] for key in ("width", "layers", "heads", "kv_heads", "ffn")
    ]
    assert (config["model_type"], config["vocab_size"], config["tie_word_embeddings"]) == (
        "llama",
        50000,
        True,
    )
    assert json.loads(isoflop("plan --compute 1e23 --shape --tied --vocab 50000 -o -")) == config
    assert "--force" in refusal("shape --params 8B -o config.json")


@pytest.mark.parametrize(
    "scenario",
    [
        "--compute 1e25 --unique-tokens 4T --max-epochs 4 --inference-tokens 10T",
        "--target-loss 1.9 --unique-tokens 1T --max-epochs 4",
        "--compute 1e26 --max-memory 80GB",
        "--train-compute 1e24 --law lovelace --unique-tokens 100B",
    ],
)
def test_a_plans_shape_has_its_own_tokens_and_loss(scenario: str) -> None:
    plan = answer(f"plan {scenario} --shape")
    shape = plan.pop("shape")
    assert plan == answer(f"plan {scenario}")
    assert shape["params"] == pytest.approx(plan["best_params"], rel=0.01)
    fixed = answer(f"plan {scenario} --params {shape['params']}")
    assert [shape["tokens"], shape["loss"]] == pytest.approx(
        [fixed["best_tokens"], fixed["best_loss"]], rel=1e-9
    )


def test_a_law_is_matched_as_it_counts() -> None:
    pd.read_csv(RUNS).rename(columns={"params": "Non-embedding params"}).to_csv("runs.csv", index=False)
    isoflop("fit runs.csv --bootstrap 0 -o law.toml")
    for plan in answer("plan --compute 1e21 --law kaplan,law.toml --shape")["laws"]:
        assert plan["shape"]["non_embedding_params"] == pytest.approx(plan["best_params"], rel=0.01)
    assert answer("shape --params 1B --law kaplan") == answer("shape --params 1B --non-embedding")
    for law in ("ludziejewski", ROOT / "examples/laws/granularity.toml"):
        mixture = answer(f"plan --compute 1e22 --law {law} --shape")
        assert mixture["shape"] is None
        assert "dense only" in mixture["notes"][-1]
    assert answer("plan --compute 1e22 --law ludziejewski --experts 1 --shape")["shape"]["width"] > 0


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("shape --params 20M -o config.json", "smaller --vocab"),
        ("shape --width 4000 --layers 32", "change --width, --heads or --head-dim"),
        ("shape --width 4096 --heads 30", "leave --heads out"),
        ("shape --width 4096 --heads 16 --head-dim 128", "change --width"),
        ("shape --width 4096 --kv-heads 5", "give a divisor"),
        ("shape --params 70B --width 4096 --layers 32 --ffn 14336", "hold fewer parts"),
        ("shape --layers 32", "--params"),
        ("plan --compute 1e25 --vocab 32000", "without --shape"),
        ("plan --compute 1e22 --law ludziejewski --shape -o config.json", "dense only"),
    ],
)
def test_what_cannot_be_built_is_refused(arguments: str, remedy: str) -> None:
    assert remedy in refusal(arguments)
    assert files() == []
