from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from chavf_lib.errors import ChavfError
from chavf_lib.hmm import (
    PAUSE,
    SILENCE,
    Grammar,
    HmmSet,
    Streams,
    TooShortError,
    Training,
    align,
    decode,
    from_labels,
    label_states,
    reestimate,
    split,
    train,
    word_units,
)

SMALL = {SILENCE: (0, 1), PAUSE: (1,), "a": (2, 3), "b": (4,)}


def random_hmms(seed, units=SMALL, gaussians=3, size=2, spread=1.0):
    rng = np.random.default_rng(seed)
    count = 1 + max(map(max, units.values()))
    weights = rng.uniform(0.2, 1, (count, gaussians))
    weights *= np.arange(gaussians) < rng.integers(1, gaussians + 1, (count, 1))
    shape = (count, gaussians, size)
    return HmmSet(
        units,
        rng.uniform(0.2, 0.8, count),
        weights / weights.sum(axis=1, keepdims=True),
        spread * rng.normal(size=shape),
        rng.uniform(0.5, 2, shape),
    )


def log_densities(hmms, x):
    each = norm.logpdf(x[:, None, None], hmms.means, np.sqrt(hmms.variances)).sum(axis=3)
    with np.errstate(divide="ignore"):
        return each + np.log(hmms.weights)


def every_path(hmms, grammar, x, penalty=0.0):
    """(log-likelihood, states, visits, words) of each way to spend the frames."""
    emitted = logsumexp(log_densities(hmms, x), axis=2)
    inner = {a for a, _, _ in grammar.links} & {b for _, b, _ in grammar.links}
    links = [*grammar.links, *((j, j, SILENCE) for j in {0, grammar.end}), *((j, j, PAUSE) for j in inner)]

    def walk(junction, ahead, score, states, visits, words):
        t = len(states)
        if ahead:
            state = ahead[0]
            for n in range(1, len(x) - t + 1):
                cost = (n - 1) * np.log(hmms.stay[state]) + np.log1p(-hmms.stay[state])
                total = score + cost + emitted[t : t + n, state].sum()
                yield from walk(junction, ahead[1:], total, states + [state] * n, [*visits, state], words)
        elif t == len(x):
            if junction == grammar.end:
                yield score, states, visits, words
        else:
            for a, b, unit in links:
                if a == junction:
                    hypothesis = () if unit in (SILENCE, PAUSE) else (unit,)
                    yield from walk(
                        b,
                        hmms.units[unit],
                        score - penalty * len(hypothesis),
                        states,
                        visits,
                        words + hypothesis,
                    )

    return list(walk(0, (), 0.0, [], [], ()))


def untrained(hmms):
    return Training(hmms, np.full(hmms.means.shape[2], 1e-9), np.zeros(len(hmms.stay)))


def speak(seed, count=40, silence=40):
    """Noisy tracks of three words with known times, and loudness in column 0."""
    rng = np.random.default_rng(seed)
    shapes = {word: np.random.default_rng(i).normal(0, 2, (4, 3)) for i, word in enumerate(["a", "b", "c"])}
    tracks, transcripts, starts = [], [], []
    for _ in range(count):
        words = [str(word) for word in rng.choice(list(shapes), 3)]
        parts = [np.repeat(np.c_[np.full(4, 6), shapes[w]], rng.integers(3, 8, 4), axis=0) for w in words]
        parts = [np.zeros((rng.integers(10, silence), 4)), *parts, np.zeros((rng.integers(10, silence), 4))]
        tracks.append(np.vstack(parts) + rng.normal(0, 0.7, (sum(map(len, parts)), 4)))
        transcripts.append(words)
        starts.append(np.cumsum([len(part) for part in parts])[:3])
    return tracks, transcripts, starts


def started(tracks, transcripts):
    hmms, alignments = label_states(tracks, transcripts, [track[:, 0] for track in tracks])
    return from_labels(hmms.units, tracks, [alignment.states for alignment in alignments])


@pytest.mark.parametrize("offset", [0, 1e4])
def test_emission_scores_agree_with_scipy(offset):
    hmms = random_hmms(0, word_units({"a": 30}), gaussians=9, size=50)
    hmms.means[...] += offset
    x = offset + np.random.default_rng(0).normal(size=(20, 50))
    np.testing.assert_allclose(hmms.scores(x), logsumexp(log_densities(hmms, x), axis=2), rtol=2e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "grammar",
    [
        Grammar.loop("ab"),
        Grammar.slots(["ab", "a"]),
        Grammar(((0, 2, "a"), (0, 1, "b"), (1, 1, "a"), (1, 2, "b")), 2),
    ],
    ids=["loop", "slots", "network"],
)
def test_viterbi_finds_the_best_of_all_paths(seed, grammar):
    hmms, x = random_hmms(seed), np.random.default_rng(seed).normal(size=(6, 2))
    score, states, _, words = max(every_path(hmms, grammar, x, penalty=seed - 1))
    found = decode(hmms, x, grammar, penalty=seed - 1)
    assert found.score == pytest.approx(score, rel=1e-6)
    assert (found.states.tolist(), found.words) == (states, words)


