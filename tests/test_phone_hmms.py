"""Monophones, state tying and the loop of triphones."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

from chavf_lib import hmm
from chavf_lib.errors import ChavfError
from chavf_lib.hmm import SILENCE, Grammar, HmmSet, Lexicon, Triphones
from chavf_lib.hmm.decoding import viterbi
from chavf_lib.hmm.grammar import expand
from chavf_lib.hmm.tying import LEAST_FRAMES, grow, likelihood, questions

LEXICON = Lexicon(
    {"ba": ("B", "AA"), "ma": ("M", "AA"), "sa": ("S", "AA"), "pi": ("P", "IY"), "is": ("IY", "S")}
)


def random_hmms(rng, units, count):
    means = 2 * rng.normal(size=(count, 1, 2))
    return HmmSet(units, rng.uniform(0.2, 0.8, count), np.ones((count, 1)), means, np.ones((count, 1, 2)))


def spoken(rng, sentences):
    """Each state has its own mean, and the first state of AA is 6 higher after a bilabial."""
    units, tracks, paths = LEXICON.units(LEXICON.entries), [], []
    for words in sentences:
        phones = LEXICON.spell(words)
        states = [2, *(state for phone in phones for state in units[phone]), 2]
        shifted = [(p, q) in product("BMP", ["AA"]) for p, q in zip(("", *phones), phones, strict=False)]
        means = 20.0 * np.array(states) + np.r_[0, np.kron(shifted, [6, 0, 0]), 0]
        lengths = rng.integers(4, 9, len(states))
        paths.append(np.repeat(states, lengths))
        tracks.append(np.repeat(means, lengths)[:, None] + rng.normal(size=(lengths.sum(), 4)))
    return tracks, paths


@pytest.fixture(scope="module")
def tied():
    rng = np.random.default_rng(0)
    sentences = [rng.choice(list(LEXICON.entries), 3).tolist() for _ in range(120)]
    tracks, paths = spoken(rng, sentences)
    return Triphones.tied(LEXICON, tracks, sentences, paths, np.full(4, 0.1)), sentences, tracks, paths


def test_the_trees_find_the_one_context_that_matters_and_carry_it_to_unseen_ones(tied):
    triphones = tied[0]
    split = {answers for answers in triphones.answers.values() if answers}
    assert split in [{(f"left is {name}",), (f"left is not {name}",)} for name in ("labial", "a fricative")]
    index = triphones.contexts.index
    first = {
        left: triphones.states[index(left), index("AA"), index("AA"), 0] for left in ("B", "M", "P", "S")
    }
    assert first["B"] == first["M"] == first["P"] != first["S"]  # P AA and AA AA were never said
    assert set(triphones.states.ravel()) == set(triphones.answers) == set(range(5, 5 + 6 * 3 + 1))


def test_tied_triphones_train_and_read_what_was_said(tied):
    triphones, sentences, tracks, paths = tied
    units, renamed = triphones.in_context(sentences)
    assert renamed[0][0].startswith(f"{SILENCE}-{sentences[0][0]}+")
    start = hmm.from_labels(units, tracks, list(map(triphones.relabel, sentences, paths)))
    hmms = hmm.train(start, tracks, renamed, passes=1).hmms
    [track], _ = spoken(np.random.default_rng(1), [["is", "ma", "pi", "sa"]])
    track = np.vstack([track, np.repeat(track[-1:], 5, axis=0)])
    graph = triphones.loop(hmms)
    assert viterbi(graph, hmms.scores(track, graph.states)).words == (
        "IY",
        "S",
        "M",
        "AA",
        "P",
        "IY",
        "S",
        "AA",
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_compact_loop_equals_a_link_for_every_triphone(seed):
    rng, phones = np.random.default_rng(seed), ("A", "B", "C")
    contexts, kinds = (*phones, SILENCE), 1 + seed % 4
    own = kinds * np.arange(9).reshape(1, 3, 1, 3)
    triphones = Triphones(LEXICON, contexts, 5 + own + rng.integers(kinds, size=(4, 3, 4, 3)), {})

    def junction(a, b):
        return 0 if a == 3 else 1 if b == 3 else 2 + 3 * a + b

    units = {
        f"{a} {b} {c}": tuple(triphones.states[a, b, c]) for a, b, c in product(range(4), range(3), range(4))
    }
    links = [
        (junction(a, b), junction(b, c), f"{a} {b} {c}") for a, b, c in product(range(4), range(3), range(4))
    ]
    hmms = random_hmms(rng, units | {SILENCE: (0, 1, 2, 3, 4)}, 5 + 9 * kinds)
    x, penalty = 2 * rng.normal(size=(60, 2)), seed % 3
    graphs = triphones.loop(hmms, penalty), expand(hmms, Grammar((*links, (1, 0, SILENCE)), 0), penalty)
    compact, full = (viterbi(graph, hmms.scores(x, graph.states)) for graph in graphs)
    assert compact.score == pytest.approx(full.score) and compact.states.tolist() == full.states.tolist()
    assert compact.words == tuple(phones[int(unit[2])] for unit in full.words) != ()
    assert [segment[:2] for segment in compact.segments] == [segment[:2] for segment in full.segments]


@pytest.mark.parametrize("seed", range(5))
def test_leaves_divide_the_contexts_and_the_first_question_is_the_best(seed):
    rng, contexts = np.random.default_rng(seed), ["AA", "B", "F", "IY", "M", "S", SILENCE]
    sides, floor = rng.integers(6, size=(3000, 2)), np.full(2, 1e-3)
    x = (
        rng.normal(size=(3000, 2))
        + rng.normal(size=(7, 2))[sides[:, 0]]
        + rng.normal(size=(7, 2))[sides[:, 1]]
    )
    sums, asked = np.column_stack([np.ones(3000), x, x * x]), questions(contexts)
    leaves = list(grow(asked, sides, sums, floor, 10))
    assert len(leaves) > 4 and (sum(np.outer(*leaf.sides).astype(int) for leaf in leaves) == 1).all()
    assert min(np.outer(*leaf.sides)[tuple(sides.T)].sum() for leaf in leaves) >= LEAST_FRAMES

    def fit(rows):
        return norm.logpdf(rows, rows.mean(axis=0), rows.std(axis=0)).sum()

    assert likelihood(sums.sum(axis=0, keepdims=True), floor) == pytest.approx(fit(x))
    answers = {
        f"{side} is {name}": yes[column]
        for side, column in zip(("left", "right"), sides.T, strict=True)
        for name, yes in asked.items()
    }
    fits = {text: fit(x[yes]) + fit(x[~yes]) for text, yes in answers.items() if yes.any()}
    assert fits[leaves[0].answers[0]] == pytest.approx(max(fits.values()))


def test_words_of_monophones_are_aligned_from_no_times():
    rng = np.random.default_rng(0)
    sentences = [rng.choice(list(LEXICON.entries), 2).tolist() for _ in range(30)]
    tracks, paths = spoken(rng, sentences)
    tracks = [np.vstack([40 + rng.normal(size=(20, 4)), x, 40 + rng.normal(size=(20, 4))]) for x in tracks]
    hmms, found = hmm.label_states(tracks, sentences, [1.0 * (x[:, 0] > 60) for x in tracks], states=LEXICON)
    assert hmms.units["ba"] == hmms.units["B"] + hmms.units["AA"] and len(hmms.stay) == 5 + 6 * 3
    phone = np.r_[[0] * 5, np.repeat(range(1, 7), 3)]
    agree = np.concatenate([phone[a.states[20:-20]] == phone[p] for a, p in zip(found, paths, strict=True)])
    assert agree.mean() > 0.9


def test_a_faulty_lexicon_is_refused():
    with pytest.raises(ChavfError, match="does not have 'no'"):
        LEXICON.spell(["no"])
    for entries in {"a": ()}, {"B": ("B", "IY")}:
        with pytest.raises(ChavfError, match="needs phones"):
            Lexicon(entries)
