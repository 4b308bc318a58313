"""The explorer, in Chromium: from a change of a control to the frame that shows its map."""

import contextlib
import itertools
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Harness, agree, duration

CHANGE = """async ([id, value]) => {
  const control = document.getElementById(id);
  const drawn = new Promise((done) => new MutationObserver(done).observe(
    document.querySelector("#map svg"), { childList: true }));
  const start = performance.now();
  control.value = value;
  control.dispatchEvent(new Event(control.type === "range" ? "input" : "change"));
  await drawn;
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return (performance.now() - start) / 1000;
}"""


@contextlib.contextmanager
def opened(harness: Harness, *words: object) -> Iterator[Any]:
    # The GPU kit has no browser.
    from playwright.sync_api import sync_playwright

    command = [str(word) for word in (harness.build / "isoflop", "explore", "--no-open", *words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            assert server.stdout
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.goto(server.stdout.readline())
            page.wait_for_selector("body[aria-busy=false]")
            yield page
        finally:
            server.terminate()


def change(page: Any, control: str, value: object) -> float:
    seconds = float(page.evaluate(CHANGE, [control, value]))
    page.wait_for_selector("body[aria-busy=false]")
    return seconds


def sliders(harness: Harness) -> Iterator[list[str]]:
    for law in ("besiroglu", "lovelace", "muennighoff"):
        with opened(harness, "--law", law, "--unique-tokens", "4T", "--max-epochs", 4) as page:
            times = [change(page, "slider:max-epochs", stop) for stop in range(0, 80, 2)]
            agree(page.evaluate("explorer.view.values.length"), 200 * 200, "a whole map", 0)
        name = f"the explorer, {law}: a slider's move to a redrawn 200 by 200 map"
        yield [
            name,
            duration(statistics.median(times)),
            "",
            f"the median of 40; the slowest {duration(max(times))}",
        ]


def slowest_slice(harness: Harness, cube: Path) -> tuple[float, str]:
    with opened(harness, cube) as page:
        names = page.evaluate("start.cube.dimensions.map((one) => one.name)")
        times = {}
        for x, y in itertools.combinations(names, 2):
            change(page, "control:x", x)
            times[f"{x} by {y}"] = change(page, "control:y", y)
    return max((seconds, name) for name, seconds in times.items())
