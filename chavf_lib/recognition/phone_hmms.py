"""Ahmad et al.'s recogniser: three-state HMMs of phones, which may follow each other freely (lesson 10)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from chavf_lib.errors import ChavfError
from chavf_lib.features import mean_normalise, to_hmm_rate, with_deltas
from chavf_lib.hmm import Lexicon, Training, Triphones, from_labels
from chavf_lib.hmm.grammar import Graph
from chavf_lib.hmm.training import Tracks, Transcripts
from chavf_lib.recognition.recogniser import Task
from chavf_lib.recognition.word_hmms import WordHmms


@dataclass
class Phones(WordHmms):
    """Recognise strings of phones (Ahmad et al. 4.1). It needs a lexicon, which `PhoneExperiment` supplies.

    Parameters
    ----------
    triphones : bool
        Whether a phone's states depend on its neighbours, and are tied by decision trees.
    gaussians, passes : int, optional
        As for `WordHmms`.

    Attributes
    ----------
    tying_ : Triphones or None

    Examples
    --------
    >>> Phones(triphones=False).prepare(np.zeros((25, 30)), rate=25).shape
    (100, 90)
    """

    triphones: bool = True

    reads_phones: ClassVar = True
    # A loop of triphones is slow to search, so the penalty is chosen from fewer, on fewer utterances.
    penalties: ClassVar = (0, 10, 20, 35, 60, 100)
    most_held_out: ClassVar = 32

    def prepare(self, track: np.ndarray, rate: float) -> np.ndarray:
        """Remove the mean, interpolate to 100 frames a second, and add deltas.

        The paper interpolates the pictures. All that follows is linear, so doing it here gives the same. It
        does not say that it removes each utterance's mean, but without that a new speaker is read at chance.
        """
        return with_deltas(to_hmm_rate(mean_normalise(track), rate))

    def observe(self, track: np.ndarray) -> np.ndarray:
        return track

    def _start(
        self, observed: Tracks, paths: dict[int, np.ndarray], task: Task
    ) -> tuple[Training, Transcripts]:
        if not isinstance(task.states, Lexicon):
            raise ChavfError("the recogniser Phones needs a lexicon, which a PhoneExperiment supplies")
        monophones, transcripts = super()._start(observed, paths, task)
        self.tying_ = None
        if not self.triphones:
            return monophones, transcripts
        lexicon = Lexicon({word: task.states.entries[word] for words in transcripts for word in words})
        tracks, aligned = [observed[i] for i in paths], [transcripts[i] for i in paths]
        self.tying_ = Triphones.tied(lexicon, tracks, aligned, list(paths.values()), monophones.floor)
        units, in_context = self.tying_.in_context(transcripts)
        return from_labels(units, tracks, list(map(self.tying_.relabel, aligned, paths.values()))), in_context

    def _graph(self, penalty: float) -> Graph:
        return self.tying_.loop(self.hmms_, penalty) if self.tying_ else super()._graph(penalty)