@pytest.mark.parametrize(("seed", "spread"), [(0, 1), (1, 1), (2, 1), (3, 20)])
def test_baum_welch_is_the_expectation_over_all_paths(seed, spread):
    hmms, x = random_hmms(seed, spread=spread), np.random.default_rng(seed).normal(size=(8, 2))
    scores, states, visits, _ = zip(*every_path(hmms, Grammar.slots("ab"), x), strict=True)
    chances = np.exp(scores - logsumexp(scores))
    posterior = np.tensordot(chances, np.eye(5)[np.array(states)], 1)
    each = log_densities(hmms, x)
    gamma = posterior[..., None] * np.exp(each - logsumexp(each, axis=2, keepdims=True))

    copies = 100
    after = reestimate(untrained(hmms), [x] * copies, ["ab"] * copies)
    assert after.history[0][1] * len(x) == pytest.approx(logsumexp(scores), rel=1e-6)
    np.testing.assert_allclose(after.frames / copies, posterior.sum(axis=0), atol=1e-4)
    fed = gamma.sum(axis=0) * copies > 4
    shares = gamma[:, fed] / gamma[:, fed].sum(axis=0)
    np.testing.assert_allclose(after.hmms.means[fed], shares.T @ x, atol=1e-3)
    np.testing.assert_allclose(after.hmms.variances[fed], shares.T @ x**2 - (shares.T @ x) ** 2, atol=1e-3)
    seen = fed.any(axis=1)
    frames = posterior.sum(axis=0)[seen]
    np.testing.assert_allclose(after.hmms.weights[seen], gamma.sum(axis=0)[seen] / frames[:, None], atol=1e-3)
    entries = (chances @ [np.bincount(v, minlength=5) for v in visits])[seen]
    np.testing.assert_allclose(after.hmms.stay[seen], np.maximum(1 - entries / frames, 0.01), atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_likelihood_and_path_agree_with_hmmlearn(seed):
    hmm = pytest.importorskip("hmmlearn.hmm", reason="hmmlearn has no wheel for this Python")
    hmms = random_hmms(seed, {"word": tuple(range(8))}, size=5)
    x = np.random.default_rng(seed).normal(size=(120, 5))
    # hmmlearn may end anywhere, so one more state, which only one more frame fits, pins the end.
    theirs = hmm.GMMHMM(9, 3, covariance_type="diag")
    theirs.startprob_ = np.eye(9)[0]
    theirs.transmat_ = np.diag([*hmms.stay, 1]) + np.diag(1 - hmms.stay, 1)
    theirs.weights_ = np.vstack([hmms.weights, [1, 0, 0]])
    theirs.means_ = np.vstack([hmms.means, np.full((1, 3, 5), 100)])
    theirs.covars_ = np.vstack([hmms.variances, np.full((1, 3, 5), 1 / (2 * np.pi))])
    pinned = np.vstack([x, np.full(5, 100)])
    with np.errstate(divide="ignore"):
        total, (best, path) = theirs.score(pinned), theirs.decode(pinned)

    assert reestimate(untrained(hmms), [x], [["word"]]).history[0][1] * 120 == pytest.approx(total, rel=1e-6)
    found = align(hmms, x, ["word"])
    assert found.score == pytest.approx(best, rel=1e-6)
    np.testing.assert_array_equal(found.states, path[:-1])


@pytest.mark.parametrize("seed", range(3))
def test_likelihood_never_falls_within_a_mixture_size(seed):
    tracks, transcripts, _ = speak(seed, count=120)
    history = train(started(tracks, transcripts), tracks, transcripts, gaussians=5, passes=6).history
    runs = {size: [score for _, score in run] for size, run in groupby(history, lambda entry: entry[0])}
    assert list(runs) == [1, 2, 4, 5]
    for scores in runs.values():
        assert all(later > earlier - 1e-6 for earlier, later in pairwise(scores))
    assert runs[5][-1] > runs[1][0]


def test_a_start_without_times_finds_the_words_despite_long_silences():
    tracks, transcripts, starts = speak(0, silence=200)
    hmms, alignments = label_states(tracks, transcripts, [track[:, 0] for track in tracks])
    found = [[segment.start for segment in alignment.word_segments] for alignment in alignments]
    assert np.abs(np.array(found) - starts).mean() < 1
    tracks, transcripts, _ = speak(1)
    assert [list(decode(hmms, x, Grammar.loop("abc")).words) for x in tracks] == transcripts


def test_gaussians_follow_the_data():
    hmms = random_hmms(0, gaussians=1)
    larger = split(Training(hmms, np.ones(2), np.array([0, 100, 200, 400, 9999])), 9).hmms
    assert np.count_nonzero(larger.weights, axis=1).tolist() == [1, 1, 2, 5, 9]
    np.testing.assert_allclose(np.einsum("sm,smd->sd", larger.weights, larger.means), hmms.means[:, 0])


def test_constant_features_change_nothing():
    tracks, transcripts, _ = speak(0)
    padded = [np.c_[x, np.zeros(len(x)), np.full(len(x), 600.1)] for x in tracks]
    plain, wider = (
        train(started(x, transcripts), x, transcripts, gaussians=2).hmms for x in (tracks, padded)
    )
    np.testing.assert_allclose(wider.means[..., :4], plain.means, atol=1e-2)


def test_nothing_but_constants_still_gives_numbers():
    tracks, transcripts = [np.ones((40, 2))] * 3, [["a"], ["b"], ["a"]]
    hmms = train(started(tracks, transcripts), tracks, transcripts, gaussians=2).hmms
    assert np.isfinite(hmms.scores(np.zeros((5, 2)))).all()


def test_starved_states_and_short_utterances_are_reported():
    tracks, transcripts, _ = speak(0)
    tracks[7], transcripts[7] = tracks[7][:5], ["rare", "b"]
    hmms, alignments = label_states(tracks, transcripts, [track[:, 0] for track in tracks])
    assert [i for i, alignment in enumerate(alignments) if alignment is None] == [7]
    start = from_labels(hmms.units, tracks[8:], [alignment.states for alignment in alignments[8:]])
    result = train(start, tracks, transcripts, gaussians=2)
    assert (result.too_short, result.starved) == ((7,), ["rare"])
    assert np.isfinite(result.hmms.scores(tracks[0])).all()
    with pytest.raises(TooShortError, match="5 frames"):
        align(result.hmms, tracks[7], transcripts[7])
    with pytest.raises(ChavfError, match="every training utterance"):
        reestimate(start, tracks[7:8], transcripts[7:8])


@pytest.mark.parametrize(
    ("x", "words", "message"),
    [
        (np.zeros((9, 3)), "a", "take 2 values"),
        (np.full((9, 2), np.nan), "a", "NaN"),
        (np.zeros((9, 2)), "z", "'z'"),
    ],
)
def test_bad_input_is_named(x, words, message):
    with pytest.raises(ChavfError, match=message):
        align(random_hmms(0), x, words)


@pytest.mark.parametrize("seed", range(4))
def test_streams_weigh_every_path_and_give_each_stream_alone_at_the_ends(seed):
    a, b, grammar = random_hmms(seed), random_hmms(seed + 9, size=3), Grammar.loop("ab")
    x, z = np.hsplit(np.random.default_rng(seed).normal(size=(6, 5)), [2])
    first, second, both = Streams(a, b, grammar, np.array([1, 0, 0.3]), (2, -1)).decode(x, z)
    for found, alone in (
        (first, decode(a, x, grammar, penalty=2)),
        (second, decode(b, z, grammar, penalty=-1)),
    ):
        assert (found.score, found.segments) == (alone.score, alone.segments)
    swap = 0.7 * (logsumexp(log_densities(b, z), axis=2) - logsumexp(log_densities(a, x), axis=2))
    paths = every_path(replace(a, stay=0.3 * a.stay + 0.7 * b.stay), grammar, x, penalty=0.3 * 2 - 0.7)
    score, states, words = max(
        (s + swap[range(6), path].sum(), path, hypothesis) for s, path, _, hypothesis in paths
    )
    assert (both.score, both.states.tolist(), both.words) == (pytest.approx(score, rel=1e-6), states, words)


def test_streams_that_do_not_match_are_refused():
    hmms, grammar = random_hmms(0), Grammar.loop("ab")
    with pytest.raises(ChavfError, match="same units"):
        Streams(hmms, random_hmms(0, word_units({"a": 2})), grammar, [0.5])
    with pytest.raises(ChavfError, match="from 0 to 1"):
        Streams(hmms, hmms, grammar, [1.5])
    with pytest.raises(ChavfError, match="equally long"):
        Streams(hmms, hmms, grammar, [0.5]).decode(np.zeros((5, 2)), np.zeros((6, 2)))


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_beam_gives_the_exact_path_and_a_narrow_one_still_gives_a_path(seed):
    rng = np.random.default_rng(seed)
    units = word_units({"a": 4, "b": 6, "c": 3})
    weights = np.where(np.arange(3) < rng.integers(1, 4, (18, 1)), 1.0, 0)
    weights /= weights.sum(axis=1, keepdims=True)
    hmms = HmmSet(units, np.full(18, 0.6), weights, 2 * rng.normal(size=(18, 3, 5)), np.ones((18, 3, 5)))
    x = 2 * rng.normal(size=(70, 5))
    for grammar in Grammar.loop("abc"), Grammar.slots(["ab", "c", "bc"]):
        exact, wide, narrow = (decode(hmms, x, grammar, beam=beam) for beam in (None, 1e4, 1))
        assert wide.segments == exact.segments and wide.score == pytest.approx(exact.score)
        assert narrow.score <= exact.score + 1e-3 and len(narrow.states) == len(x)
    with pytest.raises(ChavfError, match="beam must be"):
        decode(hmms, x, grammar, beam=0)


def test_a_number_of_states_is_obeyed_or_refused():
    x = np.repeat([0.0, 9, 0], 20)
    assert len(label_states([x[:, None]], [["ah"]], [x], states=np.int64(4)).hmms.units["ah"]) == 4
    with pytest.raises(ChavfError, match="states must be"):
        label_states([x[:, None]], [["ah"]], [x], states=4.0)
