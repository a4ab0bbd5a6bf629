"""Results in a notebook, and their reports."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import TypeVar

from . import _native

T = TypeVar("T")


@dataclass(frozen=True)
class Reported:
    """A result that has an HTML report."""

    _page: _native.Page = field(repr=False, compare=False)

    def to_html(self) -> str:
        """The report: one page that works offline."""
        return self._page.html()

    def explore(self, height: int = 860) -> Frame:
        """The report, for a notebook to show in its cell."""
        return Frame(self.to_html(), height)


@dataclass(frozen=True, repr=False)
class Frame:
    page: str
    height: int

    def _repr_html_(self) -> str:
        style = f"width:100%;height:{int(self.height)}px;border:0"
        source = escape(self.page)
        return f'<iframe title="autex" sandbox="allow-scripts" style="{style}" srcdoc="{source}"></iframe>'


def finished(best: T | None, interruption: BaseException | None) -> T:
    """`best`, unless an exception ended the work. That is raised, with `best` as its attribute."""
    if interruption is not None:
        vars(interruption)["best"] = best
        raise interruption
    assert best is not None
    return best


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Only all is 100%."""
    return "100%" if share >= 1 else f"{min(share, 0.9999):.2%}"


def verb(output: object) -> str:
    if isinstance(output, bool):
        return "accepts" if output else "rejects"
    return f"gives {output:.4g}" if isinstance(output, float) else f"gives {output}"


def paragraphs(heading: str, *lines: str) -> str:
    return f"<p><b>{escape(heading)}</b>{''.join(f'<br>{escape(line)}' for line in lines)}</p>"


def picture(svg: str, description: str) -> str:
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    return f'<img alt="{escape(description)}" style="max-width:100%" src="{source}">'


def html_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        style = "text-align:left;overflow-wrap:anywhere"
        return f"<tr>{''.join(f'<{tag} style={style!r}>{escape(it)}</{tag}>' for it in cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"


def text_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
