"""Pieces of a static summary. They escape their arguments, and pass Jupyter's sanitiser."""

import base64
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.views.cases import shorten

if TYPE_CHECKING:
    import altair as alt

PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b61b8", "#7a7f87")
"""Okabe and Ito's (2008) colours for colour-blind readers, in the order of `--c0` to `--c7`."""

_CELL = Markup('<{0} style="text-align:left;vertical-align:top;padding:2px 10px">{1}</{0}>')


def percent(share: float | None) -> str:
    """A share in whole percent. What is not quite none or all never reads as 0% or 100%."""
    if share is None:
        return "–"
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    step = Decimal("0.1" if 0 < share < 0.01 or 0.99 < share < 1 else 1)
    # The components round a half up, and a report shows their figures beside these.
    return f"{Decimal(100 * share).quantize(step, ROUND_HALF_UP)}%"


def dollars(amount: float) -> str:
    """A sum in dollars and cents. A small one keeps two digits that count."""
    return f"${amount:,.2f}" if not 0 < amount < 0.1 else f"${Decimal(f'{amount:.1e}'):f}"


def interval(fields: Mapping[str, Json]) -> str:
    """The words for the interval of a `rate_json`."""
    return f"95% interval {percent(fields['low'])} to {percent(fields['high'])}"


def rate(fields: Mapping[str, Json]) -> str:
    """The words for a `rate_json`."""
    if not fields["size"]:
        return "no scored cases"
    return f"{percent(fields['value'])} of {counted(fields['size'], 'case')} ({interval(fields)})"


def join(*parts: object) -> Markup:
    """Pieces one after another. Empty ones and None are skipped."""
    return Markup().join(escape(part) for part in parts if part)


def paragraphs(*texts: object) -> Markup:
    """A paragraph for each text that is neither empty nor None."""
    return join(*(Markup("<p>{}</p>").format(text) for text in texts if text))


def with_code(text: str) -> Markup:
    """A sentence, with what stands between backticks shown as code."""
    pieces = enumerate(re.split(r"`([^`\n]+)`", text))
    return join(*(Markup("<code>{}</code>").format(p) if at % 2 else p for at, p in pieces))


def heading(text: object) -> Markup:
    return Markup("<h3>{}</h3>").format(text)


def bullets(items: Iterable[object]) -> Markup:
    listed = join(*(Markup("<li>{}</li>").format(item) for item in items))
    return listed and Markup("<ul>{}</ul>").format(listed)


def details(label: object, *body: object) -> Markup:
    return Markup("<details><summary>{}</summary>{}</details>").format(label, join(*body))


def table(headers: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """A table, or nothing when there are no rows."""

    def line(tag: str, cells: Sequence[object]) -> Markup:
        inner = join(*(_CELL.format(tag, "" if cell is None else cell) for cell in cells))
        return Markup("<tr>{}</tr>").format(inner)

    body = join(*(line("td", row) for row in rows))
    shell = Markup('<table style="margin-left:0"><thead>{}</thead><tbody>{}</tbody></table>')
    return body and shell.format(line("th", headers), body)


def cases(items: Iterable[Mapping[str, Json]]) -> Markup:
    """Each `case_json` as its question, which opens to the rest."""
    line = Markup('<p style="white-space:pre-wrap;margin:2px 0 2px 16px"><b>{}</b> {}</p>')

    def one(item: Mapping[str, Json]) -> Markup:
        texts = {
            "Question": item.get("question"),
            "Reference": " or ".join(item.get("reference", ())),
            "Tool calls": "\n".join(
                f"{call['name']}({call['arguments']})"
                for turn in item.get("trace", ())
                for call in turn.get("calls", ())
            ),
            "Response": item.get("response"),
            "Reason": item.get("feedback"),
        }
        label = f"{item.get('status', 'case')}: {(item.get('question') or item['id'])[:110]}"
        lines = (line.format(name, shorten(text, 1000)) for name, text in texts.items() if text)
        return details(label, *lines)

    return join(*map(one, items))


def chart(figure: "alt.Chart | alt.LayerChart", description: str) -> Markup:
    """An Altair chart as an SVG image, which needs neither scripts nor a network."""
    import vl_convert

    # An image cannot see the page's theme, so it is drawn in a grey that reads on light and dark.
    grey = PALETTE[-1]
    text = {"labelColor": grey, "titleColor": grey, "labelFontSize": 12}
    styled = figure.configure(
        background="transparent",
        font="sans-serif",
        range={"category": list(PALETTE)},
        view={"stroke": None},
        axis={**text, "domain": False, "ticks": False, "gridColor": grey, "gridOpacity": 0.2},
        legend=text,
    )
    svg = vl_convert.vegalite_to_svg(styled.to_dict(), allowed_base_urls=[])
    image = Markup('<img alt="{}" style="max-width:100%" src="data:image/svg+xml;base64,{}">')
    return image.format(description, base64.b64encode(svg.encode()).decode())
