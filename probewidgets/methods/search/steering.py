"""What each way of steering a search stores. It runs on the search's thread, between steps."""

from probewidgets.core.records import Case, Json, ProbeRequest, probe_id
from probewidgets.methods.search.run import Run
from probewidgets.methods.search.selection import Choice
from probewidgets.methods.search.tree import OWN, PROBES_PER_DIG, Node


class Steering:
    """Writes steering steps. `call` identifies the Python call, so that a rerun can skip it."""

    def __init__(self, run: Run) -> None:
        self._run, self._record, self._tree = run, run.record, run.tree

    def pause(self) -> None:
        record = self._record
        if len(self._tree.probes) < record.budget and not record.paused:
            self._store("pause", asked=record.asked)

    def resume(self, *, undo_stop: bool) -> None:
        record = self._record
        if record.paused:
            self._store("resume")
        elif record.budget_before_stop and undo_stop:
            self._store("resume", budget=record.budget_before_stop)

    def stop(self) -> None:
        """Cut the budget to the probes chosen so far."""
        record = self._record
        if len(self._tree.probes) < record.budget:
            before = record.budget_before_stop or record.budget
            self._store("stop", budget=len(self._tree.probes), before=before)

    def set_budget(self, budget: int, call: str) -> None:
        self._store("add", call, budget=budget)

    def dig(self, node: Node, call: str) -> None:
        self._store("dig", call, node=node.id, **self._budget_for(PROBES_PER_DIG))

    def drop(self, node: Node, call: str) -> None:
        self._store("drop", call, node=node.id)

    def ask(self, question: str, reference: str) -> None:
        """Add a person's question to the tree. If it is there already, give it this reference."""
        case = Case(probe_id(question), question, (reference,) if reference else (), origin="user")
        node = self._tree.nodes.get(case.id)
        if node and not reference:
            return
        [proposal] = self._run.planner.propose()([ProbeRequest("user", (case,), 0)], ())
        case = proposal.case or case
        if node:
            self._regrade(node, case)
            return
        if OWN not in self._tree.nodes:
            self._record.append(branches={OWN: "Your questions"})
        self._store("ask", **self._budget_for(1))
        choice = Choice(self._tree.nodes[OWN], "macro")
        self._record.append(moves=[choice.move(case=case.to_json(), change=proposal.change)])

    def _regrade(self, node: Node, case: Case) -> None:
        """Grade the stored response to a question by a new reference."""
        if node.case and node.case.verification == "verified" and node.case.origin != "user":
            return
        node.case = case  # No step is stored: a rerun reads the reference from the study.
        if node.id in self._record.answers:
            for attempt in self._run.sources.evaluate([case]):
                self._record.arrived(attempt)
            self._record.answer_reloads += 1  # So that the next wave is chosen by the new verdict.

    def _store(self, action: str, call: str = "", **fields: Json) -> None:
        record = self._record
        if "budget" in fields:
            fields["asked"] = record.asked
            # A stopped search that makes room for a few answers can still be resumed.
            if (record.budget_before_stop or 0) > fields["budget"]:
                fields["before"] = record.budget_before_stop
        record.append(steering={"action": action, "call": call, **fields})

    def _budget_for(self, answers: int) -> dict[str, Json]:
        """The field that raises the budget to allow this many more answers, if it is too small."""
        needed = len(self._tree.probes) + answers
        return {"budget": needed} if needed > self._record.budget else {}
