"""The commands that list, fetch and check corpora."""

import textwrap
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from chavf_lib.cli.messages import faults, say
from chavf_lib.errors import ChavfError


def list_corpora(_: Namespace) -> None:
    from chavf_lib.corpora import manifest
    from chavf_lib.corpora.corpus import files_under
    from chavf_lib.corpora.loading import corpus_folder

    for name, entry in manifest().items():
        folder = corpus_folder(name)
        getting = f"chavf data fetch {name} " + ("downloads it" if entry.download else "says how to get it")
        state = f"in {folder}" if any(files_under(folder)) else f"not in {folder}; {getting}"
        facts = {
            "on disk": "it is made on the spot" if entry.simulated else state,
            "streams": ", ".join(entry.streams),
            **{key: getattr(entry, key) for key in ("size", "tests", "source", "licence", "citation")},
        }
        print(f"{name}: {entry.title}")
        for key, fact in facts.items():
            lines = textwrap.wrap(fact, 96, break_long_words=False, break_on_hyphens=False)
            print(f"  {key:10}" + f"\n{'':12}".join(lines))
        print()


def fetch(options: Namespace) -> None:
    from chavf_lib.checks import one_of
    from chavf_lib.corpora import manifest
    from chavf_lib.corpora.loading import corpus_folder

    entry = manifest()[one_of("corpus", options.corpus, manifest())]
    folder = corpus_folder(entry.name, options.root)
    if entry.simulated:
        print(f"{entry.title} are made on the spot, so there is nothing to fetch.")
    elif not entry.download:
        print(f"chavf cannot download {entry.title}. Licence: {entry.licence}.")
        print(f"1. Make the folder {folder}\n2. {entry.how_to_get}")
        print(f"3. Run: chavf data check {entry.name}" + (" --root DIR" if options.root else ""))
    else:
        speakers = options.speakers.replace(",", " ").split()
        download(entry.name, folder, list(entry.archives) if speakers == ["all"] else speakers)
        print(folder)
        if "transcripts" in entry.settings:
            say(f"{entry.title} comes without its texts: docs/data.md says which file to add")


def download(name: str, folder: Path, speakers: Sequence[str] = ()) -> None:
    from chavf_lib.corpora import fetching, manifest

    entry = manifest()[name]
    say(f"fetching {entry.title} from {entry.source} ({entry.licence}). Please cite: {entry.citation}")
    for path, new in fetching.fetch(entry, folder, speakers):
        say(f"{path} " + ("was verified and unpacked" if new else "is already there, and is left as it is"))


def check(options: Namespace) -> None:
    from chavf_lib.checks import whole_number
    from chavf_lib.experiments import open_experiment
    from chavf_lib.experiments.clips import survey
    from chavf_lib.report.contact_sheet import check_destination, spread, write_contact_sheet

    check_destination(sheet := options.out or Path("results", "check", f"{options.corpus}.png"))
    settings = {name: getattr(options, name) for name in ("part", "config", "jobs")}
    experiment = open_experiment(options.corpus, options.root, options.profile, **settings)
    corpus, listed = experiment.corpus, experiment.corpus.utterances
    looked = listed if options.limit is None else spread(listed, whole_number("--limit", options.limit))
    clips, rejected = found = survey(replace(corpus, utterances=looked), jobs=experiment.jobs)
    for line in faults(rejected, found.notes):
        print(*line.splitlines())
    print(
        f"{corpus.entry.title} ({corpus.part}): {len(listed)} utterances, "
        f"{len(corpus.speakers)} speaker(s), a vocabulary of {len(corpus.grammar.words)}"
    )
    print(f"Read {len(looked)}: {len(clips)} usable, {sum(c.has_sound for c in clips)} of them with sound")
    print(f"Rejected: {len(rejected)}")
    if not clips:
        raise ChavfError("no recording that was read can be used")
    low, high = min(clip.rate for clip in clips), max(clip.rate for clip in clips)
    print(f"Frames a second: {low:g}" + (f" to {high:g}" if high > low else ""))
    print(f"Folds: by {experiment.protocol}")
    print(f"Contact sheet of {write_contact_sheet(clips, sheet)} clips: {sheet}")
