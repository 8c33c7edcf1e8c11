"""The `chavf` command. Each subcommand imports what it needs, so that `--help` is quick."""

import argparse
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from chavf_lib import __version__
from chavf_lib.errors import ChavfError, RecordingError

if TYPE_CHECKING:
    from chavf_lib.experiments import Experiment


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return options.run(options) or 0
    except ChavfError as error:
        _say(str(error))
    except OSError as error:
        _say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        _say("stopped; the same command goes on from the cache")
        return 130
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="chavf", description="Classical lip reading, after Sui et al. (2017)."
    )
    parser.add_argument("--version", action="version", version=f"chavf {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    size = argparse.ArgumentParser(add_help=False)
    size.add_argument("--profile", default="default", metavar="NAME", help="smoke, default or paper")
    size.add_argument(
        "--config", type=Path, metavar="FILE", help="YAML with speakers, folds or a calibration"
    )
    size.add_argument("--jobs", type=int, metavar="N", help="worker processes (default: one for each core)")
    data = argparse.ArgumentParser(add_help=False, parents=[size])
    data.add_argument("--corpus", default="simulated", metavar="NAME", help="simulated (default), grid, ...")
    data.add_argument("--root", type=Path, metavar="DIR", help="its folder (default: $CHAVF_DATA/NAME)")
    method = argparse.ArgumentParser(add_help=False, parents=[data])
    method.add_argument(
        "--recipe", required=True, metavar="NAME", help="dct-lda, chavf, lbp-svm or chavf-svm"
    )
    method.add_argument(
        "--part", metavar="NAME", help="such as digits or phrases (default: the corpus's first)"
    )

    command = commands.add_parser("reproduce", parents=[data], help="run the notebooks and write a report")
    command.add_argument("--only", metavar="00,06", help="run only these notebooks")
    command.add_argument(
        "--out", type=Path, metavar="DIR", help="the report's folder (default: results/NAME)"
    )
    command.set_defaults(run=_reproduce)

    command = commands.add_parser("record", parents=[size], help="keep the scores of real corpora as CSV")
    command.add_argument("corpora", nargs="*", metavar="CORPUS", help="default: all that are in $CHAVF_DATA")
    command.add_argument("--out", type=Path, default="recorded", metavar="DIR", help="default: recorded")
    command.set_defaults(run=_record)

    command = commands.add_parser("evaluate", parents=[method], help="cross-validate a recipe")
    command.add_argument("--protocol", metavar="NAME", help="folds by speakers, repetitions or utterances")
    command.add_argument(
        "--modality", metavar="NAME", help="gray, depth or both (default: all the corpus has)"
    )
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.set_defaults(run=_evaluate)

    command = commands.add_parser("train", parents=[method], help="train a recipe on a corpus's gray video")
    command.add_argument("--model", type=Path, required=True, metavar="FILE", help="the file to write")
    command.set_defaults(run=_train, protocol=None)

    command = commands.add_parser("transcribe", help="read the lips in video files")
    command.add_argument("--model", type=Path, required=True, metavar="FILE", help="made by chavf train")
    command.add_argument("videos", nargs="+", metavar="VIDEO")
    command.set_defaults(run=_transcribe)
    return parser


def _reproduce(options: argparse.Namespace) -> None:
    from chavf_lib.report.runner import reproduce

    parameters = {name: getattr(options, name) for name in ("corpus", "root", "profile", "config", "jobs")}
    only = None if options.only is None else options.only.replace(",", " ").split()
    print(reproduce(options.out or Path("results", options.corpus), parameters, only))


def _record(options: argparse.Namespace) -> None:
    from chavf_lib.report.recording import record

    parameters = {name: getattr(options, name) for name in ("profile", "config", "jobs")}
    for path in record(options.out, options.corpora, parameters):
        print(path, flush=True)


def _evaluate(options: argparse.Namespace) -> None:
    from chavf_lib.checks import one_of
    from chavf_lib.experiments.recipes import named_recipe

    modality = options.modality and one_of("modality", options.modality, ("gray", "depth", "both"))
    recipe, experiment = named_recipe(options.recipe).on(modality), _experiment(options)
    [result] = experiment.evaluate([recipe])
    _warn(result.rejected, result.notes)
    accuracy, low, high = result.accuracy
    summary = {
        "corpus": experiment.corpus.entry.name,
        "simulated": experiment.corpus.entry.simulated,
        "part": experiment.corpus.part,
        "profile": experiment.profile.name,
        "recipe": result.recipe,
        "modality": result.modality,
        "protocol": result.protocol,
        "folds": result.folds,
        "accuracy": round(accuracy, 2),
        "interval": [None if math.isnan(end) else round(end, 2) for end in (low, high)],
        "resampled": result.resampled,
        "utterances": len(result.trials),
        "rejected": len(result.rejected),
        **result.errors._asdict(),
    }
    text = f"{result.recipe} ({result.modality}): {accuracy:.1f}% word accuracy ({low:.1f} to {high:.1f})"
    lines = [text, experiment.describe(), experiment.profile.departures()]
    print(json.dumps(summary) if options.json else "\n".join(lines))


def _train(options: argparse.Namespace) -> None:
    from chavf_lib.experiments.model_file import check_destination, save_reader
    from chavf_lib.experiments.recipes import named_recipe

    check_destination(options.model)
    recipe, experiment = named_recipe(options.recipe).on("gray"), _experiment(options)
    if recipe.recogniser:
        raise ChavfError(f"a model file can hold only HMMs, so {recipe.name} can be evaluated but not saved")
    reader, prepared = experiment.train(recipe), experiment.prepared
    _warn(prepared.rejected, [*prepared.notes, *reader.notes])
    save_reader(reader, options.model)
    counts = f"{len(prepared.clips)} {reader.corpus} utterances, {len(prepared.rejected)} rejected"
    print(f"{options.model}: {recipe.name} trained on {counts}")


def _transcribe(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    from chavf_lib.experiments import load_reader

    reader, failed = load_reader(options.model), False
    for video in tqdm(options.videos, "Reading lips", leave=False, disable=None, delay=3):
        try:
            mouth = reader.crop(video)
            words, notes = reader.read(mouth).words, mouth.notes
        except RecordingError as error:
            words, notes, failed = None, (str(error),), True
        with tqdm.external_write_mode():
            _warn({}, [f"{video}: {note}" for note in notes])
            if words is not None:
                print(video, " ".join(words), sep="\t", flush=True)
    return int(failed)


def _experiment(options: argparse.Namespace) -> "Experiment":
    from chavf_lib.experiments import open_experiment

    settings = {name: getattr(options, name) for name in ("part", "protocol", "config", "jobs")}
    return open_experiment(options.corpus, options.root, options.profile, **settings)


def _warn(rejected: Mapping[str, str], notes: Iterable[str]) -> None:
    for line in [*(f"{name}: rejected: {reason}" for name, reason in rejected.items()), *notes]:
        _say(line)


def _say(line: str) -> None:
    print(f"chavf: {line}", file=sys.stderr)
