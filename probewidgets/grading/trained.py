"""A fine-tuned judge as the grader."""

from dataclasses import dataclass

from probewidgets.core.ports import Helper
from probewidgets.core.predictions import JUDGED_BY, Prediction, Predictor
from probewidgets.core.records import Reply, Verdict
from probewidgets.errors import InputError
from probewidgets.grading import judge, replies
from probewidgets.grading.graders import Grader, Pairs, is_provisional


@dataclass(frozen=True, kw_only=True)
class _Trained(Grader):
    predictor: Predictor

    def without_judge(self, pairs: Pairs) -> list[Verdict]:
        verdicts = super().without_judge(pairs)
        waiting = [at for at, verdict in enumerate(verdicts) if is_provisional(verdict)]
        predictions = self.predictor.predict([pairs[at] for at in waiting])
        for at, prediction in zip(waiting, predictions, strict=True):
            verdicts[at] = self._verdict(prediction, pairs[at][1])
        return verdicts

    def _verdict(self, said: Prediction, reply: Reply) -> Verdict:
        note = f"{JUDGED_BY} {self.predictor.name}, with confidence {said.confidence:.2f}."
        note = f"{said.feedback} {note}" if said.feedback else note
        if said.right is None:  # With a helper it stays provisional, and the helper decides.
            return Verdict("unsure", feedback=note, graded_by=None if self.helper else "model")
        status = "correct" if said.right else replies.shortfall(reply) or "wrong"
        return Verdict(status, float(said.right), None, note, "model")


def by_predictor(predictor: Predictor, helper: Helper | None) -> Grader:
    if not predictor.gives_verdicts:
        raise InputError(
            f"The judge {predictor.name} learned only error labels, so it cannot grade. Pass it to "
            "study.attribute(judge=...), or train it on right and wrong responses with a `score`."
        )
    identity = f"trained:{predictor.name}" + (f"+{judge.VERSION}:{helper.name}" if helper else "")
    how = f"Graded by the fine-tuned judge {predictor.name}."
    return _Trained(identity, judge.before_judging, helper, how=lambda _: how, predictor=predictor)
