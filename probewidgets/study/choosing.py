"""The cases that a user points at, with a mode, a node, any other result, or a frame."""

import pandas as pd

from probewidgets import frames
from probewidgets.errors import InputError
from probewidgets.records import Case
from probewidgets.study.workspace import Workspace


def every_case(workspace: Workspace) -> list[Case]:
    """The data, then the probes that the model has been asked."""
    probes = workspace.attempts().query("origin != 'data'").drop_duplicates("id")
    return [*frames.to_cases(workspace.cases()), *frames.to_cases(probes)]


def chosen_cases(workspace: Workspace, source: object) -> list[Case]:
    """The study's cases that a source, or a list of sources, names. Each comes once."""
    known = {case.id: case for case in every_case(workspace)}
    ids = [
        id for one in (source if isinstance(source, list | tuple) else [source]) for id in _ids(one)
    ]
    if chosen := [known[id] for id in dict.fromkeys(ids) if id in known]:
        return chosen
    raise InputError(
        f"This {type(source).__name__} names no case of the study. Pass a failure mode such as "
        "modes['m1'], a capability node, or a frame with ids from study.to_frame()."
    )


def _ids(source: object) -> list[str]:
    frame = source.to_frame() if hasattr(source, "to_frame") else source
    if not isinstance(frame, pd.DataFrame) or "id" not in frame:
        return []
    kept = frame[~frame["dismissed"]] if "dismissed" in frame else frame
    return list(kept["id"].astype(str))
