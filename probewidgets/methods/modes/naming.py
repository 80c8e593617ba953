"""Names and descriptions of modes, from clues and distinctive words, with no model."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from probewidgets.methods.modes import kinds, words
from probewidgets.methods.modes.evidence import Evidence, Failure


def reason(failure: Failure, clue: str | None = None) -> str:
    """What went wrong in one failure, as far as it bears on its mode."""
    own = failure.clue(clue)
    if own and failure.written and own.feedback != failure.written:
        return f"{own.feedback} {failure.written}"
    found = own or next(iter(failure.clues), None)
    return failure.written or (found and found.feedback) or failure.attempt.verdict.feedback or ""


class Namer:
    """Names groups without a model."""

    def __init__(self, evidence: Evidence) -> None:
        self._failures = list(evidence.failures.values())

    def name(self, members: Sequence[Failure], clue: str | None = None) -> str:
        """The shared clue, or else the words that set the members apart, after any task's name."""
        name = _narrowed(clue, members) if clue else self._from_texts(members)
        tasks = {failure.attempt.case.task for failure in members}
        if len(tasks) == 1 and (task := tasks.pop()):
            return f"{_capital(task.replace('_', ' '))}: {_lower(name)}"
        return name

    def is_loose(self, members: Sequence[Failure]) -> bool:
        """Whether the members have accounts, but no kind of error or phrase runs through them."""
        accounts = _accounts_of(members)
        if not accounts or kinds.kind_of(accounts, self._kinds):
            return False
        shares = words.phrase_shares(accounts)
        return all(shares[phrase] < 0.4 for phrase in words.distinctive(accounts, self._accounts))

    def _from_texts(self, members: Sequence[Failure]) -> str:
        if accounts := _accounts_of(members):
            kind = kinds.kind_of(accounts, self._kinds)
            phrases = words.distinctive(accounts, self._accounts, 2 if kind else 3)
            quotes = ", ".join(f"“{phrase}”" for phrase in phrases)
            if kind:
                return f"{kind} ({quotes})" if quotes else kind
            if quotes:
                return f"Feedback says {quotes}"
        about = words.distinctive([f.attempt.case.question for f in members], self._questions)
        quotes = ", ".join(f"“{phrase}”" for phrase in about[:2])
        if clue := shared_clue(members):
            return f"{clue} ({quotes})" if about else clue
        return f"Questions with {quotes}" if about else "Assorted failures"

    @cached_property
    def _kinds(self) -> dict[str, float]:
        return kinds.kind_shares([failure.written for failure in self._failures if failure.written])

    @cached_property
    def _accounts(self) -> dict[str, float]:
        told = [failure for failure in self._failures if failure.written]
        told = told[:: len(told) // 2000 + 1]
        telling = {word for account in words.without_topic(told) for word in account.split()}
        shares = words.phrase_shares([failure.written or "" for failure in told])
        return {p: share for p, share in shares.items() if words.speaks_of_errors(p, telling)}

    @cached_property
    def _questions(self) -> dict[str, float]:
        return words.phrase_shares([failure.attempt.case.question for failure in self._failures])


def _narrowed(name: str, members: Sequence[Failure]) -> str:
    """A vague clue says more through the finer one that most members have, if there is one."""
    own = (failure.clue(name) for failure in members)
    finer = Counter(clue.finer for clue in own if clue and clue.vague and clue.finer)
    for narrow, count in finer.most_common(1):
        if narrow != name and count >= 0.6 * len(members):
            return f"Mostly {_lower(narrow)}"
    return name


def _accounts_of(members: Sequence[Failure]) -> list[str]:
    """Their written accounts, if most have one."""
    accounts = [failure.written for failure in members if failure.written]
    return accounts if 2 * len(accounts) >= len(members) else []


def shared_clue(members: Sequence[Failure], share: float = 0.6) -> str | None:
    """The narrowest first clue that most members have."""
    firsts = [failure.clues[0] for failure in members if failure.clues]
    for names in ([clue.finer or clue.name for clue in firsts], [clue.name for clue in firsts]):
        for name, count in Counter(names).most_common(1):
            if count >= share * len(members):
                return name
    return None


def describe(members: Sequence[Failure], clue: str | None) -> str:
    """A typical failure, then what else many members have in common."""
    if not members:
        return ""
    typical = reason(members[0], clue)
    if not typical:
        return "There are no responses or feedback, so these are grouped by what they ask."
    own = [found for failure in members if (found := failure.clue(clue))]
    counts = Counter(found.finer for found in own if found.finer and found.finer != clue)
    counts.update(
        other.name
        for failure in members
        for other in failure.clues
        if not other.vague and clue not in (other.name, other.finer or "")
    )
    common = [(name, n) for name, n in counts.most_common(3) if n >= max(2, 0.35 * len(members))]
    shares = "; ".join(f"{_lower(name)} ({n} of {len(members)})" for name, n in common)
    typical = typical if len(typical) <= 300 else typical[:299] + "…"
    tasks = Counter(failure.attempt.case.task for failure in members if failure.attempt.case.task)
    spread = ", ".join(f"{task} {count}" for task, count in tasks.most_common(6))
    sentences = [
        f"Typical: {typical}",
        shares and f"Also seen: {shares}.",
        f"By task: {spread}." * (len(tasks) > 1),
    ]
    return " ".join(filter(None, sentences))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _lower(text: str) -> str:
    return text[:1].lower() + text[1:]
