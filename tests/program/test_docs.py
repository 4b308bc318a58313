"""The commands in the tutorial and the README give what they show, and the docs' links lead somewhere."""

import re
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import ROOT, isoflop

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_commands_print_what_is_shown(page: str, explore: Callable[..., str]) -> None:
    Path("run.toml").write_text(blocks("docs/tutorial.md", "toml")[0])
    commands = re.split(r"^\$ (?:build/)?isoflop ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]
    assert commands
    for command in commands:
        arguments, shown = command.split("\n", 1)
        if arguments.startswith("explore") and " -o " not in arguments:
            assert explore(arguments.removeprefix("explore")).startswith("http://127.0.0.1:")
            continue
        printed = isoflop(arguments)
        assert re.fullmatch("(?:.*\n)*".join(map(re.escape, shown.split("...\n"))), printed), printed
        assert all(Path(name).stat().st_size > 0 for name in re.findall(r" -o (\S+)", arguments))


def test_the_readmes_python_gives_what_it_says() -> None:
    code, said = blocks("README.md", "python")[0].strip().split("  # ")
    *lines, last = code.splitlines()
    names: dict[str, object] = {}
    exec("\n".join(lines), names)
    assert f"{eval(last, names):.3g}" == f"{float(said):.3g}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page: Path) -> None:
    for name, anchor in re.findall(r"\]\(([^)#\s]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
