"""From what a user types, as options, parameters or the `--config` file, to an experiment."""

from pathlib import Path
from typing import Any

from chavf_lib.checks import one_of, whole_number
from chavf_lib.corpora import load_corpus
from chavf_lib.corpora.calibration import stereo_rig
from chavf_lib.corpora.settings import items, numbers, settings_in, switch
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.profiles import PROFILES

KEYS = ("speakers", "folds", "icp", "calibration", "transcripts", "lexicon", "boxes")


def open_experiment(
    corpus: str = "simulated",
    root: Path | str | None = None,
    profile: str = "default",
    *,
    part: str | None = None,
    protocol: str | None = None,
    config: Path | str | None = None,
    jobs: int | None = None,
) -> Experiment:
    """Make an `Experiment` on a corpus that is given by name.

    Parameters
    ----------
    corpus, root, part
        The corpus's name, its folder, and the part of it, as `load_corpus` takes them.
    profile, protocol, jobs
        As `Experiment` takes them.
    config : Path or str, optional
        A YAML file with speakers, folds or a calibration, which docs/data.md describes.

    Examples
    --------
    >>> len(open_experiment("simulated", profile="smoke").corpus.speakers)
    6
    """
    sizes = PROFILES[one_of("profile", profile, PROFILES)]
    settings = {} if config is None else read_config(Path(config).expanduser())
    folds = settings.pop("folds", None)
    loaded = load_corpus(corpus, root, part=part, simulated_speakers=sizes.simulated_speakers, **settings)
    return Experiment(loaded, sizes, protocol=protocol, folds=folds, jobs=jobs)


def read_config(path: Path) -> dict[str, Any]:
    """Read a config file into keyword arguments for `load_corpus`, and `folds`."""
    with settings_in(path, KEYS) as given:
        return {key: _setting(key, value, path.parent) for key, value in given.items()}


def _setting(key: str, value: object, folder: Path) -> object:
    match key:
        case "speakers":
            return items(key, value)
        case "folds":
            return whole_number(key, numbers(key, value), 2)
        case "icp":
            return switch(key, value)
        case "transcripts" | "lexicon" | "boxes":
            if not value or not isinstance(value, str):
                raise ChavfError(f"{key} needs the name of one file, not {value!r}")
            return folder / Path(value).expanduser()
        case _:
            return stereo_rig(value)
