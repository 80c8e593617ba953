"""A person's own questions, with the model's answers."""

from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.methods.evaluation import Trial
from probewidgets.views import static
from probewidgets.views.cases import cases_json
from probewidgets.views.view import Options, View, button


def _data(trial: Trial, options: Options) -> Json:
    return {"cases": cases_json(trial.to_frame(), options.room), "stopped": trial.stopped}


def _summary(data: Json) -> Markup:
    return static.join(static.paragraphs(data["stopped"]), static.cases(data["cases"]["rows"][:20]))


VIEW = View(
    name="trial",
    title="Your questions",
    result=Trial,
    data=_data,
    summary=_summary,
    actions={"overrule": button(Trial.overrule)},
)
