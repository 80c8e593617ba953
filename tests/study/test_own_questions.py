import pytest

import probewidgets as pw
from probewidgets.errors import ProbeWarning
from probewidgets.magics import parse_questions
from probewidgets.study.verbs.evaluating import try_cases


@pw.task(n=range(10_000))
def echo(n):
    return f"Say {n}", n


def parrot(question):
    return question.split()[-1]


def test_a_mistyped_answer_leaves_the_solvers_reference_for_every_model():
    study = pw.Study([echo], model=parrot)
    job = study.start_search(budget=4)
    probe = job.wait().to_frame().iloc[0]
    other = study.with_model(lambda question: parrot(question))
    for asked in (study, other):
        with pytest.warns(ProbeWarning, match="verified answer"):
            trial = try_cases(asked._workspace, parse_questions(f"{probe.question} => -1"))
        assert trial.to_frame()[["reference", "score"]].to_numpy().tolist() == [
            [probe.reference, 1]
        ]
    with pytest.warns(ProbeWarning, match="verified answer"):
        job.ask(probe.question, "-1")
        job.wait()
    assert set(study.to_frame(all_models=True)["score"]) == {1}


def test_a_search_grades_an_own_question_by_its_corrected_answer():
    study = pw.Study([echo], model=parrot)
    job = study.start_search(budget=4)
    for reference, score in (("cat", 0), ("dog", 1)):
        job.ask("Please say dog", reference)
        for frame in (job.wait().to_frame(), study.to_frame()):
            own = frame[frame["origin"] == "user"]
            assert own[["reference", "score"]].to_numpy().tolist() == [[reference, score]]
    assert study._workspace.spending()[0].calls == len(study.to_frame())
