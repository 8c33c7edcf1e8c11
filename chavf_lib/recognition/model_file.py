"""A model as one file: a zip of NumPy arrays and a JSON header, with no pickle. See docs/models.md."""

import json
import os
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from chavf_lib.errors import ChavfError
from chavf_lib.features import (
    dct,
    dynamic_dct,
    dynamic_mfcc,
    edge_histograms,
    lbp_top,
    motion_histograms,
    pattern_histograms,
)
from chavf_lib.hmm import Grammar, HmmSet
from chavf_lib.hmm.grammar import expand
from chavf_lib.locations import replacing
from chavf_lib.recognition.alignment_kernel import KernelClassifier
from chavf_lib.recognition.audio_stream import AudioStream
from chavf_lib.recognition.examples import Feature
from chavf_lib.recognition.front_end import FrontEnd
from chavf_lib.recognition.kernel import Kernel
from chavf_lib.recognition.model import Model
from chavf_lib.recognition.reader import LipReader
from chavf_lib.recognition.recipes import Branch, Recipe, named_recipe
from chavf_lib.recognition.recogniser import Recogniser
from chavf_lib.recognition.settings import nested_settings
from chavf_lib.recognition.svm import Svm
from chavf_lib.recognition.word_hmms import WordHmms
from chavf_lib.reduction import CCA, LDA, Cascade, DirectLDA, MutualInfoSelector, ScaledPCA

VERSION = 2  # which added what the recipe plus needs, and changed nothing that 1 could hold
HEADER = "chavf.json"

# The names below are the file format: they stay when the code's names change.
_FEATURES: dict[str, Callable[..., np.ndarray]] = {
    "dct": dct,
    "dynamic_dct": dynamic_dct,
    "lbp_top": lbp_top,
    "dynamic_mfcc": dynamic_mfcc,
    "pattern_histograms": pattern_histograms,
    "edge_histograms": edge_histograms,
    "motion_histograms": motion_histograms,
}
_STEPS: dict[str, tuple[type[BaseEstimator], tuple[str, ...]]] = {
    "lda": (LDA, ("mean", "projection")),
    "direct_lda": (DirectLDA, ("mean", "projection")),
    "cca": (CCA, ("mean", "projection", "correlations")),
    "pca": (ScaledPCA, ("mean", "projection")),
    "select": (MutualInfoSelector, ("order", "relevance")),
}
_KINDS = {cls: kind for kind, (cls, _) in _STEPS.items()}
_HMM_ARRAYS = ("stay", "weights", "means", "variances")
_SVM_ARRAYS = ("mean", "spread", "vectors", "counts", "duals", "intercepts")
_CURVES = {
    "contrasts": "contrasts",
    "weights": "weights",
    "trusting": "matched_weights",
    "misfits": "mismatches",
}
_AUDIO = "audio_"  # before the names of the audio reader's arrays
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
)


def check_destination(path: Path) -> None:
    """Refuse to replace anything but a model."""
    if not path.exists():
        return
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        if HEADER in archive.namelist():
            return
    raise ChavfError(f"{path} exists and is not a chavf model, so it is left alone: choose another name")


def save_model(model: Model, path: Path | str) -> None:
    """Write a model file. An earlier model there is replaced only when the new one is whole.

    Parameters
    ----------
    model : Model
        As `train_model` gives it, or ``Model(reader)`` for a `LipReader` that was fitted to arrays. The file
        holds no code, so a recipe with a feature, step or recogniser from outside chavf is refused.
    path : Path or str

    Examples
    --------
    >>> save_model(Model(LipReader("plus").fit(videos, texts)), "lips.chavf")  # doctest: +SKIP
    """
    check_destination(Path(path))
    if not isinstance(model, Model):
        raise ChavfError(f"save_model takes a Model, such as Model(reader), not a {type(model).__name__}")
    arrays: dict[str, np.ndarray] = {}
    origin = {"corpus": model.corpus, "crop_width": model.crop_width}
    header = {"version": VERSION, "cropped": model.cropped, **origin, **_describe(model.reader, arrays, "")}
    if header["modality"] not in ("gray", "depth", "both"):
        raise ChavfError("a model file must hold a reader of video")
    if audio := model.audio:
        curves = {key: values for key, name in _CURVES.items() if (values := getattr(audio, name))}
        header["audio"] = curves | origin | _describe(audio.reader, arrays, _AUDIO)
    with replacing(Path(path)) as draft, draft.open("wb") as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header, default=np.generic.item))
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
        file.flush()
        os.fsync(file)  # some disks report only now that they are full


