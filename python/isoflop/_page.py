"""The explorer's page, as an object."""

from __future__ import annotations

import html


class Page:
    """A self-contained page, which a notebook shows. `html` is its text."""

    def __init__(self, text: str) -> None:
        self.html = text

    def _repr_html_(self) -> str:
        # A frame of its own keeps the page and the notebook from touching each other.
        return (
            '<iframe title="isoflop explorer" style="width:100%;height:720px;border:1px solid #d8dce1"'
            ' sandbox="allow-scripts allow-downloads" allow="clipboard-write *"'
            f' srcdoc="{html.escape(self.html)}"></iframe>'
        )

    def __repr__(self) -> str:
        return "<isoflop.Page; show it in a notebook, or give explore() an output>"
