"""Selection by mutual information against praznik: python benchmarks/selection.py

Needs Rscript with praznik on the PATH. The peer is given its bins ready-made, and only its search is timed;
chavf's time includes checking and binning the counts.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from inputs import counts_and_states, grid
from race import ONE_THREAD, options, report, timed

from chavf_lib.reduction import MutualInfoSelector
from chavf_lib.reduction.information import MAX_BINS, Binned, bin_features, redundancy_within_classes
from chavf_lib.reduction.rows import Rows

K, BINS = 310, 100
PRAZNIK = """
library(praznik); given <- commandArgs(TRUE); y <- factor(scan(given[1], quiet=TRUE))
file <- file(given[2], "rb")
x <- lapply(seq_len(file.size(given[2]) / length(y)), function(j) {
  codes <- as.integer(readBin(file, "raw", length(y))) + 1L
  structure(codes, levels=as.character(seq_len(max(codes))), class="factor")
})
x <- list2DF(setNames(x, seq_along(x))); k <- as.integer(given[3])
show <- function(call) { seconds <- system.time(result <- call)[["elapsed"]]; cat(seconds, result, "\\n") }
options(digits=15)
show(MRMR(x, y, k, threads=1)$selection - 1)
show(CMIM(x, y, k, threads=1)$selection - 1)
show(cmiScores(x, x[[1]], y, threads=1) / log(2))
"""


def praznik(table: np.ndarray, states: np.ndarray) -> list[np.ndarray]:
    """For mRMR, CMIM and Eq. 7: the seconds, then the result."""
    with tempfile.TemporaryDirectory() as folder:
        script, labels, codes = (Path(folder, name) for name in ("race.R", "labels", "codes"))
        script.write_text(PRAZNIK)
        np.savetxt(labels, states, "%d")
        with codes.open("wb") as file:
            for column in np.asfortranarray(table).T:
                low, span = int(column.min()), int(np.ptp(column)) or 1
                bins = np.minimum((np.arange(256) - low) * BINS // span, BINS - 1)
                taken = np.isin(np.arange(BINS), bins[np.bincount(column, minlength=256) > 0])
                (taken.cumsum() - 1).astype(np.uint8)[bins.clip(0)][column].tofile(file)
        command = ["Rscript", script, labels, codes, str(K)]
        lines = subprocess.run(command, env=ONE_THREAD, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [np.array(line.split(), float) for line in lines.splitlines()]


def against_first(binned: Binned) -> list[float]:
    """Return I(feature; the first feature | class) in bits, for every feature."""
    table = np.zeros(MAX_BINS * MAX_BINS, np.uint32)
    return [redundancy_within_classes(binned, j, 0, table) for j in range(len(binned.codes))]


def main() -> None:
    given = options(__doc__)
    for frames in given.frames:
        table, states = counts_and_states(grid(given.root), frames)
        *searches, scores = praznik(table, states)
        for criterion, theirs in zip(("mrmr", "cmim-capped"), searches, strict=True):
            selector = MutualInfoSelector(criterion, K, BINS)
            selector.fit(table[:500], states[:500])  # which loads the kernels
            seconds, _ = timed(partial(selector.fit, table, states))
            np.testing.assert_array_equal(selector.order_, theirs[1:])
            report(
                f"{criterion}, {frames} frames: same order", {"chavf": seconds, "praznik": theirs[0]}, frames
            )
        binned = bin_features(Rows.of(table), np.unique(states, return_inverse=True)[1], BINS)
        seconds, bits = min((timed(partial(against_first, binned)) for _ in range(2)), key=lambda run: run[0])
        np.testing.assert_allclose(bits, scores[1:], atol=1e-9)
        report(
            f"Eq. 7 from bins, {frames} frames: same bits", {"chavf": seconds, "praznik": scores[0]}, frames
        )


if __name__ == "__main__":
    main()
