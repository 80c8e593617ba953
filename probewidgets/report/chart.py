"""The figure on a report's first page."""

from dataclasses import dataclass

from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.core.wording import xml_safe
from probewidgets.views import static

MAX_ROWS = 24


@dataclass(frozen=True, slots=True)
class Figure:
    image: Markup
    caption: str


def group_chart(evaluation: Json) -> Figure | None:
    """Accuracy by the first column that groups the cases of an evaluation's view-model."""
    if not evaluation["groupings"] or not evaluation["rate"]["size"]:
        return None
    import altair as alt

    column, groups = (evaluation["groupings"][0][key] for key in ("column", "groups"))
    # A control character in a label makes the SVG renderer abort the whole process.
    rows = [
        {"name": f"{xml_safe(group['name'])} ({group['rate']['size']:,})", **group["rate"]}
        for group in groups
        if group["rate"]["size"]
    ]
    names = alt.Y("name:N", sort=None, title=None, axis=alt.Axis(labelLimit=260, labelPadding=8))
    shares = alt.X(
        "value:Q", title=None, scale={"domain": [0, 1]}, axis={"format": "%", "tickCount": 5}
    )
    by_group = alt.Chart({"values": rows[:MAX_ROWS]}).encode(y=names)
    colour = static.PALETTE[0]
    layers = alt.LayerChart(
        layer=[
            by_group.mark_rule(color=colour, opacity=0.45, strokeWidth=5).encode(
                x="low:Q", x2="high:Q"
            ),
            by_group.mark_circle(color=colour, opacity=1, size=70).encode(x=shares),
            alt.Chart({"values": [evaluation["rate"]]})
            .mark_rule(color=static.PALETTE[-1], strokeDash=[4, 3])
            .encode(x=shares),
        ],
        width=460,
        height={"step": 19},
    )
    which = f", the lowest {MAX_ROWS} of {len(rows)}" if len(rows) > MAX_ROWS else ""
    title = f"Accuracy by {column}{which}"
    caption = (
        f"{title}. Bars are 95% intervals, brackets hold the number of cases, "
        "and the dashed line is the overall accuracy."
    )
    return Figure(static.chart(layers, title), caption)
