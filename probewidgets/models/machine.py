"""What local models take from this machine: a cache folder, threads and downloaded files."""

import os
from pathlib import Path

from probewidgets.errors import ModelError
from probewidgets.models.model import without_secrets
from probewidgets.models.network import check_certificate_paths


def cache_folder() -> Path:
    """Where converted models and local embeddings are kept. It is safe to delete."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("PROBEWIDGETS_CACHE") or user_cache_path("probewidgets"))


def threads() -> int:
    """The user's `OMP_NUM_THREADS`, or 0, which leaves the choice to the engine."""
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return int(setting) if setting.isdecimal() else 0


def model_file(source: str, name: str) -> Path | None:
    """A file of a model in a folder or on the Hugging Face hub, or None if it has no such file.

    What is in the hub's cache, or known there to be absent, is not asked for again.
    """
    if (folder := Path(source).expanduser()).is_dir():
        return folder / name if (folder / name).is_file() else None

    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        if (cached := try_to_load_from_cache(source, name)) is not None:
            return Path(cached) if isinstance(cached, str) else None
        check_certificate_paths()
        return Path(hf_hub_download(source, name))
    except RemoteEntryNotFoundError:
        return None
    except ModelError:
        raise
    except Exception as error:  # The hub's client lets through errors of several libraries.
        cause = without_secrets(f"{type(error).__name__}: {error}").splitlines()[0]
        raise ModelError(
            f"{source!r} is not a folder, and its {name} could not be downloaded from the Hugging "
            f"Face hub ({cause}). Check the name, the connection and the free disk space, and set "
            "HF_TOKEN for a gated model. Files that are already downloaded are kept."
        ) from None


def required_file(source: str, name: str) -> Path:
    """Like `model_file`, for a file that the model cannot do without."""
    if (path := model_file(source, name)) is None:
        raise ModelError(f"{source} has no {name}. Name a model in the Hugging Face layout.")
    return path
