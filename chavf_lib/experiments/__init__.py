"""Recipes, folds and scores: the one place where corpora, features, reduction and HMMs meet."""

from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.model_file import load_reader, save_reader
from chavf_lib.experiments.options import open_experiment
from chavf_lib.experiments.profiles import PROFILES, Profile
from chavf_lib.experiments.reader import LipReader
from chavf_lib.experiments.recipes import RECIPES, Branch, Recipe
from chavf_lib.experiments.result import Result

__all__ = [
    "PROFILES",
    "RECIPES",
    "Branch",
    "Experiment",
    "LipReader",
    "Profile",
    "Recipe",
    "Result",
    "load_reader",
    "open_experiment",
    "save_reader",
]
