"""How a JSON object, or one value in it, differs from the expected one."""

import math
from collections.abc import Sequence

from probewidgets.core.parsing.amounts import as_amount
from probewidgets.core.records import Json
from probewidgets.core.structured.fields import Field
from probewidgets.core.structured.objects import Compared
from probewidgets.core.structured.values import accepted, agreement, dates, type_of, words
from probewidgets.methods.attribution.rules.symptoms import Symptom, cause, distinct

MAX_FIELDS = 30
"""Of an object with more wrong fields, the first ones are described."""


def wrong_object(compared: Compared) -> list[Symptom]:
    """A symptom for each wrong field. Any of them may give the failure its card."""
    if compared.problem == "absent":
        feedback = "The response holds no JSON object."
        return [cause("Gives no JSON", "Not valid JSON", feedback=feedback, label="Invalid JSON")]
    if compared.problem == "invalid":
        feedback = f"The response is not valid JSON. {compared.reason}."
        return [cause("Not valid JSON", feedback=feedback, label="Invalid JSON")]
    wrong = [field for field in compared.fields if field.is_wrong][:MAX_FIELDS]
    return distinct(_of_field(field, compared.fields) for field in wrong)


def _of_field(field: Field, all_fields: Sequence[Field]) -> Symptom:
    name, is_item = f"`{field.name}`", bool(field.path) and isinstance(field.path[-1], int)
    within = f"`{field.name.removesuffix('[]')}`" if field.name != "[]" else "the list"
    if field.outcome == "missing":
        label = "Missing Field"
        names = [f"Leaves out an item of {within}" if is_item else f"Leaves out {name}"]
        names.append("Leaves out an item of a list" if is_item else "Leaves out a field")
    elif field.outcome == "extra":
        label = "Extra Field"
        names = [
            f"Adds an item to {within}" if is_item else f"Fills in {name}, which should be empty"
        ]
        if not is_item and not field.is_known:  # The name is the response's own, and is quoted.
            names = [f"Adds a field “{field.name}”"]
        names.append("Adds an item to a list" if is_item else "Adds a value that is not expected")
    elif field.outcome == "type":
        label = "Wrong Type"
        names = [f"{name}: {retyping(field)}", "Gives a field the wrong type"]
    else:
        label = "Wrong Value"
        how = slip(field, all_fields)
        names = [f"{name}: {how}"] * bool(how)
        names += [f"{name}: wrong value", "Gives a field a wrong value"]
    shown = field.given if isinstance(field.given, str) else None
    return cause(*names, feedback=f"{field}.", label=label, quote=shown)


def retyping(field: Field) -> str:
    """Such as `a string instead of a number`."""
    kinds = (type_of(value) for value in (field.given, accepted(field.expected)[0]))
    given, wanted = (f"{'an' if kind[0] in 'ao' else 'a'} {kind}" for kind in kinds)
    return f"{given} instead of {wanted}" if given != wanted else "a type that the schema forbids"


def slip(field: Field, all_fields: Sequence[Field]) -> str | None:
    """How a wrong value relates to the expected one, if in any way that can be named."""
    if field.outcome == "order":
        return "has the items in the wrong order"
    for expected in accepted(field.expected):
        if how := _related(expected, field.given):
            return how
    # Short values such as 1 or true are equal to a neighbour's by chance.
    if len(str(field.given)) < 3 or isinstance(field.given, bool | list | dict):
        return None
    others = (f for f in all_fields if f.path[:-1] == field.path[:-1] and f.path != field.path)
    source = next((f for f in others if agreement(f.expected, field.given) == "same"), None)
    return f"takes the value of `{source.name}`" if source else None


def _related(expected: Json, given: Json) -> str | None:
    if isinstance(expected, list) and isinstance(given, list):
        wanted, found = ({repr(item).casefold() for item in each} for each in (expected, given))
        return "leaves out items" if found < wanted else "adds items" if found > wanted else None
    if (right := dates(expected)) and (ours := dates(given)):
        (year, month, day), answered = right[0], ours[0]
        if answered == (year, day, month) and day != month:
            return "swaps day and month"
        return (
            "has the wrong year" if answered[1:] == (month, day) and answered[0] != year else None
        )
    if (x := _number(expected)) and (y := _number(given)):
        return _of_numbers(x, y)
    if isinstance(expected, str) and isinstance(given, str):
        whole, part = (f" {' '.join(words(text))} " for text in (expected, given))
        if part != whole and part.strip() and whole.strip():
            return "gives only a part" if part in whole else "adds words" if whole in part else None
    return None


def _of_numbers(expected: float, given: float) -> str | None:
    if given == -expected:
        return "has the wrong sign"
    power = math.log10(abs(given)) - math.log10(abs(expected))
    if 1 <= abs(round(power)) <= 9 and abs(power - round(power)) < 1e-9:
        return f"is {10 ** abs(round(power)):,} times too {'large' if power > 0 else 'small'}"
    return "drops the decimals" if expected != given in (round(expected), int(expected)) else None


def _number(value: Json) -> float | None:
    amount = as_amount(value) if isinstance(value, str) else None
    number = amount.value if amount else value
    is_number = amount is not None or type_of(value) == "number"
    return float(number) if is_number and abs(number) < 1e300 else None
