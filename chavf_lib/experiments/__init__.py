"""Folds, cached runs and scores: where corpora and recipes meet."""

from chavf_lib.experiments.clips import Noise
from chavf_lib.experiments.config import open_experiment
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.fusion import AdaptiveFusion, Fusion, fuse, listen
from chavf_lib.experiments.models import train_model
from chavf_lib.experiments.phones import PhoneExperiment
from chavf_lib.experiments.profiles import PROFILES, Profile
from chavf_lib.experiments.relevance import Relevance, labelled_frames, relevance
from chavf_lib.experiments.result import Missing, Result, mean_gain
from chavf_lib.experiments.scoring import Estimate
from chavf_lib.recognition import AUDIO, RECIPES, Branch, Kernel, Phones, Recipe, Svm, load_model, save_model

__all__ = [
    "AUDIO",
    "PROFILES",
    "RECIPES",
    "AdaptiveFusion",
    "Branch",
    "Estimate",
    "Experiment",
    "Fusion",
    "Kernel",
    "Missing",
    "Noise",
    "PhoneExperiment",
    "Phones",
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
