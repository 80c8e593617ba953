"""Which of a table's columns is the question, the reference, and so on."""

import re
from collections.abc import Mapping

from probewidgets.core.frames import COLUMNS, OPTIONAL_COLUMNS
from probewidgets.errors import InputError
from probewidgets.readers import transcripts
from probewidgets.readers.scores import holds_scores
from probewidgets.readers.table import Table, aside

WIDE = "score:"
_PATH = 1000
"""A longer cell holds an image itself, and not where to find it."""

# After a role's own name come tiers of other names. The first tier that is there counts.
_OTHER_NAMES: dict[str, tuple[str, ...]] = {
    "id": (
        "case_id question_id sample_id example_id item_id custom_id doc_id unique_id uid qid",
        "task_id",
    ),
    "question": (
        "prompt input query problem instruction user_input input_text question_text",
        "questions prompts inputs text",
        "messages conversation conversations",
    ),
    "reference": (
        "answer answers target gold expected ideal references ground_truth correct_answer "
        "gold_answer expected_answer expected_output reference_answer accepted_answers "
        "answer_key final_answer ground_truths",
        "label solution",
    ),
    "response": (
        "output completion prediction generation reply model_answer model_output model_response "
        "actual_output predicted_answer generated_text",
    ),
    "score": (
        "correct is_correct passed pass success exact_match acc",
        "result grade verdict outcome",
    ),
    "model": ("model_name model_id llm",),
    "choices": ("options",),
    "repeat": ("epoch",),
}
# A column has one of these roles only if its cells fit. The first name that fits counts.
_TRANSCRIPT_NAMES = {
    "messages": "messages conversation conversations turns chat",
    "trace": "trace trajectory",
    "contexts": "contexts retrieved_contexts retrieval_context retrieved_documents passages "
    "reference_contexts",
    "images": "images image image_path image_paths image_url image_urls image_file img",
    "tools": "tools functions",
    "reference_calls": "reference_calls reference_tool_calls expected_tools expected_tool_calls",
    transcripts.CALLS_MADE: "tools_called tool_calls",
}
_PLAIN_ROLES = [
    role
    for role in dict.fromkeys((*_OTHER_NAMES, *COLUMNS, *OPTIONAL_COLUMNS, "finish_reason"))
    if role not in _TRANSCRIPT_NAMES
]
ROLES = (*_PLAIN_ROLES, *_TRANSCRIPT_NAMES)
_KNOWN = {*ROLES, *(name for tiers in _OTHER_NAMES.values() for t in tiers for name in t.split())}


def folded(name: object) -> str:
    """`Ground Truth`, `ground-truth` and `groundTruth` are one name."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID$)", "_", str(name))
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


def is_wide(name: object) -> bool:
    """Whether a column holds one model's scores."""
    return str(name).strip().lower().startswith(WIDE)


def is_known(name: object, given: Mapping[str, str | None]) -> bool:
    """Whether a cell could be the name of a column with a role."""
    return is_wide(name) or folded(name) in _KNOWN or folded(name) in map(folded, given.values())


def checked(columns: Mapping[str, str | None] | None) -> dict[str, str | None]:
    """The `columns=` keyword as role to column. pandas' order, column to role, is taken too."""
    if not isinstance(columns := columns or {}, Mapping):
        raise InputError(f"columns={columns!r} is not usable. Pass a dict: {{'question': 'Text'}}.")
    if set(columns) <= set(ROLES):
        return dict(columns)
    if set(columns.values()) <= set(ROLES):
        return {str(role): name for name, role in columns.items()}
    stray = next(role for role in columns if role not in ROLES)
    raise InputError(f"columns= names {stray!r}, which is not one of: {', '.join(ROLES)}.")


def is_question(name: str) -> bool:
    """Whether a name is a usual one for the question."""
    return folded(name) in ("question", *_OTHER_NAMES["question"][0].split())


def assign(table: Table, given: Mapping[str, str | None]) -> None:
    """Rename the table's columns to their roles, and note each guess."""
    names = list(table.frame.columns)
    chosen = {role: _named(table, role, name) for role, name in given.items() if name is not None}

    def take(role: str, candidates: list[str]) -> None:
        free = [name for name in candidates if name not in chosen.values()]
        if role in chosen or role in given or not free:
            return
        if len(free) > 1:
            raise InputError(
                f"{table.source}: {' and '.join(map(repr, free))} could each be the {role}. "
                f"Say which: pw.load(source, columns={{{role!r}: {free[0]!r}}})."
            )
        chosen[role] = free[0]

    def called(options: str) -> list[str]:
        return [name for name in names if folded(name) in options.split() and not is_wide(name)]

    for role in _PLAIN_ROLES:
        take(role, called(role))
    for role, options in _TRANSCRIPT_NAMES.items():
        for option in [role] if table.is_standard else options.split():
            fitting = [n for n in called(option) if transcripts.holds(role, table.frame[n])]
            take(role, sorted(fitting, key=lambda name: name != role)[:1])
    if "contexts" in chosen and called("ground_truth ground_truths"):  # ragas before 0.2.
        take("response", called("answer"))
    for role, tiers in _OTHER_NAMES.items():
        # Beside a chat, a vague name such as `text` is not the question.
        for tier in tiers[:1] if role == "question" and "messages" in chosen else tiers:
            found = called(tier)
            take(role, [n for n in found if role != "score" or holds_scores(table.frame[n])])
    # Two names mean either of two things, and the other columns tell which.
    take("response", called("answer") if "reference" in chosen else [])
    take("reference", called("correct") if "response" not in chosen else [])

    guesses = [
        f"{role} from {name!r}"
        for role, name in chosen.items()
        if folded(name) != role and role not in given
    ]
    if guesses:
        table.notes.append(f"took {', '.join(guesses)}; columns= changes that")
    table.taken = chosen
    _rename(table, given)


def _rename(table: Table, given: Mapping[str, str | None]) -> None:
    roles = {name: role for role, name in table.taken.items()}
    for name in [name for name in table.frame.columns if name in ROLES and name not in roles]:
        if name not in _TRANSCRIPT_NAMES or name in given:
            roles[name] = aside(name, table.frame.columns)
        elif all(map(transcripts.is_empty, table.cells(name))):
            del table.frame[name]
        else:
            table.set_aside(name)
    # Users' functions and templates may name such a column, so it also stays as it is.
    kept = {
        name: table.frame[name]
        for role, name in table.taken.items()
        if role in _TRANSCRIPT_NAMES.keys() - {"messages"}
        and name not in ROLES
        and (role != "images" or all(len(str(cell)) < _PATH for cell in table.cells(name)))
    }
    table.frame = table.frame.rename(columns=roles).assign(**kept)


def _named(table: Table, role: str, name: str) -> str:
    names: list[str] = list(table.frame.columns)
    found = [n for n in names if n == name] or [n for n in names if folded(n) == folded(name)]
    if len(found) != 1:
        raise InputError(
            f"{table.source} has no column {name!r} to take the {role} from. "
            f"Its columns are: {', '.join(map(repr, names))}."
        )
    return found[0]
