"""Embedded Baum-Welch training, from transcripts without times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from chavf_lib.checks import finite_array, whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.hmm import kernels
from chavf_lib.hmm.decoding import TooShortError, sweep
from chavf_lib.hmm.grammar import expand_transcript
from chavf_lib.hmm.model import HmmSet, Units

Tracks = Sequence[np.ndarray]
Transcripts = Sequence[Sequence[str]]

VARIANCE_FLOOR = 0.3  # share of the mean variance within a state, at the start
FRAMES_PER_GAUSSIAN = 80  # about what the paper's corpus gives each of its 9 Gaussians a state
LEAST_FRAMES = 3  # A Gaussian that gets fewer frames is not re-estimated.
LEAST_WEIGHT = 1e-5
STAY_RANGE = (0.01, 0.999)


@dataclass(frozen=True, eq=False)
class Training:
    """HMMs together with the statistics of their training so far.

    Attributes
    ----------
    hmms : HmmSet
    floor : ndarray, shape (D,)
        The variance floor.
    frames : ndarray, shape (S,)
        The occupancy of each state in the last pass, in frames.
    history : tuple of (int, float)
        For each pass, the most Gaussians in a state and the mean log-likelihood of a frame before it.
    too_short : tuple of int
        The indices of the utterances that the last pass left out for having fewer frames than states.
    """

    hmms: HmmSet
    floor: np.ndarray
    frames: np.ndarray
    history: tuple[tuple[int, float], ...] = ()
    too_short: tuple[int, ...] = ()

    @property
    def starved(self) -> list[str]:
        """The units with a state that got too few frames to be estimated."""
        return [
            unit for unit, states in self.hmms.units.items() if self.frames[list(states)].min() < LEAST_FRAMES
        ]


def from_labels(units: Units, tracks: Tracks, labels: Sequence[np.ndarray]) -> Training:
    """Initialise HMMs with one Gaussian a state, from frames that are labelled with states (lesson 03).

    A state with fewer than 3 frames starts from the mean and variance of all the frames.

    Parameters
    ----------
    units : mapping of str to tuple of int
        The states of each unit, as from `word_units`.
    tracks : sequence of ndarray, each of shape (T, D)
        The features of each utterance.
    labels : sequence of ndarray, each of shape (T,)
        The state of each frame.

    Returns
    -------
    Training

    Examples
    --------
    >>> from_labels({"ah": (0,)}, [np.array([[1.0], [2], [3]])], [np.zeros(3, int)]).hmms.means.item()
    2.0
    """
    count = 1 + max(max(states) for states in units.values())
    features = finite_array("features", np.concatenate(tracks), ("frames", "values"))
    states = np.concatenate(labels)
    frames = np.bincount(states, minlength=count).astype(float)
    if len(states) != len(features) or len(frames) != count:
        raise ChavfError(f"labels must give each of the {len(features)} frames one of the {count} states")
    runs = np.concatenate([path[np.diff(path, prepend=-1) != 0] for path in labels])

    means, variances = kernels.state_moments(features, states, np.maximum(frames, 1))
    centre = frames @ means / len(states)
    overall = frames @ (variances + (means - centre) ** 2) / len(states)
    # A constant feature gets the same variance in every state, so that it favours none.
    floor = np.where(np.ptp(features, axis=0) > 0, VARIANCE_FLOOR * (frames @ variances) / len(states), 1.0)
    floor = np.maximum(floor, 1e-3 * overall)
    starved = frames < LEAST_FRAMES
    means[starved], variances[starved] = centre, overall
    stay = np.where(starved, 0.5, _stay(frames, np.bincount(runs, minlength=count)))
    hmms = HmmSet(units, stay, np.ones((count, 1)), means[:, None], np.maximum(variances, floor)[:, None])
    return Training(hmms, floor, frames)


def train(
    start: Training, tracks: Tracks, transcripts: Transcripts, *, gaussians: int = 1, passes: int = 3
) -> Training:
    """Train HMMs by embedded Baum-Welch, doubling their Gaussians in stages (Sui et al. 4.1.1, lesson 03).

    Parameters
    ----------
    start : Training
        The initial HMMs, as from `from_labels`.
    tracks : sequence of ndarray, each of shape (T, D)
        The features of each utterance.
    transcripts : sequence of sequences of str
        The words of each utterance.
    gaussians : int
        The most Gaussians to split a state into. A state gets no more than one for each 80 frames.
    passes : int
        The passes of `reestimate` at each number of Gaussians.

    Returns
    -------
    Training

    Examples
    --------
    >>> x = np.array([[0.0], [1], [0], [1], [8], [9], [8], [9]])
    >>> start = from_labels({"ma": (0, 1)}, [x], [np.repeat([0, 1], [3, 5])])
    >>> train(start, [x], [["ma"]]).hmms.means.round(1).ravel().tolist()
    [0.5, 8.5]
    """
    whole_number("gaussians", gaussians)
    whole_number("passes", passes)
    training = start
    while True:
        for _ in range(passes):
            training = reestimate(training, tracks, transcripts)
        size = training.hmms.weights.shape[1]
        larger = split(training, min(2 * size, gaussians))
        if larger.hmms.weights.shape[1] == size:
            return training
        training = larger


def reestimate(training: Training, tracks: Tracks, transcripts: Transcripts) -> Training:
    """Run one pass of Baum-Welch, modelling each utterance by its words' HMMs in a row (lesson 03).

    Parameters
    ----------
    training : Training
    tracks : sequence of ndarray, each of shape (T, D)
        The features of each utterance.
    transcripts : sequence of sequences of str
        The words of each utterance.

    Returns
    -------
    Training
        The new HMMs, with one more entry in `history`.

    Examples
    --------
    >>> x = np.array([[0.0], [1], [0], [1], [8], [9], [8], [9]])
    >>> start = from_labels({"ma": (0, 1)}, [x], [np.repeat([0, 1], [3, 5])])
    >>> reestimate(start, [x], [["ma"]]).frames.round().tolist()
    [4.0, 4.0]
    """
    hmms = training.hmms
    size = len(hmms.centre)
    sums, visits = np.zeros((*hmms.weights.shape, 2 * size + 1)), np.zeros(len(hmms.stay))
    total, length, too_short = 0.0, 0, []
    # Sorted by their words, so that utterances with one transcript share the layout of their Gaussians.
    for words, index in sorted(zip(map(tuple, transcripts), range(len(tracks)), strict=True)):
        track, graph = tracks[index], expand_transcript(hmms, words)
        emissions = hmms.emissions(track, graph.states)
        try:
            score, stayed, arrived = sweep(graph, emissions.scores, best_only=False)
        except TooShortError:
            too_short.append(index)
            continue
        posterior, node_visits = kernels.backward(graph.network, stayed, arrived)
        kernels.accumulate(posterior, graph.network.column, graph.states, *emissions, sums)
        np.add.at(visits, graph.states[graph.network.column], node_visits)
        total, length = total + score, length + len(track)
    if not length:
        raise ChavfError("every training utterance has fewer frames than its words have states")

    counts, frames = sums[..., 0], sums[..., 0].sum(axis=1)
    moments = sums / np.maximum(counts, LEAST_FRAMES)[..., None]
    means, squares = moments[..., 1 : size + 1], moments[..., size + 1 :]
    weights = np.maximum(counts / np.maximum(frames, LEAST_FRAMES)[:, None], LEAST_WEIGHT) * (
        hmms.weights > 0
    )
    enough, state_enough = counts[..., None] >= LEAST_FRAMES, frames >= LEAST_FRAMES
    updated = HmmSet(
        hmms.units,
        np.where(state_enough, _stay(frames, visits), hmms.stay),
        np.where(state_enough[:, None], weights / weights.sum(axis=1, keepdims=True), hmms.weights),
        np.where(enough, means + hmms.centre, hmms.means),
        np.where(enough, np.maximum(squares - means**2, training.floor), hmms.variances),
    )
    history = (*training.history, (hmms.weights.shape[1], total / length))
    return Training(updated, training.floor, frames, history, tuple(sorted(too_short)))


def split(training: Training, gaussians: int) -> Training:
    """Add Gaussians to each state by repeatedly splitting its heaviest one in two, as HTK does.

    Parameters
    ----------
    training : Training
    gaussians : int
        The number to reach. A state gets no more than one for each 80 frames, and never loses any.

    Returns
    -------
    Training

    Examples
    --------
    >>> start = from_labels({"ah": (0,)}, [np.arange(200.0)[:, None]], [np.zeros(200, int)])
    >>> split(start, 2).hmms.weights.tolist()
    [[0.5, 0.5]]
    """
    hmms = training.hmms
    wanted = np.clip(training.frames // FRAMES_PER_GAUSSIAN, 1, whole_number("gaussians", gaussians)).astype(
        int
    )
    more = (0, max(0, wanted.max() - hmms.weights.shape[1]))
    weights = np.pad(hmms.weights, [(0, 0), more])
    means, variances = (np.pad(a, [(0, 0), more, (0, 0)], "edge") for a in (hmms.means, hmms.variances))
    for state, size in enumerate(wanted):
        for new in range(np.count_nonzero(weights[state]), size):
            old = weights[state].argmax()
            weights[state, [old, new]] = weights[state, old] / 2
            variances[state, new] = variances[state, old]
            means[state, [old, new]] = means[state, old] + np.outer(
                [0.2, -0.2], np.sqrt(variances[state, old])
            )
    return replace(training, hmms=HmmSet(hmms.units, hmms.stay, weights, means, variances))


def _stay(frames: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """Estimate self-loop probabilities from each state's numbers of frames and of visits."""
    return np.clip(1 - visits / np.maximum(frames, 1), *STAY_RANGE)
