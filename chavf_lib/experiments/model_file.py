"""A model as one file: a zip of NumPy arrays and a JSON header, with no pickle. See docs/commands.md."""

import inspect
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
from sklearn.base import BaseEstimator

from chavf_lib.errors import ChavfError
from chavf_lib.experiments.hearing import Hearing
from chavf_lib.experiments.kernel_reader import KernelReader, RenamingReader
from chavf_lib.experiments.model import Model
from chavf_lib.experiments.reader import LipReader, PhraseReader, Reader
from chavf_lib.experiments.recipes import Feature
from chavf_lib.experiments.svm import PhraseSvm
from chavf_lib.experiments.warping import KernelClassifier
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
from chavf_lib.locations import replacing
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
_HMM_ARRAYS = ("stay", "weights", "means", "variances")
_PLAIN = ("corpus", "crop_width", "rate", "modality")
_CURVES = ("contrasts", "weights", "trusting", "misfits")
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
    """Write a model file. An earlier model there is replaced only when the new one is whole."""
    check_destination(Path(path))
    if model.reader.modality == "audio":
        raise ChavfError("a model file must hold a reader of video")
    arrays: dict[str, np.ndarray] = {}
    header = {"version": VERSION, "cropped": model.cropped, **_describe(model.reader, arrays, "")}
    if hearing := model.hearing:
        curve = {name: values for name in _CURVES if (values := getattr(hearing, name))}
        header["audio"] = curve | _describe(hearing.reader, arrays, _AUDIO)
    with replacing(Path(path)) as draft, draft.open("wb") as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header, default=np.generic.item))
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
        file.flush()
        os.fsync(file)  # some disks report only now that they are full


def load_model(path: Path | str) -> Model:
    """Read a model file written by this or any earlier release."""
    with Path(path).open("rb") as file:
        try:
            if zipfile.ZipFile(file).testzip():  # NumPy may stop reading before a member's checksum
                raise zipfile.BadZipFile
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                header = json.loads(bytes(archive[HEADER]))
                if header["version"] <= VERSION:
                    return Model(_reader(header, archive, ""), header["cropped"], _hearing(header, archive))
        except _DAMAGE as error:
            raise ChavfError(f"{path} is damaged, or is not a chavf model") from error
    raise ChavfError(f"{path} has format {header['version']}, which needs a newer chavf")


def _describe(reader: Reader, arrays: dict[str, np.ndarray], prefix: str) -> dict[str, Any]:
    """A reader's part of the header. Its arrays are added to `arrays`, with `prefix` before their names."""
    recogniser: dict[str, Any] = {}
    # Exact types, since a subclass would come back as its base, and read differently.
    if type(reader) is LipReader or type(reader) is RenamingReader:
        arrays |= {prefix + name: getattr(reader.hmms, name) for name in _HMM_ARRAYS}
        grammar = {"links": reader.grammar.links, "end": reader.grammar.end}
        recogniser = {"penalty": reader.penalty, "units": dict(reader.hmms.units), "grammar": grammar}
    elif type(reader) is PhraseReader and type(reader.svm) is PhraseSvm:
        arrays |= {prefix + name: getattr(reader.svm, name) for name in PhraseSvm.ARRAYS}
        recogniser = {"svm": {"segments": reader.svm.segments, "classes": reader.svm.classes}}
    elif type(reader) is not KernelReader:
        raise ChavfError(f"a model file holds no code, so it cannot hold a {type(reader).__name__}")
    if isinstance(reader, KernelReader | RenamingReader):
        kernels = [reader.classifier] if isinstance(reader, KernelReader) else reader.classifiers
        recogniser["kernels"] = [one.classes for one in kernels]
        for number, one in enumerate(kernels):
            arrays |= {f"{prefix}kernel{number}_{name}": getattr(one, name) for name in one.ARRAYS}

    def describe(step: BaseEstimator) -> dict[str, Any]:
        for kind, (cls, names) in _STEPS.items():
            if type(step) is cls:
                stored = {name: f"{prefix}{name}{len(arrays)}" for name in names}
                arrays.update({key: getattr(step, f"{name}_") for name, key in stored.items()})
                return {
                    "kind": kind,
                    "settings": step.get_params(),
                    "inputs": step.n_features_in_,
                    "arrays": stored,
                }
        raise ChavfError(f"a model file holds no code, so it cannot hold the step {type(step).__name__}")

    return {
        **{name: getattr(reader, name) for name in _PLAIN},
        "features": [_describe_feature(feature) for feature in reader.features],
        "branches": [[describe(step) for step in steps] for steps in reader.cascade.branches],
        "joint": [describe(step) for step in reader.cascade.joint],
        "notes": reader.notes,
        **recogniser,
    }


def _describe_feature(feature: Feature) -> dict[str, Any]:
    """Its name and every setting, so that a later change of a default does not change a stored model."""
    function = feature.func if isinstance(feature, partial) and not feature.args else feature
    for name, known in _FEATURES.items():
        if function is known:
            _, *settings = inspect.signature(feature).parameters.values()
            return {"name": name, "settings": {setting.name: setting.default for setting in settings}}
    raise ChavfError(f"a model file holds no code, so its features must be among {', '.join(_FEATURES)}")


def _reader(header: dict[str, Any], arrays: np.lib.npyio.NpzFile, prefix: str) -> Reader:
    def step(stored: dict[str, Any]) -> BaseEstimator:
        cls, names = _STEPS[stored["kind"]]
        fitted = cls(**stored["settings"])
        vars(fitted).update({f"{name}_": arrays[stored["arrays"][name]] for name in names})
        fitted.n_features_in_ = stored["inputs"]
        return fitted

    front = {
        **{name: header[name] for name in _PLAIN},
        "features": [partial(_FEATURES[one["name"]], **one["settings"]) for one in header["features"]],
        "cascade": Cascade(
            [list(map(step, steps)) for steps in header["branches"]], list(map(step, header["joint"]))
        ),
        "notes": tuple(header["notes"]),
    }
    if svm := header.get("svm"):
        stored = {name: arrays[prefix + name] for name in PhraseSvm.ARRAYS}
        return PhraseReader(**front, svm=PhraseSvm.restored(svm["segments"], svm["classes"], stored))
    kernels = [
        KernelClassifier(classes, *(arrays[f"{prefix}kernel{n}_{name}"] for name in KernelClassifier.ARRAYS))
        for n, classes in enumerate(header.get("kernels", []))
    ]
    if "units" not in header:
        return KernelReader(**front, classifier=kernels[0])
    units = {unit: tuple(states) for unit, states in header["units"].items()}
    reader = LipReader(
        **front,
        hmms=HmmSet(units, *(arrays[prefix + name] for name in _HMM_ARRAYS)),
        grammar=Grammar(tuple(map(tuple, header["grammar"]["links"])), header["grammar"]["end"]),
        penalty=header["penalty"],
    )
    return RenamingReader(**vars(reader), classifiers=kernels) if "kernels" in header else reader


def _hearing(header: dict[str, Any], arrays: np.lib.npyio.NpzFile) -> Hearing | None:
    if (audio := header.get("audio")) is None:
        return None
    if not isinstance(reader := _reader(audio, arrays, _AUDIO), LipReader):
        raise TypeError("audio is read by HMMs")
    return Hearing(reader, **{name: audio[name] for name in _CURVES if name in audio})
