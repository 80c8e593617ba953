"""The "Check the test" cards: failures that may be no fault of the model."""

from collections.abc import Mapping

from probewidgets.methods.modes.evidence import Cause, Failure, Key

_CARDS = {
    "reference": (
        "Check the test: the reference may be wrong",
        "Other models agree on another answer, or the helper found the reference to be wrong.",
        "Correct each reference, or leave the case out.",
    ),
    "question": (
        "Check the test: the question may be unclear",
        "The helper found the question so ambiguous or incomplete that the response's reading is "
        "as good as the intended one.",
        "Reword each question in your data, or leave the case out.",
    ),
    "grader": (
        "Check the test: the answer may be right",
        "The response was scored as wrong, but was then judged to be right.",
        "Mark each as not a failure, or change the grader.",
    ),
}


def faults_of_the_test(failures: Mapping[Key, Failure]) -> list[Cause]:
    """A cause for each part of the test that some failure is blamed on."""
    causes = []
    for part, (name, description, fix) in _CARDS.items():
        if reasons := {key: f.doubt for key, f in failures.items() if f.fault == part}:
            causes.append(Cause(f"test/{part}", name, description, reasons, "test", fix=fix))
    return causes
