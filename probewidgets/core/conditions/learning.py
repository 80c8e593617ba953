"""Learns which conditions on a task's inputs bring failure, and keeps the rivals that fit too.

A hypothesis says that cases fail at one rate where up to three conditions hold, and at a lower
rate elsewhere. Its score is its log posterior odds against one rate everywhere: the Bayes factor
under Jeffreys priors, less a cost for each condition. That models the outcome given the input, so
it holds for probes that were chosen by earlier outcomes. The best are found by beam search, as in
CN2 (Clark and Niblett, 1989, "The CN2 induction algorithm").
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from probewidgets.core.conditions.condition import QUESTION, Condition, Mask
from probewidgets.core.conditions.inputs import Inputs
from probewidgets.core.conditions.measures import MEASURES

MAX_CONDITIONS = 3
MAX_COMBINED = 4
"""Terms are tried of this many numeric parameters: those with the most different values."""
MAX_LEVELS = 7
"""A parameter with no more values than this is taken for a level, whose digits mean nothing."""
_RIVALS = 12
_BEAM = 5
_ROUNDS = 4
_CUTS, _FINE_CUTS = 8, 48
_MAX_CATEGORIES = 60
_MAX_WORDS = 40
_BOUND_COST, _PARAMETER_COST, _TERM_COST, _TEXT_COST = 2.25, 0.75, 2.0, 4.5
"""Negative log priors, set so that random failures seldom give a hypothesis with a score over 0."""


@dataclass(frozen=True)
class Hypothesis:
    """Conditions that hold together, and the log odds that failures gather under them."""

    conditions: tuple[Condition, ...]
    score: float


@dataclass(frozen=True)
class _Options:
    """The single conditions that a rule can be made of, as parallel arrays.

    Each is a range of one column, from `low` to `high`, unless it is in `ready`.
    """

    columns: np.ndarray
    low: np.ndarray
    high: np.ndarray
    costs: np.ndarray
    bits: np.ndarray
    """The cases that meet each, packed so that counting them is fast."""
    ready: Sequence[Condition] = ()
    """Conditions on categories and words, which are the first options."""


class Learner:
    """Fits hypotheses to some cases of one task."""

    def __init__(self, inputs: Inputs) -> None:
        from scipy.special import gammaln

        self._inputs = inputs
        described = [(*each, inputs.numbers(each[0])) for each in _quantities(inputs)]
        varied = [each for each in described if (each[3] > np.fmin.reduce(each[3])).any()]
        self._names = [each[0] for each in varied]
        self._costs = np.array([each[1] for each in varied], float)
        self._divisors = np.array([each[2] for each in varied], int)
        self._numbers = np.array([each[3] for each in varied]).reshape(len(varied), inputs.size)
        counts = np.arange(inputs.size + 1)
        self._halves, self._wholes = gammaln(counts + 0.5), gammaln(counts + 1) + math.log(math.pi)

    def rivals(self, failed: Mask, among: Mask, *, cover: float = 0) -> list[Hypothesis]:
        """The best first, for the cases `among`. Each holds for a `cover` share of the failures."""
        failed = failed & among
        if not failed.any() or failed.sum() == among.sum():
            return []
        options = self._options(failed, among)
        if not len(options.costs):
            return []
        found = self._beam_search(options, failed, among, cover)
        rivals = [
            Hypothesis(tuple(self._condition(options, at) for at in rule), score)
            for rule, score in found
        ]
        refined = [self._refined(each, failed, among, cover) for each in rivals[:3]]
        distinct = {each.conditions: each for each in [*refined, *rivals[3:]]}
        return sorted(distinct.values(), key=lambda each: -each.score)

    def _beam_search(
        self, options: _Options, failed: Mask, among: Mask, cover: float
    ) -> list[tuple[tuple[int, ...], float]]:
        """Each round adds a condition to the best rules, or swaps one of theirs for a better."""
        everyone = _packed(among)

        @cache
        def extended(rule: tuple[int, ...]) -> np.ndarray:
            within = np.bitwise_and.reduce([everyone, *options.bits[list(rule)]])
            scores = self._scores(options, within, failed, among, cover)
            for at in rule:
                scores[options.columns == options.columns[at]] = -np.inf
            return np.asarray(scores - options.costs[list(rule)].sum())

        singles = extended(())
        order = np.argsort(-singles, kind="stable")
        leaders = order[np.sort(np.unique(options.columns[order], return_index=True)[1])]
        found: dict[tuple[int, ...], float] = {(int(at),): singles[at] for at in leaders[:_RIVALS]}
        # A rule on two parameters may be best although each alone fits worse than some term. So
        # the two best parameters are always in the first beam.
        plain = [at for at in leaders if self._is_parameter(options, at)][:2]
        beam = [*list(found)[:_BEAM], *((int(at),) for at in plain)]
        tried: set[tuple[int, ...]] = {()}
        for _ in range(_ROUNDS):
            shorter = [rule[:at] + rule[at + 1 :] for rule in beam for at in range(len(rule))]
            grown = {}
            for rule in [*beam, *shorter]:
                if rule not in tried and len(rule) < MAX_CONDITIONS:
                    tried.add(rule)
                    best = int((scores := extended(rule)).argmax())
                    # Keep the longer rule only if it scores higher than the shorter one.
                    if scores[best] > extended(rule[:-1])[rule[-1]]:
                        grown[tuple(sorted((*rule, best)))] = scores[best]
            found |= grown
            beam = sorted(grown, key=lambda rule: -found[rule])[:_BEAM]
        ranked = sorted(found.items(), key=lambda item: -item[1])[:_RIVALS]
        return [(rule, float(score)) for rule, score in ranked if score > -np.inf]

    def _refined(self, rough: Hypothesis, failed: Mask, among: Mask, cover: float) -> Hypothesis:
        """With each range's ends chosen again, from finer cuts."""
        conditions, score = list(rough.conditions), rough.score
        for place, each in enumerate(rough.conditions):
            if each.values or each.word or self._divisors[self._names.index(each.column)]:
                continue
            within = among & self._inputs.mask(*conditions[:place], *conditions[place + 1 :])
            column = np.array([self._names.index(each.column)])
            options = self._ranges(column, failed & within, _FINE_CUTS)
            inside = within & self._inputs.mask(each)
            bounds = 1 + (each.low is not None and each.high is not None)
            cost = self._costs[column[0]] + _bounds_cost(bounds, each.low == each.high)
            before = self._evidence((inside & failed).sum(), inside.sum(), failed, among) - cost
            scores = self._scores(options, _packed(within), failed, among, cover)
            if (gain := float(scores.max() - before)) > 1e-9:
                conditions[place] = self._condition(options, int(scores.argmax()))
                score += gain
        return Hypothesis(tuple(conditions), score)

    def _scores(
        self, options: _Options, within: np.ndarray, failed: Mask, among: Mask, cover: float
    ) -> np.ndarray:
        hits, sizes = (
            np.bitwise_count(options.bits & cases).sum(axis=1, dtype=int)
            for cases in (within & _packed(failed), within)
        )
        usable = (hits * among.sum() > sizes * failed.sum()) & (hits >= cover * failed.sum())
        return np.where(usable, self._evidence(hits, sizes, failed, among) - options.costs, -np.inf)

    def _evidence(
        self, hits: np.ndarray, sizes: np.ndarray, failed: Mask, among: Mask
    ) -> np.ndarray:
        """The log Bayes factor for a failure rate of their own in regions of these counts."""

        def marginal(k: np.ndarray | np.integer, n: np.ndarray | np.integer) -> np.ndarray:
            return np.asarray(self._halves[k] + self._halves[n - k] - self._wholes[n])

        failures, total = failed.sum(), among.sum()
        split = marginal(hits, sizes) + marginal(failures - hits, total - sizes)
        return np.asarray(split - marginal(failures, total))

    def _options(self, failed: Mask, among: Mask) -> _Options:
        listed = list(_categories_and_words(self._inputs, failed, among))
        names = [each.word or each.column for each, _, _ in listed]
        unused = np.zeros(len(listed))
        ready = _Options(
            np.array([-1 - names.index(name) for name in names], int),
            unused,
            unused,
            np.array([cost for _, cost, _ in listed]),
            _packed(np.array([mask for _, _, mask in listed], bool).reshape(-1, len(failed))),
        )
        ranges = self._ranges(np.flatnonzero(self._divisors == 0), failed, _CUTS)
        parts = ready, ranges, self._remainders(failed)
        columns, low, high, costs, bits = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("columns", "low", "high", "costs", "bits")
        )
        return _Options(columns, low, high, costs, bits, [each for each, _, _ in listed])

    def _ranges(self, columns: np.ndarray, failed: Mask, count: int) -> _Options:
        """Between any two of some failures' values, and open at either end."""
        numbers = self._numbers[columns]
        ordered = np.sort(numbers[:, failed], axis=1)
        cuts = ordered[:, np.unique(np.linspace(0, failed.sum() - 1, count).round().astype(int))]
        edge = np.full((len(columns), 1), np.inf)
        lows, highs = np.hstack([-edge, cuts]), np.hstack([cuts, edge])
        first, last = np.triu_indices(lows.shape[1], -1)
        bounded = (first > 0) | (last < cuts.shape[1])
        first, last = first[bounded], last[bounded]
        above = _packed(numbers[:, None, :] >= lows[:, :, None])
        below = _packed(numbers[:, None, :] <= highs[:, :, None])
        bits = (above[:, first] & below[:, last]).reshape(-1, above.shape[-1])
        low, high = lows[:, first].ravel(), highs[:, last].ravel()
        columns = np.repeat(columns, len(first))
        bounds = _bounds_cost(np.isfinite(low).astype(int) + np.isfinite(high), low == high)
        return _Options(columns, low, high, self._costs[columns] + bounds, bits)

    def _remainders(self, failed: Mask) -> _Options:
        """A multiple, no multiple, or the remainder that is commonest among the failures."""
        columns = np.flatnonzero(self._divisors)
        numbers = self._numbers[columns]
        common = np.array([np.bincount(row).argmax() for row in numbers[:, failed].astype(int)])
        zero, surprise = np.zeros(len(columns)), np.log(self._divisors[columns])
        masks = np.vstack([numbers == 0, numbers >= 1, numbers == common[:, None]])
        return _Options(
            np.tile(columns, 3),
            np.concatenate([zero, zero + 1, common]),
            np.concatenate([zero, zero + np.inf, common]),
            np.tile(self._costs[columns], 3) + np.concatenate([zero, surprise, surprise]),
            _packed(masks),
        )

    def _is_parameter(self, options: _Options, at: int) -> bool:
        column = options.columns[at]
        return bool(column >= 0 and self._names[column] in self._inputs.parameters)

    def _condition(self, options: _Options, at: int) -> Condition:
        if at < len(options.ready):
            return options.ready[at]
        low, high = (_plain(float(end[at])) for end in (options.low, options.high))
        return Condition(self._names[options.columns[at]], low, high)


