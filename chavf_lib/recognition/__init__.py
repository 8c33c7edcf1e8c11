"""From mouth crops to words: recipes, `LipReader`, the recognisers, fusion with sound, and the model file."""

from chavf_lib.recognition.kernel import Kernel
from chavf_lib.recognition.model import Model
from chavf_lib.recognition.model_file import load_model, save_model
from chavf_lib.recognition.phone_hmms import Phones
from chavf_lib.recognition.pooling import Pooled, pool
from chavf_lib.recognition.reader import LipReader
from chavf_lib.recognition.recipes import AUDIO, RECIPES, Branch, Recipe
from chavf_lib.recognition.recogniser import Task
from chavf_lib.recognition.svm import Svm
from chavf_lib.recognition.word_errors import count_errors
from chavf_lib.recognition.word_hmms import WordHmms

__all__ = [
    "AUDIO",
    "RECIPES",
    "Branch",
    "Kernel",
    "LipReader",
    "Model",
    "Phones",
    "Pooled",
    "Recipe",
    "Svm",
    "Task",
    "WordHmms",
    "count_errors",
    "load_model",
    "pool",
    "save_model",
]
