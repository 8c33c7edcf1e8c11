"""`LipReader`: a recipe as a scikit-learn estimator. Experiments and the commands fit recipes through it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted

from chavf_lib.checks import one_of, whole_number
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.features import HMM_RATE, dynamic_mfcc, from_hmm_rate
from chavf_lib.hmm import Alignment, Grammar, Lexicon, TooShortError
from chavf_lib.hmm.transcripts import are_phrases, grammar_of
from chavf_lib.recognition.examples import Example
from chavf_lib.recognition.front_end import FrontEnd
from chavf_lib.recognition.inputs import are_levels, checked_texts, examples_of, one_each
from chavf_lib.recognition.labels import States, spelt
from chavf_lib.recognition.recipes import Recipe, named_recipe
from chavf_lib.recognition.recogniser import Recogniser, Task, Words, words_in
from chavf_lib.recognition.settings import nested_settings
from chavf_lib.recognition.training import Trainer, usable
from chavf_lib.recognition.validation import held_out
from chavf_lib.recognition.word_errors import count_errors
from chavf_lib.recognition.word_hmms import WordHmms

Videos = Sequence[Any]
Sounds = Sequence[np.ndarray | None] | None


class LipReader(BaseEstimator):
    """Read words from mouth crops, by any recipe.

    Parameters
    ----------
    recipe : Recipe or str
        A recipe, or the name of one: "plus", "chavf", "dct-lda", "lbp-svm", "chavf-svm", "audio" or
        "features". Its nested settings have names such as ``recipe__joint__0__k``; `get_params` lists them.
    rate : float
        Frames a second of the arrays. A `Mouth` has its own time stamps, and is brought to this rate.
    grammar : {"phrases", "words"} or Grammar, optional
        With "phrases", each text is one class, and counts as one word. With "words", texts are strings of
        words. By default the training texts decide, as docs/own-recordings.md describes.
    states : int or Lexicon, optional
        The number of HMM states in every word. By default it follows the word's length.

    Attributes
    ----------
    front_end_ : FrontEnd
        The features, and the fitted cascade that reduces them.
    recogniser_ : Recogniser
    grammar_ : Grammar
    notes_ : tuple of str
        What training could not estimate.
    warnings_ : tuple of str
        Which clips training could not use. A model file does not hold these.

    Examples
    --------
    >>> from chavf_lib.corpora.simulator import Take
    >>> texts = ["hello", "thank you"] * 3
    >>> videos = [Take(0, tuple(text.split()), seed).mouth().gray for seed, text in enumerate(texts)]
    >>> LipReader("lbp-svm", rate=48).fit(videos[:4], texts[:4]).predict(videos[4:])
    ['hello', 'thank you']
    """

    gray_levels_ = True  # whether the training crops lay from 0 to 255, as those of files do

    def __init__(
        self,
        recipe: Recipe | str = "plus",
        rate: float = 25,
        grammar: Grammar | str | None = None,
        states: States = None,
    ) -> None:
        self.recipe = recipe
        self.rate = rate
        self.grammar = grammar
        self.states = states

    def fit(
        self,
        videos: Videos,
        texts: Sequence[str],
        speakers: Sequence[Any] | None = None,
        audio: Sounds = None,
    ) -> Self:
        """Fit the recipe's reductions and its recogniser.

        Parameters
        ----------
        videos : list of (T, H, W) arrays, or of Mouth
            Gray mouth crops with levels from 0 to 255, or floats from 0 to 1. Arrays are resized to 50x50.
            The recipe "features" takes (T, D) arrays instead.
        texts : list of str
            What is said in each clip. Case and punctuation are kept, so spell each word in one way.
        speakers : list, optional
            Who speaks in each clip. The insertion penalty is then chosen on held-out speakers.
        audio : list of (samples,) arrays, optional
            Each clip's 16 kHz sound, or None. A recipe for video uses it only to align the training frames
            with HMM states, and does not need it later.
        """
        texts, examples = checked_texts(texts, videos), list(examples_of(videos, self.rate, audio))
        names = [""] * len(texts) if speakers is None else one_each("speakers", speakers, videos)
        grammar = self._grammar_of(texts)
        for example, text, speaker in zip(examples, texts, names, strict=True):
            example.words, example.speaker = words_in(text, grammar), str(speaker)
            if unknown := set(spelt(example.words, self.states)) - grammar.words:
                raise ChavfError(f"{example.name} has the word {min(unknown)!r}, which the grammar lacks")
        modality = "both" if all(example.mouth().depth is not None for example in examples) else "gray"
        try:
            self.fit_examples(examples, grammar, modality)
        except RecordingError as error:
            raise ChavfError(
                f"a clip does not suit the recipe {named_recipe(self.recipe).name}: {error}"
            ) from None
        self.gray_levels_ = all(are_levels(example.mouth().gray) for example in examples)
        return self

    def predict(self, videos: Videos, audio: Sounds = None) -> list[str]:
        """Give the likeliest text of each clip. `videos` are as in `fit`; `audio` is for an audio recipe."""
        return [" ".join(self._best_guess(track)) for track in self._tracks(videos, audio)]

    def score(self, videos: Videos, texts: Sequence[str], audio: Sounds = None) -> float:
        """Measure the word accuracy (N - S - D - I) / N on some clips, as a fraction."""
        pairs = zip(checked_texts(texts, videos), self._tracks(videos, audio), strict=True)
        errors = [
            count_errors(spelt(words_in(text, self.grammar_), self.states), self._best_guess(track))
            for text, track in pairs
        ]
        return sum(one.credit for one in errors) / sum(one.words for one in errors)

    def transform(self, videos: Videos, audio: Sounds = None) -> list[np.ndarray]:
        """Give the (T, D) reduced features of each clip, which are what the recogniser is given."""
        return list(self._tracks(videos, audio))

    def decode(self, videos: Videos, audio: Sounds = None) -> list[Alignment]:
        """Give each clip's likeliest words with their times, in hundredths of a second. It needs HMMs."""
        found = []
        for index, track in enumerate(self._tracks(videos, audio)):
            try:
                found.append(self.hmm_recogniser().decode(track))
            except TooShortError:
                raise ChavfError(
                    f"videos[{index}] has too few frames for the states of any sentence"
                ) from None
        return found

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        settings = super().get_params(deep=False)
        if deep:
            with suppress(ChavfError):  # a wrong name is refused by `fit`
                inner = nested_settings(named_recipe(self.recipe))
                settings |= {f"recipe__{name}": value for name, value in inner.items()}
        return settings

    def set_params(self, **settings: Any) -> Self:
        """Change settings. A nested one gives this reader a changed copy of its recipe."""
        inner = {name: settings.pop(name) for name in list(settings) if name.startswith("recipe__")}
        super().set_params(**settings)
        if inner:
            changes = {name.removeprefix("recipe__"): value for name, value in inner.items()}
            self.recipe = named_recipe(self.recipe).with_settings(**changes)
        return self

    def __sklearn_tags__(self) -> Tags:
        """A reader that is sure to take each text for a class is a classifier, whose folds are stratified."""
        tags = super().__sklearn_tags__()
        with suppress(ChavfError):
            if self.grammar == "phrases" or named_recipe(self.recipe).new_recogniser().needs_phrases:
                tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def fit_examples(
        self,
        examples: Sequence[Example],
        grammar: Grammar,
        modality: str,
        development: Sequence[Example] = (),
        trainer: Trainer | None = None,
    ) -> Self:
        """Do the work of `fit` on checked examples: label frames, fit the cascade, train the recogniser."""
        recipe, trainer = named_recipe(self.recipe).for_grammar(grammar), trainer or Trainer()
        front_end, recogniser = recipe.front_end(self.rate, modality), recipe.new_recogniser()
        if not isinstance(self.states, Lexicon | None):
            whole_number("states", self.states)
        if recogniser.needs_phrases and not grammar.isolated:
            raise ChavfError(
                f"recipe {recipe.name} needs isolated phrases, and these texts look like word strings: "
                'if each is a class, give grammar="phrases"'
            )
        if not any(kept := usable(front_end, examples)):
            raise RecordingError("it has no sound")
        if front_end.reduces:
            cascade = trainer.cascade(front_end, examples, self.states, recogniser.time_segments(grammar))
            front_end = replace(front_end, cascade=cascade)

        used, track = list(compress(examples, kept)), partial(_track, front_end, recogniser)
        task = Task(
            front_end.rate,
            grammar,
            [example.words for example in used],
            partial(trainer.usable_labels, front_end, examples, self.states),
            held_out(used),
            [(track(one), one.words) for one in compress(development, usable(front_end, development))],
            self.states,
        )
        recogniser.fit(list(map(track, used)), texts := list(map(" ".join, task.transcripts)), task)

        self.front_end_, self.recogniser_, self.grammar_ = front_end, recogniser, grammar
        self.classes_ = np.unique(texts)
        unseen = grammar.words - {word for words in task.transcripts for word in spelt(words, self.states)}
        notes = [f"never said in training, so never read: {', '.join(sorted(unseen))}"] if unseen else []
        self.notes_ = (*notes, *recogniser.notes_)
        short = (used[index].name for index in recogniser.too_short_)
        self.warnings_ = tuple(f"{name}: too short for its words, so not trained on" for name in short)
        return self

    def track(self, example: Example) -> np.ndarray:
        """Do the work of `transform` on one example."""
        return _track(self.front_end_, self.recogniser_, example)

    def hmm_recogniser(self) -> WordHmms:
        """Give the fitted recogniser, which must have HMMs."""
        if not self.recogniser_.has_hmms(self.grammar_):
            raise ChavfError("this reader has no HMMs, so it reads a clip as a whole and gives no times")
        return self.recogniser_

    def _tracks(self, videos: Videos, audio: Sounds) -> Iterator[np.ndarray]:
        check_is_fitted(self, "notes_")
        if audio is not None and not self.front_end_.needs_sound:
            raise ChavfError("this reader reads only the lips, so it takes audio only in fit")
        for example in examples_of(videos, self.rate, audio):
            gray = example.mouth().gray
            if not are_levels(gray) if self.gray_levels_ else gray.dtype == np.uint8:
                raise ChavfError(
                    f"{example.name} runs from {gray.min():.3g} to {gray.max():.3g}, and training clips were "
                    f"{'' if self.gray_levels_ else 'not '}gray levels from 0 to 255: scale all clips alike"
                )
            try:
                yield self.track(example)
            except RecordingError as error:
                raise ChavfError(f"{example.name} cannot be read: {error}") from None

    def _best_guess(self, track: np.ndarray) -> Words:
        """A clip with fewer frames than any sentence has states is read as if it were said more slowly."""
        for slowing in 2 ** np.arange(10):
            with suppress(TooShortError):
                return self.recogniser_.recognise(np.repeat(track, slowing, axis=0))
        return ()

    def _grammar_of(self, texts: Sequence[str]) -> Grammar:
        if isinstance(self.grammar, Grammar):
            return self.grammar
        transcripts = [spelt(tuple(text.split()), self.states) for text in texts]
        recogniser = named_recipe(self.recipe).new_recogniser()
        if recogniser.reads_phones:
            return Grammar.loop(phone for phones in transcripts for phone in phones)
        if self.grammar is not None:
            phrases = one_of("grammar", self.grammar, ("phrases", "words")) == "phrases"
        else:
            recur = 2 * len(set(transcripts)) <= len(transcripts)
            phrases = are_phrases(transcripts) or (recur and recogniser.needs_phrases)
        return grammar_of([(" ".join(words),) for words in transcripts] if phrases else transcripts)


def _track(front_end: FrontEnd, recogniser: Recogniser, example: Example) -> np.ndarray:
    track = recogniser.prepare(front_end.transform(example), front_end.rate)
    if front_end.modality != "gray + audio":
        return track
    heard = example.extract(dynamic_mfcc, "audio", HMM_RATE)
    return np.hstack([track, from_hmm_rate(heard, HMM_RATE, len(track))])