def _quantities(inputs: Inputs) -> Iterator[tuple[str, float, int]]:
    """The name, cost and divisor of each number that a condition could be about."""
    numeric = {name: each for name, each in inputs.parameters.items() if each.dtype.kind in "if"}
    yield from ((name, _PARAMETER_COST, 0) for name in numeric)
    variety = {name: len(np.unique(column)) for name, column in numeric.items()}
    combined = set(sorted(numeric, key=lambda name: -variety[name])[:MAX_COMBINED])
    largest = {name: abs(numeric[name]).max() for name in combined}
    for term in inputs.terms.values():
        usable = combined.issuperset(term.parameters) and inputs.can_compute(term)
        if usable and term.needs_integers:
            usable = max(variety[name] for name in term.parameters) > MAX_LEVELS
        if usable and 2 * term.divisor <= max(largest[name] for name in term.parameters):
            choices = math.comb(len(combined), len(term.parameters))
            yield term.name, _TERM_COST + term.cost + math.log(choices) / 2, term.divisor
    yield from ((name, _TEXT_COST, 0) for name in MEASURES if name.endswith(QUESTION))


def _categories_and_words(
    inputs: Inputs, failed: Mask, among: Mask
) -> Iterator[tuple[Condition, float, Mask]]:
    for name, column in inputs.parameters.items():
        if column.dtype.kind != "O":
            continue
        values, codes = np.unique(column, return_inverse=True)
        rates = np.bincount(codes, failed) / (np.bincount(codes, among) + 0.5)
        worst = np.argsort(-rates, kind="stable")
        for count in range(1, min(5, len(values)) if len(values) <= _MAX_CATEGORIES else 2):
            condition = Condition(name, values=tuple(sorted(values[worst[:count]])))
            cost = _PARAMETER_COST + math.log(math.comb(len(values), count))
            yield condition, cost, np.isin(codes, worst[:count])
    places, matrix = inputs.text.words(QUESTION)
    hits, sizes = failed.astype(float) @ matrix, among.astype(float) @ matrix
    excess = hits - sizes * failed.sum() / among.sum()
    words = sorted((-excess[at], word) for word, at in places.items() if excess[at] > 1e-9)
    for _, word in words[:_MAX_WORDS]:
        condition = Condition(QUESTION, word=word)
        yield condition, _TEXT_COST + math.log(len(words)), inputs.mask(condition)


def _bounds_cost(bounds: np.ndarray | int, equal: np.ndarray | bool) -> np.ndarray:
    return np.where(equal, 1.5, bounds) * _BOUND_COST


def _plain(number: float) -> float | None:
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() else number


def _packed(masks: np.ndarray) -> np.ndarray:
    """The last axis as bits, 64 to a word."""
    packed = np.zeros((*masks.shape[:-1], -(-masks.shape[-1] // 64) * 8), np.uint8)
    packed[..., : -(-masks.shape[-1] // 8)] = np.packbits(masks, axis=-1)
    return packed.view(np.uint64)