def load_model(path: Path | str) -> Model:
    """Read a model file that was written by this or any earlier release.

    Parameters
    ----------
    path : Path or str

    Returns
    -------
    Model
        Its `transcribe` reads files, and its `reader` is a fitted `LipReader`, which reads arrays.

    Examples
    --------
    >>> load_model("lips.chavf").transcribe("new.mp4").text  # doctest: +SKIP
    'thank you'
    """
    with Path(path).open("rb") as file:
        try:
            if zipfile.ZipFile(file).testzip():  # NumPy may stop reading before a member's checksum
                raise zipfile.BadZipFile
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                header = json.loads(bytes(archive[HEADER]))
                if header["version"] <= VERSION:
                    reader, audio = _reader(header, archive, ""), _audio_stream(header.get("audio"), archive)
                    return Model(reader, header["cropped"], audio, header["crop_width"], header["corpus"])
        except _DAMAGE as error:
            raise ChavfError(f"{path} is damaged, or is not a chavf model") from error
    raise ChavfError(f"{path} has format {header['version']}, which needs a newer chavf")


def check_storable(recipe: Recipe) -> None:
    """Refuse a recipe that a model file cannot hold, before any time is spent on training it."""
    steps = [*recipe.joint, *(step for branch in recipe.branches for step in branch.steps)]
    for part in [recipe.recogniser, *steps]:
        # Only the exact type will do, since a subclass would come back as its base, and read differently.
        if type(part) not in (WordHmms, Svm, Kernel, *_KINDS):
            raise ChavfError(f"a model file holds no code, so it cannot hold a {type(part).__name__}")
    for branch in recipe.branches:
        _describe_feature(branch.feature)


def _describe(reader: LipReader, arrays: dict[str, np.ndarray], prefix: str) -> dict[str, Any]:
    """Give a reader's part of the header, and add its arrays to `arrays` with `prefix` before their names."""
    check_is_fitted(reader, "notes_")
    check_storable(named_recipe(reader.recipe))
    if not reader.gray_levels_:
        raise ChavfError(
            "a model reads gray levels from 0 to 255, and this reader was fitted to other values"
        )
    front_end, recogniser, header = reader.front_end_, vars(reader.recogniser_), dict[str, Any]()
    if hmms := recogniser.get("hmms_"):
        arrays |= {prefix + name: getattr(hmms, name) for name in _HMM_ARRAYS}
        grammar = {"links": reader.grammar_.links, "end": reader.grammar_.end}
        header |= {"penalty": recogniser["penalty_"], "units": dict(hmms.units), "grammar": grammar}
    if "vectors_" in recogniser:
        arrays |= {prefix + name: recogniser[f"{name}_"] for name in _SVM_ARRAYS}
        header["svm"] = {"segments": recogniser["segments"], "classes": recogniser["classes_"]}
    if "classifiers_" in recogniser:
        header["kernels"] = [one.classes for one in recogniser["classifiers_"]]
        for number, one in enumerate(recogniser["classifiers_"]):
            arrays |= {f"{prefix}kernel{number}_{name}": getattr(one, name) for name in one.ARRAYS}

    def describe(step: BaseEstimator) -> dict[str, Any]:
        kind = _KINDS[type(step)]
        stored = {name: f"{prefix}{name}{len(arrays)}" for name in _STEPS[kind][1]}
        arrays.update({key: getattr(step, f"{name}_") for name, key in stored.items()})
        return {"kind": kind, "settings": step.get_params(), "inputs": step.n_features_in_, "arrays": stored}

    return {
        "rate": front_end.rate,
        "modality": front_end.modality,
        "features": [_describe_feature(feature) for feature in front_end.features],
        "branches": [[describe(step) for step in steps] for steps in front_end.cascade.branches],
        "joint": [describe(step) for step in front_end.cascade.joint],
        "notes": reader.notes_,
        **header,
    }


