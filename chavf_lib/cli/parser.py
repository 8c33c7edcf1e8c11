"""The commands and their options."""

from argparse import ArgumentParser
from pathlib import Path

from chavf_lib import __version__
from chavf_lib.cli import cache, data, recipes, reports, takes


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="chavf", description="Classical lip reading, after Sui et al. (2017).")
    top.add_argument("--version", action="version", version=f"chavf {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    size, root, part = (ArgumentParser(add_help=False) for _ in range(3))
    size.add_argument("--profile", default="default", metavar="NAME", help="smoke, default or paper")
    size.add_argument(
        "--config", type=Path, metavar="FILE", help="YAML with speakers, folds or a calibration"
    )
    size.add_argument("--jobs", type=int, metavar="N", help="worker processes (default: one for each core)")
    size.add_argument("--scheduler", metavar="ADDRESS", help="use the workers of this dask scheduler instead")
    root.add_argument(
        "--root", type=Path, metavar="DIR", help="the corpus's folder (default: $CHAVF_DATA/NAME)"
    )
    part.add_argument("--part", metavar="NAME", help="such as words or phrases (default: what is on disk)")
    corpus = ArgumentParser(add_help=False, parents=[size, root])
    corpus.add_argument(
        "--corpus", default="simulated", metavar="NAME", help="simulated (default), folder, grid, ..."
    )
    method = ArgumentParser(add_help=False, parents=[corpus, part])
    method.add_argument(
        "--recipe",
        required=True,
        metavar="NAME",
        help="plus, chavf, dct-lda, lbp-svm, chavf-svm, audio, features; or FILE.py:NAME for your own",
    )
    folds = ArgumentParser(add_help=False, parents=[method])
    folds.add_argument(
        "--protocol", metavar="NAME", help="folds by speakers, repetitions or utterances; or split"
    )
    folds.add_argument("--modality", metavar="NAME", help="gray, depth or both (default: all the corpus has)")

    command = commands.add_parser("reproduce", parents=[corpus], help="run the notebooks and write a report")
    command.add_argument("--only", metavar="00,06", help="run only these notebooks")
    command.add_argument(
        "--out", type=Path, metavar="DIR", help="the report's folder (default: results/NAME)"
    )
    command.set_defaults(run=reports.reproduce)

    command = commands.add_parser("course", help="write a copy of the lessons to work in")
    command.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="no file in it is overwritten"
    )
    command.add_argument("--solutions", action="store_true", help="the teacher's edition")
    command.set_defaults(run=reports.course)

    command = commands.add_parser("record", parents=[size], help="keep the scores of real corpora as CSV")
    command.add_argument("corpora", nargs="*", metavar="CORPUS", help="default: all that are in $CHAVF_DATA")
    command.add_argument("--only", metavar="06,11", help="measure only these notebooks again")
    command.add_argument("--out", type=Path, default="recorded", metavar="DIR", help="default: recorded")
    command.set_defaults(run=reports.record)

    command = commands.add_parser("evaluate", parents=[folds], help="cross-validate a recipe")
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.add_argument("--hypotheses", type=Path, metavar="FILE", help="write a CSV row for each clip")
    command.set_defaults(run=recipes.evaluate)

    command = commands.add_parser(
        "compare", help="give the paired difference between two files of hypotheses"
    )
    command.add_argument("first", type=Path, metavar="A.csv")
    command.add_argument("second", type=Path, metavar="B.csv")
    command.add_argument(
        "--part", metavar="NAME", help="count words or phrases (default: as the texts suggest)"
    )
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.set_defaults(run=recipes.compare)

    command = commands.add_parser("train", parents=[method], help="train a recipe on gray video and sound")
    command.add_argument("--model", type=Path, required=True, metavar="FILE", help="the file to write")
    command.set_defaults(run=recipes.train, protocol=None, modality=None)

    command = commands.add_parser("transcribe", help="read the lips in video files")
    command.add_argument("--model", type=Path, required=True, metavar="FILE", help="made by chavf train")
    command.add_argument("--audio", action="store_true", help="use the sound as well")
    command.add_argument(
        "--format", choices=("text", "json", "srt"), help="default: a line for each utterance"
    )
    command.add_argument(
        "--json", action="store_true", help="the same as --format json, which has word times"
    )
    command.add_argument("--cropped", action="store_true", help="the clips show only the mouth")
    command.add_argument("--rate", metavar="FPS", help="of folders and arrays (default: the model's)")
    command.add_argument("videos", nargs="+", metavar="VIDEO", help="a video file, folder of frames or array")
    command.set_defaults(run=takes.transcribe)

    command = commands.add_parser("split", help="find the utterances of a long take, as rows of a corpus.csv")
    command.add_argument("video", metavar="VIDEO", help="a video file, folder of frames or array")
    command.add_argument("--prompts", type=Path, required=True, metavar="FILE", help="a text on each line")
    command.add_argument("--speaker", default="speaker", metavar="NAME", help="who is speaking")
    command.add_argument("--lips", action="store_true", help="go by the lips, even if there is sound")
    command.add_argument("--pause", type=float, metavar="SECONDS", help="the least that ends an utterance")
    command.add_argument("--rate", metavar="FPS", help="of a folder or an array (default: 25)")
    command.add_argument("--out", type=Path, metavar="FILE", help="a new .csv file (default: print the rows)")
    command.set_defaults(run=takes.split)

    command = commands.add_parser("export", parents=[folds], help="write features and transcripts for HTK")
    command.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    command.set_defaults(run=recipes.export)

    command = commands.add_parser("data", help="list, fetch or check corpora")
    actions = command.add_subparsers(required=True, metavar="ACTION")
    actions.add_parser("list", help="describe each corpus").set_defaults(run=data.list_corpora)

    command = actions.add_parser("fetch", parents=[root], help="download a corpus, or say how to get it")
    command.add_argument("corpus", metavar="NAME")
    command.add_argument("--speakers", default="", metavar="s1,s2", help="or all (default: the first)")
    command.set_defaults(run=data.fetch)

    command = actions.add_parser(
        "check", parents=[size, root, part], help="list the unusable recordings, and draw the mouth crops"
    )
    command.add_argument("corpus", metavar="NAME")
    command.add_argument("--limit", type=int, metavar="N", help="read only so many, spread over the corpus")
    command.add_argument(
        "--out", type=Path, metavar="FILE", help="the contact sheet (default: results/check/NAME.png)"
    )
    command.set_defaults(run=data.check)

    command = commands.add_parser("cache", help="describe or empty the cache")
    actions = command.add_subparsers(required=True, metavar="ACTION")
    actions.add_parser("info", help="say where it is and how large").set_defaults(run=cache.info)
    actions.add_parser("clear", help="remove all its entries").set_defaults(run=cache.clear)
    return top
