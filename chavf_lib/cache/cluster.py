"""Running stages on the workers of a dask scheduler, which share the cache. See docs/cluster.md."""

import os
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import joblib

from chavf_lib.cache.code import code_fingerprint
from chavf_lib.errors import ChavfError
from chavf_lib.locations import cache_folder

PATIENCE = 5  # seconds, for the scheduler to answer


def scheduler() -> str | None:
    return os.environ.get("CHAVF_SCHEDULER") or None


@contextmanager
def connected(address: str, code: Iterable[tuple[str, ...]]) -> Iterator[Callable[[], None]]:
    """Make the cluster joblib's backend. Each task must first make the check that this gives.

    It is that the worker sees the cache, and has the same `code`. The workers that are there now are checked
    at once, but more may join.
    """
    try:
        import distributed
    except ImportError as error:
        raise ChavfError('a scheduler needs dask: pip install "dask[distributed]"') from error
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ChavfError(f"no dask scheduler answers at {address} ({error})") from error
    token = cache_folder() / f".shared-{uuid.uuid4().hex}"
    check = partial(_check, token, {names: code_fingerprint(names) for names in code})
    with client:
        token.parent.mkdir(0o700, parents=True, exist_ok=True)
        token.touch()
        try:
            if not client.nthreads():
                print(f"Waiting for a worker to join {address}", file=sys.stderr)
                client.wait_for_workers(1)
            for worker, fault in client.run(check, on_error="return").items():
                if isinstance(fault, ChavfError | ImportError):
                    raise ChavfError(f"worker {worker}: {fault}")
            with joblib.parallel_config(backend="dask", client=client):
                yield check
        except distributed.KilledWorker as error:
            raise ChavfError("one task killed several workers: they may need more memory") from error
        finally:
            token.unlink(missing_ok=True)


def _check(token: Path, expected: dict[tuple[str, ...], str]) -> None:
    if not token.exists():
        raise ChavfError(
            f"it cannot see the cache {token.parent}: set $CHAVF_CACHE to a folder that all share"
        )
    if any(code_fingerprint(names) != digest for names, digest in expected.items()):
        raise ChavfError(
            "it runs another version of chavf or of its packages: restart it from the same install"
        )
