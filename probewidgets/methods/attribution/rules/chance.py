"""Which relations between answers and references are more common than chance would make them.

Some wrong answers are double the reference by accident. To learn how many, each answer is also
compared with rival references that are slightly off, or each wrong option is put in its place.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from probewidgets.core.parsing.responses import visible
from probewidgets.core.records import Attempt
from probewidgets.methods.attribution.rules import choices, quantities
from probewidgets.methods.attribution.rules.arithmetic import steps_in
from probewidgets.methods.attribution.rules.symptoms import Diagnosis, Symptom

LEAST_EXCESS = 2.5
"""A relation must be this many times as common as by chance, so that accidents are a minority."""
_LEVEL = 0.005
"""The significance level of each one-sided Poisson test. About ten relations are tested."""
_FLOOR = 0.1
"""Added to each expected count, since a few rival references may show none by luck."""
_OFFSETS = (-5, -4, -3, 3, 4, 5)
_FACTORS = (Fraction(2, 3), Fraction(3, 4), Fraction(4, 3), Fraction(3, 2))


def chances(attempt: Attempt, diagnosis: Diagnosis) -> dict[str, float]:
    """For each relation that may be a coincidence, its probability in a failure like this one."""
    case = attempt.case
    if diagnosis.numbers:
        answer, right = diagnosis.numbers
        response = visible(attempt.response or "").text
        steps = steps_in(response)

        def among(rivals: Iterable[Fraction]) -> dict[str, float]:
            others = [rival for rival in rivals if rival != answer]
            return _shares(
                [quantities.relations(case.question, response, steps, answer, r) for r in others]
            )

        # Errors are a little off, or off by a factor. A relation must stand out from both.
        near, scaled = among(right + d for d in _OFFSETS), among(right * k for k in _FACTORS)
        return {name: max(near.get(name, 0), scaled.get(name, 0)) for name in near | scaled}
    options = choices.of_case(case)
    if case.reference and len(wanted := choices.letters(case.reference[0], options)) == 1:
        wrong = [text for letter, text in options.items() if letter not in wanted]
        return _shares([choices.between_options(t, options[min(wanted)]) for t in wrong])
    return {}


def _shares(trials: Sequence[Iterable[Symptom]]) -> dict[str, float]:
    counts = Counter(name for each in trials for name in {s.name for s in each if s.may_be_chance})
    return {name: count / len(trials) for name, count in counts.items()}


def beyond_chance(
    diagnoses: Sequence[Diagnosis], sampled_chances: Sequence[Mapping[str, float]]
) -> set[str]:
    """The relations that these failures show too often for chance, from the chances of a sample."""
    from scipy.special import pdtrc

    seen = Counter(s.name for each in diagnoses for s in each.symptoms if s.may_be_chance)
    found = set()
    for name, count in seen.items():
        rate = sum(each.get(name, 0) for each in sampled_chances) / len(sampled_chances)
        expected = rate * len(diagnoses)
        # A very few failures can pass no test, and need none if most of them show the relation.
        is_clear = 2 * count > len(diagnoses) or pdtrc(count - 1, expected + _FLOOR) < _LEVEL
        if is_clear and count >= LEAST_EXCESS * expected:
            found.add(name)
    return found


def leaves_out_a_number(passed: Attempt) -> bool | None:
    """Whether a right response skips a number of the question. None if it shows no working."""
    response = visible(passed.response or "").text
    if not steps_in(response):
        return None
    return bool(quantities.unused_numbers(passed.case.question, response))


def omissions_matter(diagnoses: Sequence[Diagnosis], in_passes: Sequence[bool | None]) -> bool:
    """Whether failures with sound working leave out a number much more often than passes do."""
    sound = [
        d for d in diagnoses if d.numbers and any(s.label == "Result Error" for s in d.symptoms)
    ]
    count = sum(any(s.name == quantities.LEAVES_OUT for s in d.symptoms) for d in sound)
    judged = [each for each in in_passes if each is not None]
    return count * len(judged) >= LEAST_EXCESS * sum(judged) * len(sound)
