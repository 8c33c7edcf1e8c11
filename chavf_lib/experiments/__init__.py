"""Recipes, folds and scores: the one place where corpora, features, reduction and recognisers meet."""

from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.fusion import Fusion, fuse
from chavf_lib.experiments.listening import Listening, Noise, listen
from chavf_lib.experiments.model import Model, train_model
from chavf_lib.experiments.model_file import load_model, save_model
from chavf_lib.experiments.options import open_experiment
from chavf_lib.experiments.phones import PhoneExperiment
from chavf_lib.experiments.profiles import PROFILES, Profile
from chavf_lib.experiments.reader import LipReader, PhraseReader
from chavf_lib.experiments.recipes import AUDIO, RECIPES, Branch, Kernel, Phones, Recipe, Svm
from chavf_lib.experiments.relevance import Relevance, labelled_frames, relevance
from chavf_lib.experiments.result import Missing, Result, mean_gain
from chavf_lib.experiments.scoring import Estimate

__all__ = [
    "AUDIO",
    "PROFILES",
    "RECIPES",
    "Branch",
    "Estimate",
    "Experiment",
    "Fusion",
    "Kernel",
    "LipReader",
    "Listening",
    "Missing",
    "Model",
    "Noise",
    "PhoneExperiment",
    "Phones",
    "PhraseReader",
    "Profile",
    "Recipe",
    "Relevance",
    "Result",
    "Svm",
    "fuse",
    "labelled_frames",
    "listen",
    "load_model",
    "mean_gain",
    "open_experiment",
    "relevance",
    "save_model",
    "train_model",
]
