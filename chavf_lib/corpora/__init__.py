"""Corpora: lists of utterances, and what may be said in them."""

from chavf_lib.corpora.corpus import Corpus, Recording, Utterance
from chavf_lib.corpora.loading import load_corpus
from chavf_lib.corpora.manifest import manifest

__all__ = ["Corpus", "Recording", "Utterance", "load_corpus", "manifest"]
