"""Two JSON values compared field by field."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from probewidgets.core.records import Json
from probewidgets.core.structured import schemas
from probewidgets.core.structured.values import accepted, agreement, is_blank, type_of, written
from probewidgets.core.wording import xml_safe

Path: TypeAlias = tuple[str | int, ...]
Outcome: TypeAlias = Literal[
    "same", "unsure", "missing", "extra", "value", "type", "order", "not allowed"
]
"""`not allowed` is a value that breaks the schema in another way than by its type."""

MAX_DEPTH = 30
MAX_PAIRINGS = 2_500
"""Where two lists leave more ways to pair their unequal items, these are paired in order."""


@dataclass(frozen=True, slots=True)
class Field:
    """One value of an object. A list of scalars is one field."""

    path: Path
    outcome: Outcome
    expected: Json = None
    given: Json = None
    is_known: bool = True
    """False for a name that only the response has."""

    @property
    def is_wrong(self) -> bool:
        return self.outcome not in ("same", "unsure")

    @property
    def name(self) -> str:
        """Such as `items[].price`: the same for every item of a list."""
        return _path_text(self.path, numbered=False)

    @property
    def place(self) -> str:
        """Such as `items[2].price`."""
        return _path_text(self.path, numbered=True)

    def __str__(self) -> str:
        if self.outcome == "missing":
            wanted = "" if self.expected is None else f"; expected {written(self.expected)}"
            return f"`{self.place}` is missing{wanted}"
        given = f"`{self.place}` is {written(self.given)}"
        if self.outcome == "extra":
            return f"{given}, and is not expected"
        if self.outcome == "not allowed":
            return f"{given}, which the schema does not allow"
        return f"{given}; expected {written(self.expected)}"


@dataclass(frozen=True, slots=True)
class Comparer:
    """How strictly values are compared."""

    strict: bool = False
    """See `agreement`. An empty text or list is then not the same as null."""
    ordered: bool = False
    """Whether the order of every list counts. That of a list of numbers always does."""

    def fields(
        self, expected: Json, given: Json, schema: Json = None, path: Path = ()
    ) -> list[Field]:
        """Every field of either value, against the accepted value that is nearest."""
        options = accepted(expected)
        if given is not None:
            options = [option for option in options if option is not None] or options
        found = min((self._fields(each, given, schema, path) for each in options), key=distance)
        if len(options) > 1 and len(found) == 1 and found[0].path == path:
            return [replace(found[0], expected={"any_of": options})]
        return found

    def _fields(self, expected: Json, given: Json, schema: Json, path: Path) -> list[Field]:
        if len(path) >= MAX_DEPTH:
            return [Field(path, "same" if expected == given else "unsure", expected, given)]
        if isinstance(expected, dict) and isinstance(given, dict):
            return list(self._of_objects(expected, given, schema, path))
        if isinstance(expected, list) and isinstance(given, list):
            return self._of_lists(expected, given, schemas.of_items(schema), path)
        return [Field(path, self._of_values(expected, given, schema), expected, given)]

    def _of_values(self, expected: Json, given: Json, schema: Json) -> Outcome:
        if self._is_nothing(expected) or self._is_nothing(given):
            if self._is_nothing(expected):
                is_default = schemas.is_default(given, schema)
                return "same" if self._is_nothing(given) or is_default else "extra"
            return "missing"
        if isinstance(expected, dict | list) or isinstance(given, dict | list):
            return "type"
        if type_of(expected) == type_of(given) and expected == given:
            return "same"
        if fault := schemas.fault(given, schema):
            return fault
        retyped = type_of(expected) != type_of(given)
        # Where the schema allows the given type, it is the reference that was written loosely.
        strict = self.strict and not (retyped and schemas.types(schema))
        agrees = agreement(expected, given, strict=strict)
        return agrees if agrees != "different" else "type" if retyped and strict else "value"

    def _of_objects(
        self, expected: Mapping[str, Json], given: Mapping[str, Json], schema: Json, path: Path
    ) -> Iterator[Field]:
        for key, wanted in expected.items():
            inner, at = schemas.of_property(schema, key), (*path, key)
            is_blank_option = given.get(key) == "" and None in accepted(wanted)
            if given.get(key) is not None and not is_blank_option:
                yield from self.fields(wanted, given[key], inner, at)
                continue
            optional = any(
                self._is_nothing(each) or schemas.is_default(each, inner)
                for each in accepted(wanted)
            )
            required = key not in given and key in schemas.required(schema)
            yield Field(at, "same" if optional and not required else "missing", wanted)
        for key, value in given.items():
            is_default = schemas.is_default(value, schemas.of_property(schema, key))
            if key not in expected and not self._is_nothing(value) and not is_default:
                yield Field((*path, key), "extra", None, value, is_known=False)

    def _of_lists(
        self, expected: Sequence[Json], given: Sequence[Json], schema: Json, path: Path
    ) -> list[Field]:
        in_order = [
            field
            for at, pair in enumerate(zip(expected, given, strict=False))
            for field in self.fields(*pair, schema, (*path, at))
        ]
        nested = any(isinstance(v, dict | list) for each in expected for v in accepted(each))
        found = in_order
        if len(expected) != len(given) or any(field.is_wrong for field in in_order):
            found = self._in_any_order(expected, given, schema, path)
            numeric = all(type_of(item) == "number" for item in expected)
            if (self.ordered or numeric) and not any(field.is_wrong for field in found):
                return [Field(path, "order", expected, given)]
        if nested:
            return found
        outcomes = {field.outcome for field in found} - {"same"} or {"same"}
        alone = len(outcomes) == 1 and not outcomes & {"missing", "extra"}
        outcome = outcomes.pop() if alone else "value" if given else "missing"
        return [Field(path, outcome, expected, given)]

    def _in_any_order(
        self, expected: Sequence[Json], given: Sequence[Json], schema: Json, path: Path
    ) -> list[Field]:
        """Identical items are paired first, then the nearest."""
        places: dict[str, list[int]] = {}
        for at in reversed(range(len(given))):
            places.setdefault(repr(given[at]), []).append(at)
        partner = {at: free.pop() for at, v in enumerate(expected) if (free := places.get(repr(v)))}
        wanted = [at for at in range(len(expected)) if at not in partner]
        spare = sorted(at for free in places.values() for at in free)
        if len(wanted) * len(spare) > MAX_PAIRINGS:
            partner |= dict(zip(wanted, spare, strict=False))
        else:
            costs = [
                [distance(self.fields(expected[a], given[b], schema, (*path, a))) for b in spare]
                for a in wanted
            ]
            partner |= {wanted[a]: spare[b] for a, b in cheapest_pairs(costs)}
        found = []
        for at, item in enumerate(expected):
            if at in partner:
                found += self.fields(item, given[partner[at]], schema, (*path, at))
            else:
                found.append(Field((*path, at), "missing", item))
        unpaired = sorted(set(spare) - set(partner.values()))
        return found + [Field((*path, at), "extra", None, given[at]) for at in unpaired]

    def _is_nothing(self, value: Json) -> bool:
        return value is None if self.strict else is_blank(value)


def leaves(field: Field) -> list[Field]:
    """The fields inside an object, or a list of objects, that is wrong as a whole."""
    side = "given" if field.outcome == "extra" else "expected"
    value = accepted(getattr(field, side))[0]
    has_objects = isinstance(value, list) and any(isinstance(item, dict) for item in value)
    if not (has_objects or (isinstance(value, dict) and value)) or len(field.path) >= MAX_DEPTH:
        return [field]
    parts = enumerate(value) if has_objects else value.items()
    inner = (Field((*field.path, key), field.outcome, **{side: part}) for key, part in parts)
    return [leaf for each in inner for leaf in leaves(each)]


def distance(fields: Sequence[Field]) -> float:
    """0 for equal values. Any wrong field costs much, so that whole matches are found first."""
    wrong = sum(field.is_wrong for field in fields)
    return 1_000 * bool(wrong) + wrong + 0.001 * sum(f.outcome == "unsure" for f in fields)


def cheapest_pairs(costs: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """Rows paired with columns, one to one, at the least total cost."""
    if not costs or not costs[0]:
        return []
    if len(costs) == len(costs[0]) == 1:
        return [(0, 0)]
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(costs)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def told(fields: Sequence[Field], most: int = 3) -> str:
    """The first few fields that differ, as sentences."""
    differing = [f for f in fields if f.is_wrong] or [f for f in fields if f.outcome == "unsure"]
    more = f" {len(differing) - most} more differ." if len(differing) > most else ""
    return " ".join(f"{field}." for field in differing[:most]) + more


def _path_text(path: Path, *, numbered: bool) -> str:
    steps = (
        f".{step[:60]}" if isinstance(step, str) else f"[{step if numbered else ''}]"
        for step in path
    )
    return xml_safe("".join(steps).removeprefix(".")) or "(whole)"
