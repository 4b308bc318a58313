"""The explorer's page, in Chromium."""

import csv
import re
import shlex
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
import xarray
from conftest import DEMO, ROOT, answer, files, isoflop, refusal
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

import isoflop as package

Start = Callable[..., str]
HOSTILE = "</script><img src=x onerror=alert(1)>"
SUFFIXES = {"K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12, "P": 1e15}


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    program = shutil.which("chromium")
    if program is None:
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


class Tab:
    def __init__(self, page: Page) -> None:
        self.page = page

    def settle(self) -> None:
        self.page.wait_for_selector("body[aria-busy=false]")

    def open(self, address: str) -> None:
        self.page.goto("about:blank")
        self.page.goto(address)
        self.settle()

    def box(self, key: str) -> Locator:
        return self.page.locator(f'[id="control:{key}"]')

    def problem(self, key: str) -> Locator:
        return self.page.locator(f'[id="problem:{key}"]')

    def type(self, key: str, text: str) -> None:
        self.box(key).fill(text)
        self.box(key).press("Enter")
        self.settle()

    def choose(self, key: str, value: str) -> None:
        self.box(key).select_option(value)
        self.settle()

    def slide(self, key: str, presses: int) -> None:
        for _ in range(presses):
            self.page.locator(f'[id="slider:{key}"]').press("ArrowRight")
        self.settle()

    def point_at(self, across: float, up: float) -> None:
        box = self.page.locator("#map canvas").bounding_box()
        self.page.mouse.move(box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"])

    def click_map(self, across: float, up: float) -> None:
        self.point_at(across, up)
        self.page.mouse.down()
        self.page.mouse.up()
        self.settle()

    def facts(self) -> dict[str, str]:
        return dict(row.split("\t") for row in self.page.locator("#summary tr").all_inner_texts())

    def copied(self, what: str) -> str:
        self.page.get_by_role("button", name=f"Copy {what}").click()
        expect(self.page.locator("#notice")).to_have_text("Copied")
        return self.page.evaluate("navigator.clipboard.readText()")

    def saved(self, what: str) -> Path:
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=f"Save {what}").click()
        return download.value.path()

    def table(self) -> list[dict[str, str]]:
        return list(csv.DictReader(self.saved("data").read_text().splitlines()))

    def picture(self) -> str:
        return self.page.evaluate("document.querySelector('#map canvas').toDataURL()")


@pytest.fixture
def tab(browser: Browser) -> Iterator[Tab]:
    """It must log nothing, and ask for nothing from outside."""
    context = browser.new_context(
        viewport={"width": 1280, "height": 720}, permissions=["clipboard-read", "clipboard-write"]
    )
    page, faults = context.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    own = ("http://127.0.0.1:", "data:", "blob:", "file:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield Tab(page)
    context.close()
    assert faults == []


def number(text: str) -> float:
    digits, suffix = re.match(r"\$?([\d.e-]+)([KMBTP]?)", text).groups()
    return float(digits) * SUFFIXES.get(suffix, 1)


def rounded(value: float) -> Any:
    return pytest.approx(float(f"{value:.3g}"), rel=1e-12)


def assert_shows_plan(tab: Tab, flags: str) -> None:
    plan, facts = answer(f"plan {flags}"), tab.facts()
    assert number(facts["size"]) == rounded(plan["best_params"])
    assert number(facts["tokens"]) == rounded(plan["best_tokens"])
    assert facts["loss"] == f"{plan['best_loss']:.4f}"


def assert_shows_cube(tab: Tab, cube: str, **at: Any) -> None:
    with xarray.open_dataset(cube) as stored:
        point, facts = stored.sel(at, method="nearest"), tab.facts()
        assert number(facts["Best model size"]) == rounded(point.best_params.item())
        assert facts["Loss at the best size"] == f"{point.best_loss.item():.4f}"


def test_the_numbers_follow_a_slider_a_box_a_click_and_a_reload(tab: Tab, explore: Start) -> None:
    tab.open(explore())
    assert_shows_plan(tab, "--compute 1e25 --unique-tokens 4T --max-epochs 4")
    for mark in ("wall", "extrapolated", "unreliable", "chosen", "band", "error-bars"):
        expect(tab.page.locator(f"svg .{mark}")).to_have_count(1)
    assert tab.page.locator("svg .contour").count() > 3
    assert tab.page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [1280, 720]

    before = tab.picture()
    tab.slide("max-epochs", 5)
    epochs = tab.box("max-epochs").input_value()
    assert float(epochs) > 4
    assert tab.picture() != before
    tab.type("inference-tokens", "70B")
    rest = f"--max-epochs {epochs} --inference-tokens 70B"
    assert_shows_plan(tab, f"--compute 1e25 --unique-tokens 4T {rest}")

    tab.click_map(0.874, 0.499)
    compute, corpus = (tab.box(key).input_value() for key in ("compute", "unique-tokens"))
    assert (number(compute), number(corpus)) == pytest.approx((1e27, 1e12), rel=0.1)
    flags = f"--compute {compute} --unique-tokens {corpus} {rest}"
    assert_shows_plan(tab, flags)
    readout = tab.page.locator("#readout").inner_text()
    assert readout.startswith(tab.facts()["size"])
    assert "token cap binds" in readout

    tab.page.wait_for_url(re.compile(f"unique-tokens={corpus}"))
    picture = tab.picture()
    tab.page.reload()
    tab.settle()
    assert_shows_plan(tab, flags)
    assert tab.picture() == picture

    tab.page.locator("#map").press("ArrowLeft")
    tab.settle()
    assert 0.85 < number(tab.box("compute").input_value()) / number(compute) < 1


def test_the_copies_and_the_saved_files_say_what_the_page_does(tab: Tab, explore: Start) -> None:
    tab.open(
        explore("--dollars 10M --gpu h100 --price 2 --unique-tokens 1T --law lovelace --constant P=0.01")
    )
    flags = tab.copied("command").removeprefix("isoflop plan ")
    assert "P=0.01" in flags
    assert_shows_plan(tab, flags)
    assert eval(tab.copied("Python"), {"isoflop": package}).to_dict() == answer(f"plan {flags}")
    tab.choose("variable", "data_cost_dollars")
    rows = tab.table()
    row = rows[len(rows) // 2 - 5]
    moved = flags.replace("10M", row["dollars"]).replace("1T", row["unique_tokens"])
    assert float(row["data_cost_dollars"]) == pytest.approx(
        answer(f"plan {moved}")["data_cost_dollars"], rel=1e-4
    )
    assert tab.saved("picture").read_bytes().startswith(b"\x89PNG")


def test_every_question_axis_and_variable_can_be_chosen(tab: Tab, explore: Start) -> None:
    tab.open(explore())
    for key in ("variable", "y", "question", "law"):
        for value in tab.box(key).locator("option").evaluate_all("all => all.map(one => one.value)"):
            tab.choose(key, value)
            assert tab.box(key).input_value() == value
            assert tab.page.locator(".problem:visible").count() == 0, value
            if key in ("question", "law") and tab.facts():
                assert_shows_plan(tab, tab.copied("command").removeprefix("isoflop plan "))
        if key == "y":
            tab.choose("y", "unique-tokens")


def test_a_bad_entry_is_explained_and_changes_nothing(tab: Tab, explore: Start) -> None:
    tab.open(explore())
    facts, picture = tab.facts(), tab.picture()
    tab.page.get_by_text("More", exact=True).click()
    for key, text, why in [
        ("unique-tokens", "4 trillion", "is not a number"),
        ("compute", "1e20,1e21", "2 values"),
        ("to.compute", "1e19", "must rise"),
        ("params", "1:1e15:16M", "at most 2048"),
        ("quantiles", "2", "quantiles"),
    ]:
        was = tab.box(key).input_value()
        tab.type(key, text)
        expect(tab.problem(key)).to_contain_text(why)
        assert (tab.box(key).input_value(), tab.facts(), tab.picture()) == (text, facts, picture)
        tab.type(key, was)
        expect(tab.problem(key)).to_be_empty()

    tab.type("requests", "1B")
    expect(tab.problem("requests")).to_contain_text("needs input tokens")
    tab.type("input-tokens", "500")
    assert_shows_plan(tab, "--compute 1e25 --unique-tokens 4T --max-epochs 4 --inference-tokens 500B")


def test_a_bad_entry_holds_no_other_up(tab: Tab, explore: Start) -> None:
    tab.open(explore())
    tab.type("context", "long")
    tab.type("compute", "1e30")
    assert_shows_plan(tab, "--compute 1e30 --unique-tokens 4T --max-epochs 4")
    expect(tab.problem("context")).to_contain_text("'long' is not a number")
    expect(tab.page.locator("svg .beyond")).to_have_count(1)


def test_buttons_and_keys_act_on_what_was_last_entered(tab: Tab, explore: Start) -> None:
    tab.open(explore())
    tab.box("compute").fill("1e20")
    assert "--compute 1e20" in tab.copied("command")
    for _ in range(25):
        tab.page.locator("#map").press("ArrowRight")
    tab.settle()
    assert number(tab.box("compute").input_value()) == pytest.approx(1e21, rel=0.02)


def test_pins_are_compared_and_kept_in_the_address(tab: Tab, explore: Start) -> None:
    tab.open(explore("--compute 1e26 --law besiroglu,kaplan"))
    for compute in ("1e22", "1e23", "1e24"):
        tab.type("compute", compute)
        tab.page.get_by_role("button", name="Pin to compare").click()
    expect(tab.page.get_by_role("button", name="Pin to compare")).to_be_disabled()
    tab.page.wait_for_url(re.compile("(&pin=.*){4}"))
    tab.page.reload()
    tab.settle()
    rows = {
        name: rest
        for name, *rest in (row.split("\t") for row in tab.page.locator("#pins tbody tr").all_inner_texts())
    }
    assert rows["Law"] == ["besiroglu", "kaplan", "besiroglu", "besiroglu", "besiroglu"]
    for law, compute, size in zip(rows["Law"], rows["Compute"], rows["size"], strict=True):
        assert number(size) == rounded(answer(f"plan --law {law} --compute {compute}")["best_params"])
    expect(tab.page.locator("#profile .curve")).to_have_count(5)


def test_a_study_file_gives_the_map_its_axes(tab: Tab, explore: Start) -> None:
    Path("study.toml").write_text(
        'compute = 1e24\ninference-tokens = "0,1T:100T:21"\nmax-memory = "80GB,640GB"'
    )
    tab.open(explore("study.toml"))
    keys = ("x", "y", "from.inference-tokens", "to.max-memory")
    assert [tab.box(key).input_value() for key in keys] == ["inference-tokens", "max-memory", "1T", "640GB"]


@pytest.mark.parametrize("served", [True, False])
def test_a_cube_is_browsed(tab: Tab, explore: Start, served: bool) -> None:
    isoflop(f"sweep {DEMO} -o plain.h5")
    with xarray.open_dataset("plain.h5") as plain:
        plain.transpose().sortby("compute", ascending=False).to_netcdf("study.h5")
    if not served:
        isoflop("explore study.h5 --at repeat_decay=15.4 -o page.html")
        tab.page.context.set_offline(True)
    tab.open(explore("study.h5 --at repeat_decay=15.4") if served else Path("page.html").resolve().as_uri())
    tab.type("at.compute", "1.01e25")
    tab.type("at.inference_tokens", "10t")
    tab.slide("at.unique_tokens", 1)
    at = {
        "compute": 1e25,
        "unique_tokens": 16e12,
        "max_epochs": 4,
        "repeat_decay": 15.4,
        "inference_tokens": 1e13,
    }
    assert_shows_cube(tab, "plain.h5", **at)
    assert answer(tab.copied("command").removeprefix("isoflop "))["unique_tokens"] == 16e12

    tab.click_map(0.999, 0.001)
    at |= {"compute": 1e28, "inference_tokens": 0}
    assert_shows_cube(tab, "plain.h5", **at)
    tab.page.wait_for_url(re.compile("at.compute=1e28"))
    tab.page.reload()
    tab.settle()
    assert_shows_cube(tab, "plain.h5", **at)

    tab.type("at.compute", "1e30")
    expect(tab.problem("at.compute")).to_contain_text("only 1e20 to 1e28")
    with xarray.open_dataset("plain.h5") as plain:
        plane = plain.best_params.sel(unique_tokens=16e12, max_epochs=4, repeat_decay=15.4).transpose()
        saved = [float(row["best_params"] or "nan") for row in tab.table()]
        assert saved == pytest.approx(plane.values.ravel(), rel=1e-8, nan_ok=True)


@pytest.mark.parametrize(
    "study",
    [
        "--compute 1e25",
        "--compute 1e21:1e27:7 --landscape --with band --quantiles 0.1,0.9 --keep-draws --draws 20",
        "--gpus 8 --days 1:30:30:lin --gpu h100 --price 2 --law all",
        "--target-loss 1.5,2,2.5 --landscape --constant alpha=0.3,0.4",
    ],
)
def test_cubes_of_every_shape_show_every_variable(tab: Tab, study: str) -> None:
    isoflop(f"sweep {study} -o cube.h5")
    isoflop("explore cube.h5 -o page.html")
    tab.open(Path("page.html").resolve().as_uri())
    for value in tab.box("variable").locator("option").evaluate_all("all => all.map(one => one.value)"):
        tab.choose("variable", value)
        assert tab.box("variable").input_value() == value
    assert value in tab.table()[0]
    with eval(tab.copied("Python"), {"xarray": xarray}) as point:
        assert number(tab.facts()["Best model size"]) == rounded(point.best_params.item())
    expect(tab.page.locator("#profile .curve")).to_have_count(1 if "landscape" in study else 0)


def test_a_notebook_shows_the_page(tab: Tab) -> None:
    page = package.explore(package.sweep(compute="1e24:1e26:21", unique_tokens=[1e12, 4e12]))
    tab.page.set_content(page._repr_html_())
    frame = tab.page.frame_locator("iframe")
    frame.locator('[id="slider:at.unique_tokens"]').press("ArrowRight")
    expect(frame.locator("#summary")).to_contain_text("319B parameters")
    written = package.explore(compute=[1e24, 1e25], output="page.html")
    assert written.html == Path("page.html").read_text() == package.explore(compute=[1e24, 1e25]).html


def test_a_page_that_loads_hidden_is_drawn_once_it_shows(tab: Tab) -> None:
    cube = package.sweep(compute="1e24:1e26:21", unique_tokens=[1e12, 4e12], landscape=True)
    tab.page.set_content(f"<div hidden>{package.explore(cube)._repr_html_()}</div>")
    frame = tab.page.frame_locator("iframe")
    expect(frame.locator("body")).to_have_attribute("aria-busy", "false")
    tab.page.evaluate("document.querySelector('div').hidden = false")
    tab.page.frames[1].wait_for_function("() => document.querySelector('#map canvas').clientWidth > 300")


def test_names_stay_text(tab: Tab, explore: Start) -> None:
    Path("<").mkdir()
    Path(HOSTILE).write_text((ROOT / "examples/laws/repeats.toml").read_text())
    law = shlex.quote(HOSTILE)
    tab.open(explore(f"--compute 1e21 --params 1B --law {law}"))
    expect(tab.page.locator("#summary h2")).to_contain_text(HOSTILE)
    assert_shows_plan(tab, tab.copied("command").removeprefix("isoflop plan "))

    isoflop(f"sweep --compute 1e21,1e22 --params 1B --law {law},kaplan -o cube.h5")
    with xarray.open_dataset("cube.h5") as cube:
        cube.best_loss.attrs["long_name"] = HOSTILE
        cube.rename(best_tokens="x=1<img src=x onerror=alert(1)>").to_netcdf("renamed.h5")
    isoflop("explore renamed.h5 -o page.html")
    for address in (explore("renamed.h5"), Path("page.html").resolve().as_uri()):
        tab.open(address)
        tab.choose("variable", "x=1<img src=x onerror=alert(1)>")
        expect(tab.page.locator("#summary h2")).to_contain_text(HOSTILE)
        assert HOSTILE in tab.facts()
        assert tab.table()[0]["law"] == HOSTILE
        expect(tab.page.locator("img")).to_have_count(0)


def test_what_cannot_be_explored_is_said() -> None:
    isoflop("sweep --compute 1e20:1e28:1500 --unique-tokens 1T:9T:1000 -o big.h5")
    remedy = re.search(r"25MB; .* as in (--at \S+)", refusal("explore big.h5 -o page.html"))[1]
    assert "fewer values" in refusal("explore --compute 1e20:1e28:1M --unique-tokens 1T:9T:1M -o page.html")
    assert "stored values" in refusal("explore big.h5 --compute 1e25")
    assert ".html" in refusal("explore big.h5 -o page.png")
    assert "--port" in refusal("explore big.h5 -o page.html --port 80")
    assert "needs --gpu" in refusal("explore --price 2")
    assert files() == ["big.h5"]
    isoflop(f"explore big.h5 {remedy} -o page.html")
    assert "--force" in refusal(f"explore big.h5 {remedy} -o page.html")
