"""Phone recognition from a corpus to a score, and the files that users bring to it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from test_experiment import changed, numbers

from chavf_lib.corpora import Utterance, load_corpus
from chavf_lib.corpora.grid import SLOTS
from chavf_lib.corpora.lexicon import OWN, lexicon_of, read_lexicon
from chavf_lib.corpora.recordings.boxed import read_boxes
from chavf_lib.corpora.simulator import LEXICON
from chavf_lib.corpora.simulator.films import write_vidtimit
from chavf_lib.errors import ChavfError
from chavf_lib.experiments import Experiment, Missing, PhoneExperiment, Phones, Result, fuse, open_experiment
from chavf_lib.experiments.confusions import confusions, share_correct, visemes
from chavf_lib.experiments.phones import AUDIO_PHONES, KEPT, REGIONS, TRANSFORMS, region_recipe
from chavf_lib.experiments.result import Trial
from chavf_lib.mouth.box import MouthBox
from chavf_lib.recognition import count_errors

BASELINE = region_recipe("DCT", "R1", "energy")


def test_our_lexicons_spell_grid_the_digits_and_the_phrases():
    spelt = read_lexicon(OWN / "digits.dict")
    assert {word for slot in SLOTS for word in slot.values()} <= set(spelt | read_lexicon(OWN / "grid.dict"))
    assert spelt | read_lexicon(OWN / "phrases.dict") == LEXICON
    phrases = lexicon_of(load_corpus("simulated", part="phrases", simulated_speakers=1))
    assert len(phrases.entries) == 10 and phrases.entries["see you"] == ("S", "IY", "Y", "UW")


@pytest.mark.parametrize(
    "content",
    [
        b";;; CMUdict\nD\xc9J\xc0  D EY2 JH AA1\n#HASH-MARK  HH AE1 M\nDON'T  D OW1 N T\nDON'T(1)  D OW1 N\n",
        b"don't D OW1 N T # comment\ndon't(2) D OW1 N\n",
        "\ufeff## mine\r\n\r\n Don\u2019t\td ow n t \r\n".encode(),
    ],
)
def test_lexicons_as_they_come(content, tmp_path):
    (tmp_path / "my.dict").write_bytes(content)
    assert read_lexicon(tmp_path / "my.dict")["don't"] == ("D", "OW", "N", "T")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"oh OW\nnine\n", "line 2"),
        (b"oh,OW", "line 1"),
        (b";;; x", "no words"),
        ("oh OW".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_lexicon_is_named(content, message, tmp_path):
    (tmp_path / "my.dict").write_bytes(content)
    with pytest.raises(ChavfError, match=f"my.dict.*{message}"):
        read_lexicon(tmp_path / "my.dict")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("s1/b,1,2,30,40", "no recording is called 's1/b'; one is 's1/a'"),
        ("s1/a,1,2,30,", "four numbers"),
        ("s1/a,-1,2,30,40", "lie in the frame"),
        ("s1/a,1,2,30,40\ns1/a,1,2,30,41", "another box"),
    ],
)
def test_bad_boxes_are_named(rows, message, tmp_path):
    (tmp_path / "boxes.csv").write_text(f"recording,left,top,width,height\n{rows}")
    with pytest.raises(ChavfError, match=f"boxes.csv, line .*{message}"):
        read_boxes(tmp_path / "boxes.csv", ["s1/a"])


def test_vidtimit_from_its_files_to_a_score_with_a_lexicon_and_a_corrected_box(tmp_path):
    write_vidtimit(tmp_path / "tree", [0, 1], [("two",), ("oh",)])
    (tmp_path / "tree/sim1/video/sx2").rename(tmp_path / "tree/sim1/video/si7")
    (tmp_path / "tree/sim0/video/sx2").rename(tmp_path / "tree/sim0/video/sa1")
    (tmp_path / "tree/prompts.txt").write_text("; Not this. (sx1)\nTo-o! (sx1)\nOh. (sa1)\nDon't. (si7)\n")
    (tmp_path / "my.dict").write_text("TO  T\nO  UW1\n")
    (tmp_path / "boxes.csv").write_text("Recording;Left;Top;Width;Height\nsim0\\sx1;200,2;150;80;80\n")
    (tmp_path / "config.yaml").write_text("lexicon: my.dict\nboxes: boxes.csv\n")
    words = open_experiment("vidtimit", tmp_path / "tree", "smoke", config=tmp_path / "config.yaml", jobs=1)
    experiment = PhoneExperiment(words)

    assert experiment.prepared.rejected == {"sim1/si7": "the lexicon lacks don't"}
    clip = experiment.prepared.clips[0]
    first = next(iter(clip.utterance.recording.frames()))[1]
    assert clip.utterance.recording.box == MouthBox(200, 150, 80, 80)
    assert (clip.mouth().gray[0] == first[150:230, 200:280]).all()
    assert len(clip.cepstra()) == pytest.approx(4 * len(clip.mouth().gray), abs=4)
    [result] = experiment.evaluate([BASELINE])
    assert [trial.reference for trial in result.trials] == [("T", "UW")] and result.dimension == 3 * 10
    without = PhoneExperiment(open_experiment("vidtimit", tmp_path / "tree", "smoke"))
    assert without.lacks(BASELINE) == Missing("needs a lexicon") and not without.corpus.rejected
    (tmp_path / "tree/prompts.txt").unlink()
    with pytest.raises(ChavfError, match=r"prompts\.txt"):
        load_corpus("vidtimit", tmp_path / "tree")


def test_nothing_fitted_depends_on_the_test_fold(small_corpus, new_cache):
    def model(corpus):
        new_cache()
        experiment = PhoneExperiment(Experiment(corpus, "smoke", jobs=1))
        reader = experiment.train(BASELINE, experiment.folds[0].train)
        return experiment.folds[0], numbers([reader.front_end_.cascade, reader.recogniser_])

    corpus = small_corpus(items=2)
    fold, first = model(corpus)
    assert model(changed(corpus, {clip.utterance.name for clip in fold.test}))[1] == first
    assert model(changed(corpus, {fold.train[0].utterance.name}))[1] != first


def test_early_integration_and_streams_hear_the_noise(small_corpus):
    experiment = PhoneExperiment(Experiment(small_corpus(speakers=6), "smoke", jobs=1))
    sound, lips = (replace(recipe, recogniser=Phones(triphones=False)) for recipe in (AUDIO_PHONES, BASELINE))
    recipes = [sound, lips, lips.on("gray + audio")]
    clean, noisy = experiment.evaluate(recipes), experiment.evaluate(recipes, snr=-5)
    assert [result.dimension for result in clean] == [39, 90, 129]
    assert clean[0].accuracy.value > 70 and clean[2].accuracy.value > clean[1].accuracy.value
    assert [a.trials == b.trials for a, b in zip(clean, noisy, strict=True)] == [False, True, False]
    fusion = fuse(experiment, sound, lips, -5)
    assert fusion.at[0].trials == noisy[1].trials and fusion.at[1].errors.words == noisy[0].errors.words
    with pytest.raises(ChavfError, match="monophones"):
        fuse(experiment, sound, BASELINE)


def test_recipes_and_experiments_must_match(small_corpus):
    words = Experiment(small_corpus(items=1), "smoke", jobs=1)
    for experiment, recipe in (words, BASELINE), (PhoneExperiment(words), "dct-lda"):
        with pytest.raises(ChavfError, match="need each other"):
            experiment.evaluate([recipe])
    recipes = [region_recipe(t, area, kept) for t in TRANSFORMS for area in REGIONS for kept in KEPT]
    assert len({repr(recipe.branches) for recipe in recipes}) == 19  # "full, whole" is fitted once


def test_confusions_and_shares():
    pairs = [("B AA T", "P AA T"), ("B IY", "B IY S"), ("P AA", "AA"), ("B", "P")]
    trials = [
        Trial(Utterance(str(i), "s", (), None), 0, *both, count_errors(*both))
        for i, pair in enumerate(pairs)
        for both in [[tuple(text.split()) for text in pair]]
    ]
    result = Result("", "", 0, "", trials, {}, [])
    right = {("AA", "AA"): 2, ("T", "T"): 1, ("B", "B"): 1, ("IY", "IY"): 1}
    assert confusions(result) == right | {("B", "P"): 2, ("-", "S"): 1, ("P", "-"): 1}
    shares = {phone: round(share.value) for phone, share in share_correct(result).items()}
    assert shares == {"AA": 100, "B": 33, "IY": 100, "P": 0, "T": 100}
    assert all(0 <= low < high <= 100 for _, low, high in share_correct(result).values())


def test_planted_visemes_are_found():
    rng, names = np.random.default_rng(0), list("ABCDEFGHIJKL")
    groups = rng.permutation(np.arange(12) % 4)
    counts = pd.DataFrame(rng.poisson(1 + 20 * (groups[:, None] == groups) + 40 * np.eye(12)), names, names)
    assert {frozenset(group) for group in visemes(counts)} == {
        frozenset(np.compress(groups == g, names)) for g in range(4)
    }
