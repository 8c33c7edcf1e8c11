"""What a run at the paper's sizes will take. docs/performance.md says how the rates were measured."""

from collections.abc import Iterable

from chavf_lib.experiments import Experiment

# The sets of HMMs that a notebook trains on a fold. The eight SVMs of 08 cost about as much as one.
FITS = {"05": 6, "06": 318, "07": 5, "08": 1, "09": 5, "10": 45, "11": 9}
SECONDS, KILOBYTES = 0.033, 3.0  # of a core and of the cache, for one fit and one training utterance
STEREO_SECONDS = 4.1  # to match and align one AusTalk recording


def cost(experiment: Experiment, numbers: Iterable[str]) -> str:
    """Say in a sentence how much time and disk these notebooks need if the cache is empty."""
    corpus, work = experiment.corpus, 0
    for number in numbers:
        folds = len(set(experiment.fold_numbers))
        if number == "08":  # which needs isolated phrases; the simulator has those too
            folds = (
                len(corpus.speakers) if corpus.entry.simulated else folds if corpus.grammar.isolated else 1
            )
        work += FITS.get(number, 0) * (folds - 1) * len(corpus.utterances)
    reading = STEREO_SECONDS * len(corpus.utterances) if "calibration" in corpus.entry.settings else 0
    hours, gigabytes = (SECONDS * work + reading) / 3600, KILOBYTES * work / 1e6
    return (
        f"The profile paper will take roughly {hours:.1f} core-hours and {gigabytes:.1f} GB of cache, "
        "or less without depth. Ctrl-C stops it, and the same command goes on from there."
    )
