"""From what a user types, on the command line or as a notebook's parameters, to an experiment."""

from pathlib import Path
from typing import Any

import yaml

from chavf_lib.checks import one_of
from chavf_lib.corpora import load_corpus
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.profiles import PROFILES

CONFIG_KEYS = ("speakers", "folds")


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
    """An `Experiment` on a corpus given by name. `config` is a YAML file, described in docs/commands.md."""
    sizes = PROFILES[one_of("profile", profile, PROFILES)]
    settings = {} if config is None else read_config(Path(config).expanduser())
    folds = settings.pop("folds", None)
    loaded = load_corpus(corpus, root, part=part, simulated_speakers=sizes.simulated_speakers, **settings)
    return Experiment(loaded, sizes, protocol=protocol, folds=folds, jobs=jobs)


def read_config(path: Path) -> dict[str, Any]:
    try:
        # The base loader keeps every value as typed: a speaker 1_1216 or 007 is a name, not a number.
        settings = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise ChavfError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(settings, dict):
        raise ChavfError(f"{path} must hold lines such as 'folds: 5'")
    for key in settings:
        one_of(f"a key of {path}", key, CONFIG_KEYS)
    if "folds" in settings:
        if not str(settings["folds"]).isdecimal():
            raise ChavfError(f"{path}: folds must be a whole number, not {settings['folds']!r}")
        settings["folds"] = int(settings["folds"])
    if isinstance(settings.get("speakers"), str):
        settings["speakers"] = settings["speakers"].replace(",", " ").split()
    if settings.get("speakers") == []:
        raise ChavfError(f"{path}: speakers lists nobody")
    return settings
