"""LDA of the cascade's last stage against scikit-learn's solvers: python benchmarks/lda.py"""

from functools import partial

import numpy as np
from inputs import counts_and_states, grid
from race import options, race
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from chavf_lib.reduction import LDA, MutualInfoSelector

given = options(__doc__)
for frames in given.frames:
    counts, states = counts_and_states(grid(given.root), frames)
    some = counts[:30_000], states[:30_000]
    reduced = LDA(20).fit(some[0][:, :177], some[1]).transform(counts[:, :177])
    table = np.hstack([reduced, MutualInfoSelector().fit(*some).transform(counts)], dtype=np.float32)

    exact = LinearDiscriminantAnalysis(solver="eigen").fit(table.astype(float), states).scalings_
    angle = subspace_angles(LDA(50).fit(table, states).projection_, exact[:, :50]).max()
    assert angle < 0.01
    # The solver lsqr gives a classifier and no projection, so it does less than the job.
    rivals = {"chavf": LDA(50)} | {
        f"scikit-learn, {solver}": LinearDiscriminantAnalysis(solver) for solver in ("lsqr", "eigen", "svd")
    }
    fits = {name: partial(rival.fit, table, states) for name, rival in rivals.items()}
    race(f"LDA, {frames} x {table.shape[1]}: within {angle:.0e} radians", fits, frames, rounds=1)