def _describe_feature(feature: Feature) -> dict[str, Any]:
    """Every setting is stored, so that a later change of a default does not change a stored model."""
    function = feature.func if isinstance(feature, partial) and not feature.args else feature
    for name, known in _FEATURES.items():
        if function is known:
            return {"name": name, "settings": nested_settings(feature)}
    raise ChavfError(f"a model file holds no code, so its features must be among {', '.join(_FEATURES)}")


def _reader(header: dict[str, Any], arrays: np.lib.npyio.NpzFile, prefix: str) -> LipReader:
    def step(stored: dict[str, Any]) -> BaseEstimator:
        cls, names = _STEPS[stored["kind"]]
        fitted = cls(**stored["settings"])
        vars(fitted).update({f"{name}_": arrays[stored["arrays"][name]] for name in names})
        fitted.n_features_in_ = stored["inputs"]
        return fitted

    features = [partial(_FEATURES[one["name"]], **one["settings"]) for one in header["features"]]
    cascade = Cascade(
        [list(map(step, steps)) for steps in header["branches"]], list(map(step, header["joint"]))
    )
    recogniser, grammar = _recogniser(header, lambda name: arrays[prefix + name])
    branches = [Branch(f, clone(steps)) for f, steps in zip(features, cascade.branches, strict=True)]
    recipe = Recipe("stored", branches, clone(cascade.joint), header["modality"], clone(recogniser))
    reader = LipReader(recipe, header["rate"])
    reader.front_end_ = FrontEnd(features, cascade, header["modality"], header["rate"])
    reader.recogniser_, reader.grammar_, reader.notes_ = recogniser, grammar, tuple(header["notes"])
    return reader


def _recogniser(header: dict[str, Any], array: Callable[[str], np.ndarray]) -> tuple[Recogniser, Grammar]:
    if stored := header.get("svm"):
        svm: Any = Svm(stored["segments"])
        vars(svm).update({f"{name}_": array(name) for name in _SVM_ARRAYS}, classes_=stored["classes"])
        svm.dimension_ = len(svm.mean_)
        svm.recognise(np.zeros((1, svm.dimension_ // svm.segments)))  # which fails if the arrays do not fit
        return svm, Grammar.slots([svm.classes_])
    recogniser = WordHmms()
    if "kernels" in header:
        recogniser = Kernel()
        recogniser.classifiers_ = [
            KernelClassifier(classes, *(array(f"kernel{n}_{name}") for name in KernelClassifier.ARRAYS))
            for n, classes in enumerate(header["kernels"])
        ]
        if "units" not in header:
            recogniser.grammar_ = Grammar.slots([header["kernels"][0]])
            return recogniser, recogniser.grammar_
    units = {unit: tuple(states) for unit, states in header["units"].items()}
    recogniser.hmms_ = HmmSet(units, *map(array, _HMM_ARRAYS))
    recogniser.grammar_ = Grammar(tuple(map(tuple, header["grammar"]["links"])), header["grammar"]["end"])
    recogniser.rate_, recogniser.penalty_ = header["rate"], header["penalty"]
    recogniser.graph_ = expand(recogniser.hmms_, recogniser.grammar_, recogniser.penalty_)
    return recogniser, recogniser.grammar_


def _audio_stream(header: dict[str, Any] | None, arrays: np.lib.npyio.NpzFile) -> AudioStream | None:
    if header is None:
        return None
    (reader := _reader(header, arrays, _AUDIO)).hmm_recogniser()  # which refuses any other recogniser
    return AudioStream(reader, **{name: header[key] for key, name in _CURVES.items() if key in header})
