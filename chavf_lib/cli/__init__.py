"""The `chavf` command. Each subcommand imports what it needs, so that `--help` is quick."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from chavf_lib.cli.messages import say
from chavf_lib.cli.parser import parser
from chavf_lib.errors import ChavfError


def run() -> int:
    """`main` as a process of its own, whose start the garbage collector would slow by a third."""
    gc.set_threshold(100_000)
    try:
        return main()
    finally:
        gc.freeze()  # or everything is searched once more on the way out


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # any file name can then be printed
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    if address := getattr(options, "scheduler", None):
        os.environ["CHAVF_SCHEDULER"] = address  # which the notebooks' kernels inherit
    try:
        return options.run(options) or 0
    except ChavfError as error:
        say(str(error))
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        say("the machine ran out of memory: try --jobs 1, or a smaller corpus")
    except KeyboardInterrupt:
        say("stopped; the same command goes on from the cache")
        return 130
    return 1
