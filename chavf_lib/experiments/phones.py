"""Phone recognition, as Ahmad et al. test it: the same folds, recipes and scores, with phones for words."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from chavf_lib.checks import one_of
from chavf_lib.corpora.lexicon import lexicon_of
from chavf_lib.corpora.recordings.boxed import Boxed, read_boxes
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.result import Missing
from chavf_lib.features import dct_2d, dwt_2d, mean_normalise, pixels, region
from chavf_lib.hmm import Grammar, Lexicon
from chavf_lib.recognition import Branch, Phones, Recipe
from chavf_lib.reduction import LDA, EnergySelector

TRANSFORMS = {"DCT": dct_2d, "DWT": dwt_2d}
REGIONS = ("R1", "R2", "R3", "R4", "full")
KEPT = ("energy", "whole")
SHRINKAGE = 0.5  # of the scatter of all 6,400 pixels, which is singular; see docs/phones.md

AUDIO_PHONES = Recipe("audio", [Branch(mean_normalise)], modality="audio", recogniser=Phones())


def region_recipe(transform: str, area: str, kept: str) -> Recipe:
    """Make one of the 20 conditions of Fig. 5, from `TRANSFORMS`, `REGIONS` and `KEPT`."""
    basis, energy = (
        TRANSFORMS[one_of("transform", transform, TRANSFORMS)],
        one_of("kept", kept, KEPT) == "energy",
    )
    if one_of("area", area, REGIONS) != "full":
        feature = partial(region, transform=basis, number=int(area[1]))
        branch = Branch(feature, [EnergySelector(100), LDA(30)] if energy else [LDA(30)])
    else:
        branch = Branch(pixels, [EnergySelector(100, basis), LDA(30)] if energy else [LDA(30, SHRINKAGE)])
    return Recipe(f"{transform} {area} {kept}", [branch], modality="gray", recogniser=Phones())


class PhoneExperiment(Experiment):
    """An experiment that scores phones, on mouths cut by a fixed box, for the recogniser `Phones`.

    Silence is not counted. An utterance with a word that the lexicon lacks is rejected.

    Parameters
    ----------
    words : Experiment
        Gives the corpus, the profile and the folds.

    Examples
    --------
    >>> phones = PhoneExperiment(open_experiment("grid"))  # doctest: +SKIP
    >>> phones.evaluate([region_recipe("DCT", "R1", "whole")])  # doctest: +SKIP
    """

    def __init__(self, words: Experiment) -> None:
        corpus, self.lexicon = words.corpus, lexicon_of(words.corpus)
        names = {utterance.name for utterance in corpus.utterances}
        boxes = read_boxes(Path(corpus.boxes), names | set(corpus.rejected)) if corpus.boxes else {}
        unknown = {u.name: sorted(set(u.words) - set(self.lexicon.entries)) for u in corpus.utterances}
        reasons = {name: f"the lexicon lacks {', '.join(lacks)}" for name, lacks in unknown.items() if lacks}
        self._unspelt = 2 * len(reasons) >= len(names)
        if self._unspelt:  # no recipe will run, but the mouths can still be shown
            reasons = {}
        phones = replace(
            corpus,
            utterances=[
                replace(u, recording=Boxed(u.recording, boxes.get(u.name)))
                for u in corpus.utterances
                if u.name not in reasons
            ],
            grammar=Grammar.loop(self.lexicon.spell(self.lexicon.entries)),
            rejected={**corpus.rejected, **reasons},
        )
        super().__init__(phones, words.profile, protocol=words.protocol, jobs=words.jobs)
        self._fold_count = words._fold_count

    @property
    def states(self) -> Lexicon:
        return self.lexicon

    @property
    def modality(self) -> str:
        return "gray"

    def lacks(self, recipe: Recipe | str) -> Missing | None:
        """Every recipe needs sound, since the phones of the training frames are found in it."""
        if "audio" not in self.corpus.entry.streams:
            return Missing("needs audio")
        if self._unspelt:
            return Missing("needs a lexicon")
        return super().lacks(AUDIO_PHONES) or super().lacks(recipe)
