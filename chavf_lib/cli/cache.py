"""The commands that describe and empty the cache."""

from argparse import Namespace
from collections import Counter


def info(_: Namespace) -> None:
    from chavf_lib.cache import storage

    entries, sizes = storage.entries(), Counter[str]()
    for entry in entries:
        sizes[entry.path.parents[1].name] += entry.size
    print(storage.cache_folder())
    print(
        f"{len(entries):,} entries, {sizes.total() / 1e6:,.1f} MB of at most {storage.limit() / 1e6:,.0f} MB"
    )
    for kind, size in sizes.most_common():
        print(f"  {kind:10}{size / 1e6:10,.1f} MB")


def clear(_: Namespace) -> None:
    from chavf_lib.cache import storage

    print(f"Removed {storage.shrink(0) / 1e6:,.1f} MB from {storage.cache_folder()}")
