"""From what a user types, on the command line or as a notebook's parameters, to an experiment."""

from pathlib import Path

from chavf_lib.checks import one_of
from chavf_lib.corpora import load_corpus
from chavf_lib.experiments.config import read_config
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.profiles import PROFILES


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
    """An `Experiment` on a corpus given by name. `config` is a YAML file, described in docs/data.md."""
    sizes = PROFILES[one_of("profile", profile, PROFILES)]
    settings = {} if config is None else read_config(Path(config).expanduser())
    folds = settings.pop("folds", None)
    loaded = load_corpus(corpus, root, part=part, simulated_speakers=sizes.simulated_speakers, **settings)
    return Experiment(loaded, sizes, protocol=protocol, folds=folds, jobs=jobs)
