"""The commands that run or copy the notebooks."""

from argparse import Namespace
from pathlib import Path

from chavf_lib.cli.data import download
from chavf_lib.cli.messages import say


def reproduce(options: Namespace) -> None:
    from chavf_lib.corpora.corpus import files_under
    from chavf_lib.corpora.loading import corpus_folder
    from chavf_lib.report.runner import reproduce

    if options.corpus == "grid" and options.root is None and not any(files_under(corpus_folder("grid"))):
        download("grid", corpus_folder("grid"))
    parameters = {name: getattr(options, name) for name in ("corpus", "root", "profile", "config", "jobs")}
    print(reproduce(options.out or Path("results", options.corpus), parameters, _only(options)))


def course(options: Namespace) -> None:
    from chavf_lib.course.editions import write_course

    written, kept = write_course(options.out, solutions=options.solutions)
    for path in kept:
        say(f"{path} is there already, and is kept as it is")
    print(f'Wrote {len(written)} lesson(s). Start with: jupyter lab "{options.out}"')


def record(options: Namespace) -> None:
    from chavf_lib.report.recording import record

    parameters = {name: getattr(options, name) for name in ("profile", "config", "jobs")}
    for path in record(options.out, options.corpora, parameters, _only(options)):
        print(path, flush=True)


def _only(options: Namespace) -> list[str] | None:
    return None if options.only is None else options.only.replace(",", " ").split()
