"""What experiments showed, as it is kept in the study file."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from probewidgets.core.records import Json
from probewidgets.errors import StoreError
from probewidgets.methods.experiments.changes import Change
from probewidgets.methods.experiments.parts import Part
from probewidgets.methods.experiments.trials import chance_of

VERSION = 1
Tally = tuple[int, int]
"""How many passed, of how many."""


@dataclass(frozen=True)
class Finding:
    """What was learned about one failure."""

    id: str
    mark: str
    """A digest of the case, so that the finding lapses when its input or reference changes."""
    plain: Tally
    """Of the answers to the case as it is."""
    failing_reply: str | None = None
    change: Change | None = None
    """The change that brings the right answer, if one was proved."""
    changed: Tally = (0, 0)
    passing_reply: str | None = None
    partner: tuple[Part, ...] = ()
    """Other parts, without which the cause does not mislead."""
    simplest: str | None = None
    """For a task, the simplest question found that fails too."""
    complete: bool = True
    """False if failed calls or unsure verdicts left too little to go on."""

    @property
    def steady(self) -> float:
        passed, asked = self.plain
        return 1 - passed / asked if asked else float("nan")

    @property
    def outcome(self) -> Literal["cause", "bad luck", "no cause found", "untested"]:
        if self.change:
            return "cause"
        if not self.complete:
            return "untested"
        return "bad luck" if self.steady < 0.5 else "no cause found"

    def to_json(self) -> Json:
        change = self.change and self.change.to_json()
        return asdict(self) | {"change": change}

    @classmethod
    def from_json(cls, fields: Json) -> "Finding":
        nested = {
            "change": fields["change"] and Change.from_json(fields["change"]),
            "partner": tuple(Part(**part) for part in fields["partner"]),
            **{name: tuple(fields[name]) for name in ("plain", "changed")},
        }
        return cls(**fields | nested)


@dataclass
class Reach:
    """How a change did on cases other than the one that led to it, and how plain repeats did."""

    failures: dict[str, tuple[bool, bool]] = field(default_factory=dict)
    passes: dict[str, tuple[bool, bool]] = field(default_factory=dict)
    """For each id, whether it passed as it is, and whether it passed with the change."""
    unscored: int = 0

    @property
    def is_futile(self) -> bool:
        """Whether it has been tried on enough failures to show a gain, and shows none."""
        gain = sum(changed - plain for plain, changed in self.failures.values())
        return len(self.failures) >= 20 and gain <= 0

    @property
    def helps(self) -> bool:
        """Whether more failures pass with the change than on a plain repeat, beyond chance."""
        size = len(self.failures)
        plain, changed = (sum(pair[side] for pair in self.failures.values()) for side in (0, 1))
        return chance_of((changed, size), (plain, size)) <= 0.05


@dataclass
class Findings:
    """All of one run."""

    by_id: dict[str, Finding] = field(default_factory=dict)
    reaches: dict[Change, Reach] = field(default_factory=dict)
    answers: int = 0
    stopped: str | None = None

    def causes(self) -> dict[Change, list[Finding]]:
        """The failures that each change was proved for, the most first."""
        grouped: dict[Change, list[Finding]] = {change: [] for change in list(self.reaches)}
        for finding in list(self.by_id.values()):
            if finding.change:
                grouped.setdefault(finding.change, []).append(finding)
        return dict(sorted(grouped.items(), key=lambda pair: -len(pair[1])))

    def to_json(self) -> Json:
        return {
            "version": VERSION,
            "findings": [finding.to_json() for finding in self.by_id.values()],
            "reaches": [[change.to_json(), asdict(r)] for change, r in self.reaches.items()],
            "answers": self.answers,
            "stopped": self.stopped,
        }

    @classmethod
    def from_json(cls, fields: Json) -> "Findings":
        if fields["version"] > VERSION:
            raise StoreError("A newer probewidgets ran these experiments. Upgrade to read them.")
        return cls(
            {each["id"]: Finding.from_json(each) for each in fields["findings"]},
            {Change.from_json(change): Reach(**reach) for change, reach in fields["reaches"]},
            fields["answers"],
            fields["stopped"],
        )
