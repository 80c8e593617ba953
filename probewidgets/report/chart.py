"""The figure on a report's first page."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.core.wording import xml_safe
from probewidgets.views import static

if TYPE_CHECKING:
    import altair as alt

MAX_ROWS = 24
_WIDTHS = ((260, 460), (170, 160))
"""Pixels for the labels and for the bars: on a wide screen, and on a narrow one."""


@dataclass(frozen=True, slots=True)
class Figure:
    image: Markup
    narrow_image: Markup
    """For a phone, where the other one would shrink until its labels could not be read."""
    caption: str


def group_chart(evaluation: Json) -> Figure | None:
    """Accuracy by the first column that groups the cases of an evaluation's view-model."""
    if not evaluation["groupings"] or not evaluation["rate"]["size"]:
        return None
    column, groups = (evaluation["groupings"][0][key] for key in ("column", "groups"))
    # A control character in a label makes the SVG renderer abort the whole process.
    rows = [
        {"name": f"{xml_safe(group['name'])} ({group['rate']['size']:,})", **group["rate"]}
        for group in groups
        if group["rate"]["size"]
    ]
    which = f", the lowest {MAX_ROWS} of {len(rows)}" if len(rows) > MAX_ROWS else ""
    title = f"Accuracy by {column}{which}"
    caption = (
        f"{title}. Bars are 95% intervals, brackets hold the number of cases, "
        "and the dashed line is the overall accuracy."
    )
    wide, narrow = (
        static.chart(_chart(rows, evaluation["rate"], *widths), title) for widths in _WIDTHS
    )
    return Figure(wide, narrow, caption)


def _chart(rows: list[Json], overall: Json, label_width: int, width: int) -> "alt.LayerChart":
    import altair as alt

    names = alt.Y(
        "name:N", sort=None, title=None, axis=alt.Axis(labelLimit=label_width, labelPadding=8)
    )
    shares = alt.X(
        "value:Q",
        title=None,
        scale={"domain": [0, 1]},
        axis={"format": "%", "tickCount": width // 80},
    )
    by_group = alt.Chart({"values": rows[:MAX_ROWS]}).encode(y=names)
    colour = static.PALETTE[0]
    return alt.LayerChart(
        layer=[
            by_group.mark_rule(color=colour, opacity=0.45, strokeWidth=5).encode(
                x="low:Q", x2="high:Q"
            ),
            by_group.mark_circle(color=colour, opacity=1, size=70).encode(x=shares),
            alt.Chart({"values": [overall]})
            .mark_rule(color=static.PALETTE[-1], strokeDash=[4, 3])
            .encode(x=shares),
        ],
        width=width,
        height={"step": 19},
    )
