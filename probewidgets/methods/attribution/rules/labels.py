"""How a classifier's answer relates to the expected labels."""

from collections.abc import Iterator

from probewidgets.core.applications import (
    Application,
    LabelSet,
    answer_of,
    expected_labels,
    given_labels,
)
from probewidgets.core.parsing.labels import Labels, label_key
from probewidgets.core.records import Attempt
from probewidgets.methods.attribution.rules.symptoms import Symptom, cause, quoted

_ONE_WAY_SHARE = 0.8
"""Two labels share one card, unless this share of their mix-ups go in the same direction."""
_LONGEST_INVENTED = 4
"""Words. A longer answer is a sentence, and not an attempt at a label."""


def wrong_labels(attempt: Attempt, labels: Labels, application: Application) -> list[Symptom]:
    """Empty when the labels are right, so that the failure has another cause."""
    wanted, given = expected_labels(attempt.case, labels), given_labels(attempt, labels)
    if not wanted or given in map(labels.named, attempt.case.reference):
        return []
    answer = answer_of(attempt)
    feedback = f"It answers {quoted(answer)}, and the reference is {quoted(', '.join(wanted))}."
    if given is None:
        return list(_not_labels(attempt, answer, labels, feedback))
    if len(given) > 1 and not labels.several:
        return [cause("Gives several labels", feedback=feedback, label="Several Labels")]
    missing = [name for name in wanted if name not in given]
    extra = [name for name in given if name not in wanted]
    if len(missing) == len(extra) == 1:
        is_mutual, is_overused = (
            _is_mutual(wanted, given, application),
            given in application.overused,
        )
        return _confused(
            missing[0], extra[0], feedback, is_mutual=is_mutual, is_overused=is_overused
        )
    return [
        *(
            cause(
                f"Leaves out {_named(n)}",
                "Leaves out a label",
                feedback=feedback,
                label="Missing Label",
            )
            for n in missing
        ),
        *(
            cause(f"Adds {_named(n)}", "Adds a label", feedback=feedback, label="Extra Label")
            for n in extra
        ),
    ]


def _named(label: str) -> str:
    """A label in curly quotes. It gives a reference away, so `report(texts=False)` hides these."""
    return "“" + label.replace("“", '"').replace("”", '"') + "”"


def _is_mutual(wanted: LabelSet, given: LabelSet, application: Application) -> bool:
    """Whether the model mixes two labels up in both directions.

    Never so if there are only two: false positives and false negatives are always kept apart.
    """
    both = application.confusions[wanted, given], application.confusions[given, wanted]
    is_binary = application.labels is not None and len(application.labels.names) == 2
    return max(both) < _ONE_WAY_SHARE * sum(both) and not is_binary


def _confused(
    wanted: str, given: str, feedback: str, *, is_mutual: bool, is_overused: bool
) -> list[Symptom]:
    """A symptom for the one-way mix-up and one for the two-way, with the truer first.

    Both are given so that two models' cards can be matched when only one of them errs both ways.
    """
    one_way = f"Answers {_named(given)} instead of {_named(wanted)}"
    two_way = "Confuses {} and {}".format(*map(_named, sorted((wanted, given))))
    first, second = (two_way, one_way) if is_mutual else (one_way, two_way)
    wider = [f"Answers {_named(given)} instead of other labels"] * is_overused + [
        "Takes one label for another"
    ]
    return [
        cause(first, *wider, feedback=feedback, label="Wrong Label"),
        Symptom(second, feedback, vague=not is_mutual),
    ]


def _not_labels(attempt: Attempt, answer: str, labels: Labels, feedback: str) -> Iterator[Symptom]:
    mentioned = {name for *_, name in labels.mentions(answer[:2_000])}
    is_brief = 0 < len(answer.split(None, _LONGEST_INVENTED)) <= _LONGEST_INVENTED
    if len(mentioned) > 1 and not labels.several:
        yield cause("Gives several labels", feedback=feedback, label="Several Labels")
    elif is_brief and label_key(answer):
        prompt = label_key(" ".join(turn.text for turn in attempt.case.earlier))
        if label_key(answer) in prompt:  # The prompt may offer a label that no case has.
            yield cause("Gives a label that no case has", feedback=feedback, label="Wrong Label")
        else:
            yield cause("Invents a label", feedback=feedback, label="Invented Label")
    elif not mentioned:
        yield cause("Names none of the labels", feedback=feedback, label="Missing Label")
