import math
import os
import re
from pathlib import Path

import pytest
from conftest import DEMO, RUNS, answer, files, isoflop, refusal

SIGNATURES = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}


def script(arguments: str) -> str:
    isoflop(f"plot {arguments} -o picture.gp --force")
    return Path("picture.gp").read_text()


def points(text: str, style: str) -> list[list[float]]:
    """The data of the first part that is drawn in a style."""
    name = re.search(rf"(\$part\d+) [^$]*{style}", text)[1]
    block = text.split(f"{name} << END\n")[1].split("END")[0]
    return [[float(word) for word in line.split()] for line in block.splitlines() if line]


@pytest.mark.parametrize("extension", SIGNATURES)
def test_each_format_is_written(extension: str) -> None:
    isoflop(f"sweep {DEMO} -o study.h5")
    isoflop(f"plot study.h5 -o map.{extension}")
    assert Path(f"map.{extension}").read_bytes().startswith(SIGNATURES[extension])


def test_a_map_marks_regions_and_odd_labels() -> None:
    isoflop(f"sweep {DEMO} -o study.h5")
    text = script("study.h5")
    for expected in ("with image", "nothing is feasible", "the token cap binds", 'ytics ("0" ', '"10B" '):
        assert expected in text
    assert '"no limit" ' in script("study.h5 --y max_epochs")
    in_terminal = isoflop("plot study.h5")
    assert "jjjj" in in_terminal
    assert "\x1b" not in in_terminal


def test_curves_hold_the_cubes_values_with_their_bands(law: str) -> None:
    isoflop("sweep --compute 1e21:1e26:5001 -o long.h5")
    curve = points(script("long.h5"), "with lines")
    assert len(curve) < 500
    assert curve[0] == pytest.approx([21, math.log10(2.778459e9)])
    assert curve[-1] == pytest.approx([26, math.log10(1015.932e9)])
    isoflop(f"sweep --compute 1e21:1e26:9 --law {law} --quantiles 0.1,0.5,0.9 -o bands.h5")
    assert all(low < high for _, low, high in points(script("bands.h5"), "with filledcurves"))


def test_profiles_mark_the_optima() -> None:
    isoflop("sweep --compute 1e21,1e25 --landscape -o cube.h5")
    text = script("cube.h5")
    assert points(text, "pt 13")[0][0] == pytest.approx(math.log10(2.778459e9))
    assert points(text, "pt 12")[0] == pytest.approx([math.log10(312.0703e9), 1.911729])


@pytest.mark.parametrize(
    "study",
    [
        "--compute 1e12:1e13:20 --inference-tokens 1T:9T:20",
        "--compute 1e12,1e13 --inference-tokens 1T --landscape",
        "--compute 1e23 --inference-tokens 0,1T --law all",
        "--compute 1e23 --unique-tokens 1T,inf --params 8B",
        "--compute 1e26:1e27:20 --unique-tokens 1T:2T:20 --params 8B",
        "--target-loss 2,2.5 --landscape",
        "--gpu h100 --gpus 8 --days 1:30:30:lin",
    ],
)
def test_awkward_shapes_are_drawn(study: str) -> None:
    isoflop(f"sweep {study} -o cube.h5")
    assert "+" in isoflop("plot cube.h5")
    isoflop("plot cube.h5 -o picture.svg")
    assert "</svg>" in Path("picture.svg").read_text()


@pytest.mark.parametrize("method", ["parametric", "isoflop", "power"])
def test_a_file_name_stays_text_in_a_fit_plot(method: str) -> None:
    name = "`touch hit` @x \\' \" $y_1^2.csv"
    Path(name).write_bytes(RUNS.read_bytes())
    quoted = "'" + name.replace("'", "'\\''") + "'"
    isoflop(f"fit {quoted} --method {method} --bootstrap 0 --plot fit.svg")
    assert "`touch hit` @x" in Path("fit.svg").read_text()
    assert "The runs of" in isoflop(f"fit {quoted} --method {method} --bootstrap 0 --plot")
    assert "hit" not in files()


def test_titles_are_words_and_marks_give_the_stored_value() -> None:
    isoflop(
        "sweep --compute 1e20:1e28:17 --unique-tokens 1T,4T --max-epochs 1,4 --gpu h100 --price 2 -o cube.h5"
    )
    mark = "compute=1e25,unique_tokens=4T,max_epochs=4"
    isoflop(f"plot cube.h5 --title 'Under $10M' --mark {mark} -o picture.svg")
    drawn = Path("picture.svg").read_text()
    for text in (
        "Under $10M",
        "At most 4 epochs",
        "Best model size (parameters)",
        "319B parameters",
        "$100M",
    ):
        assert f">{text}" in drawn
    assert "best_params" not in drawn
    assert "make them agree" in refusal(f"plot cube.h5 --mark {mark} --at max_epochs=1")
    assert "--mark: the cube has no axis" in refusal("plot cube.h5 --mark size=1")
    assert "needs --plot" in refusal(f"fit {RUNS} --title x")


def test_the_data_wall_runs_between_the_labels() -> None:
    """Cells here are 0.4 decades wide."""
    isoflop("sweep --compute 1e20:1e28:21 --unique-tokens 10B:100T:15 --max-epochs 4 -o cube.h5")
    wall = points(script("cube.h5"), "with lines lw 2.5 lc rgb 'black'")
    assert len(wall) > 100
    for compute, corpus in wall[10:-10:40]:
        exact = answer(f"plan --compute 1e20 --unique-tokens {10**corpus} --max-epochs 4")["data_wall"]
        assert compute == pytest.approx(math.log10(exact), abs=0.04)


def test_the_isoflop_fit_draws_each_parabola_through_its_minimum() -> None:
    isoflop(f"fit {RUNS} --method isoflop --bootstrap 0 --plot fit.gp")
    text = Path("fit.gp").read_text().split("unset object")[0]
    minima, parabola = points(text, "pt 13"), points(text, "with lines")
    assert len(re.findall("with lines .* palette z", text)) == len(minima) == 8
    assert min(parabola, key=lambda point: point[1])[:2] == pytest.approx(minima[0], rel=2e-3)


def test_what_cannot_be_drawn_is_said() -> None:
    isoflop("sweep --compute 1e23,1e24 -o cube.h5")
    assert "install it" in refusal("plot cube.h5 -o a.png", status=1, env=os.environ | {"PATH": "."})
    assert ".png, .svg or .pdf" in refusal("plot cube.h5 -o a.jpg")
    assert "--landscape" in refusal("plot cube.h5 --kind profiles")
    assert "two axes" in refusal("plot cube.h5 --kind map")
    assert "nothing to plot" in refusal("plot cube.h5 --at compute=1e23")
    assert files() == ["cube.h5"]
