"""The verbs that run an evaluation as an OpenAI Batch."""

import os
from collections import deque
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from probewidgets.errors import CapReached, InputError
from probewidgets.models import batch_files
from probewidgets.study.asking import requests_for
from probewidgets.study.workspace import Verbs


class Batching(Verbs):
    """The verbs that run an evaluation as an OpenAI Batch."""

    def write_batch(self, path: str | os.PathLike[str], *, budget: int | None = None) -> int:
        """Write what `evaluate` would ask as an OpenAI Batch input file. This calls no model.

        Parameters
        ----------
        path
            The JSON Lines file to write. Cases that are already answered are left out.
        budget
            The size of a random sample, as for `evaluate`. By default, all cases.

        Returns
        -------
        int
            The number of requests in the file.
        """
        workspace = self._workspace
        model = batch_files.served(workspace.tested)
        requests = requests_for(model, workspace.drawn_cases(budget), workspace.setup.store)
        return batch_files.write(workspace.runner, model, requests, Path(path).expanduser())

    def read_batch(self, *paths: str | os.PathLike[str]) -> pd.DataFrame:
        """Take in and grade the output of a batch from `write_batch`, without calling the model.

        A request that failed or has no line becomes an attempt with status ``error``, which
        `evaluate` or the next batch asks again. Reading a file twice changes nothing.

        Parameters
        ----------
        *paths
            The batch's output file, and its error file if there is one.

        Returns
        -------
        pandas.DataFrame
            A row per attempt at the data. `evaluate` shows them with their accuracy.
        """
        workspace = self._workspace
        model = batch_files.served(workspace.tested)
        if not paths:
            raise InputError("read_batch needs a file. Pass the path of the batch's output.")
        requests = requests_for(model, workspace.drawn_cases(None), workspace.setup.store)
        files = [Path(path).expanduser() for path in paths]
        stand_in, count = batch_files.read(workspace.runner, model, requests, files)
        with suppress(CapReached):  # The replies are stored, and are graded once there is room.
            deque(replace(workspace, tested=stand_in).draw(count), maxlen=0)
        return workspace.sample()
