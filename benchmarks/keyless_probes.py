"""How far known-answer changes reach on a data set, and a keyless search's first probes to read.

python benchmarks/keyless_probes.py QUESTIONS [--model NAME] [--study FILE] [--quick]
python benchmarks/keyless_probes.py LABELLED --classifier
"""

import argparse

from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import probewidgets as pw
from probewidgets.core import frames
from probewidgets.core.records import ProbeRequest
from probewidgets.methods.probes.changes import CHANGES, change
from probewidgets.methods.probes.changes.data import StudyData

SYSTEM = "Answer the question directly in one short sentence."


def print_reach(cases, labels):
    print(f"Cases that each change applies to, of {len(cases)}")
    data = StudyData(cases, labels)
    for name in CHANGES:
        requests = (ProbeRequest("micro", (case,), 0) for case in cases)
        made = sum(
            change(request, {name: CHANGES[name]}, (), data, judged=False).case is not None
            for request in requests
        )
        print(f"  {name}: {made}")


def print_probes(study, budget, shown):
    tree = study.search(budget=budget)
    probes = tree.to_frame().query("origin != 'data'")
    questions = study.to_frame().drop_duplicates("id").set_index("id").question
    print(tree.summary(), probes.change.value_counts(), sep="\n")
    for probe in probes.head(shown).itertuples():
        print(f"\n[{probe.change}] from: {questions[probe.parent]}")
        print(f"{probe.question}\nReference: {probe.reference}")


def print_flips(data):
    """Searches a naive Bayes classifier, which is fitted to the rows whose `split` is `train`."""
    train = data[data["split"] == "train"]
    classifier = make_pipeline(TfidfVectorizer(), MultinomialNB(alpha=0.1))
    classifier.fit(train["question"], train["reference"])
    cases = data[data["split"] == "test"].sample(600, random_state=0)
    study = pw.Study(
        cases[["id", "question", "reference"]],
        model=pw.Function(lambda questions: list(classifier.predict(questions)), batch_size=64),
        model_name="nb",
        embedder=lambda texts: HashingVectorizer(n_features=64).transform(texts).toarray() + 1e-3,
    )
    print(study.evaluate(), study.search(budget=800).to_frame()["change"].value_counts(), sep="\n")
    for mode in study.failure_modes():
        print(f"{mode.name}. {mode.description}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", help="a file with id, question and reference")
    parser.add_argument("--model", help="such as local/HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--study", help="where to keep the answers")
    parser.add_argument("--classifier", action="store_true")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    data = pw.load(options.questions).drop_duplicates("id")
    if options.classifier:
        print_flips(data)
        return
    data = data.filter(
        [
            "id",
            "question",
            "reference",
            "reference_solution",
            "choices",
            "contexts",
            "tools",
            "reference_calls",
        ]
    )
    if options.model:
        model = pw.Endpoint(options.model, system=SYSTEM, max_tokens=16, batch_size=16)
        study = pw.Study(data, model=model, path=options.study)
        print_probes(study, *((32, 5) if options.quick else (160, 50)))
    else:
        labels = pw.Study(data)._workspace.setup.labels
        cases = frames.to_cases(data.head(100) if options.quick else data)
        print_reach(cases, labels.names if labels else ())


if __name__ == "__main__":
    main()
