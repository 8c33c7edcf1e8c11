import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

from chavf_lib.errors import ChavfError
from chavf_lib.reduction import CCA, LDA, Cascade, DirectLDA, EnergySelector, MutualInfoSelector, ScaledPCA
from chavf_lib.reduction.rows import Rows


def related_columns(seed, samples=400, size=12, classes=5):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, classes, samples)
    hidden = rng.normal(size=(classes, 4))[y] + 0.6 * rng.normal(size=(samples, 4))
    return hidden @ rng.normal(size=(4, size)) + rng.normal(size=(samples, size)) * rng.random(size), y


def binned(X, bins):
    return np.array([np.digitize(x, np.histogram_bin_edges(x, bins)[1:-1]) for x in X.T])


def bits(a, b):
    return mutual_info_score(a, b) / np.log(2)


def bits_given(a, b, c):
    return sum(np.mean(c == value) * bits(a[c == value], b[c == value]) for value in np.unique(c))


def brute_force_order(codes, y, criterion):
    pair = {
        "mmi": lambda a, b: 0,
        "mrmr": bits,
        "cmi": lambda a, b: bits_given(a, b, y),
        "cmim": lambda a, b: bits(a, y) - bits_given(a, y, b),
        "cmim-capped": lambda a, b: max(0, bits(a, y) - bits_given(a, y, b)),
    }[criterion]
    combine = np.mean if criterion == "mrmr" else np.max
    scores = relevance = np.array([bits(a, y) for a in codes])
    order, penalties = [], []
    for _ in codes:
        order.append(max((j for j in range(len(codes)) if j not in order), key=lambda j: scores[j]))
        penalties.append([0 if j in order else pair(a, codes[order[-1]]) for j, a in enumerate(codes)])
        scores = relevance - combine(penalties, axis=0)
    return order


@pytest.mark.parametrize("criterion", ["mmi", "mrmr", "cmi", "cmim", "cmim-capped"])
@pytest.mark.parametrize(("seed", "bins"), [(0, 4), (1, 20)])
def test_each_selector_agrees_with_brute_force(criterion, seed, bins):
    X, y = related_columns(seed)
    selector = MutualInfoSelector(criterion, k=99, bins=bins).fit(X, y)
    assert selector.order_.tolist() == brute_force_order(binned(X, bins), y, criterion)
    np.testing.assert_array_equal(selector.transform(X), X[:, selector.order_])


@pytest.mark.parametrize("bins", [2, 100, 256])
def test_relevance_agrees_with_sklearn(bins):
    X, y = related_columns(2, samples=3000)
    expected = [bits(codes, y) for codes in binned(X, bins)]
    np.testing.assert_allclose(
        MutualInfoSelector("mmi", bins=bins).fit(X, y).relevance_, expected, atol=1e-12
    )


def test_counts_give_the_same_order_in_any_type_and_stay_small():
    X, y = related_columns(3)
    counts = np.clip(20 * X + 100, 0, 250).astype(np.uint8)
    selector = MutualInfoSelector(k=8).fit(counts, y)
    assert selector.transform(counts).dtype == np.uint8
    for dtype in (np.int64, np.float32):
        assert (
            MutualInfoSelector(k=8).fit(counts.astype(dtype), y).order_.tolist() == selector.order_.tolist()
        )


def test_mrmr_passes_over_a_copy_that_mmi_takes():
    y = np.tile([0, 1, 2, 3], 50)
    X = np.column_stack([y // 2, y // 2, y % 2, np.ones(200)])
    assert MutualInfoSelector("mmi", k=2).fit(X, y).order_.tolist() == [0, 1]
    assert MutualInfoSelector("mrmr", k=2).fit(X, y).order_.tolist() == [0, 2]


def test_lda_agrees_with_sklearn():
    X, y = related_columns(4, samples=5000)
    ours, theirs = LDA(3).fit(X, y), LinearDiscriminantAnalysis(solver="eigen").fit(X, y)
    for k in (1, 2, 3):
        assert subspace_angles(ours.projection_[:, :k], theirs.scalings_[:, :k]).max() < 5e-3
    projected = ours.transform(X)
    within = np.vstack([projected[y == c] - projected[y == c].mean(axis=0) for c in range(5)])
    np.testing.assert_allclose(np.cov(within.T, bias=True), np.eye(3), atol=1e-3)


def test_lda_ignores_constant_and_repeated_columns_and_units():
    X, y = related_columns(5)
    awkward = np.column_stack([X * np.logspace(-4, 4, 12), np.full(len(X), 0.1), X[:, 0]])
    ours, plain = LDA(99).fit_transform(awkward, y), LDA(99).fit_transform(X, y)
    assert ours.shape[1] == 4
    np.testing.assert_allclose(np.abs(ours), np.abs(plain), atol=1e-2)


def test_the_cascade_is_its_steps_in_order():
    (a, y), b = related_columns(6), np.random.default_rng(0).poisson(3, (400, 9)).astype(np.uint8)
    left, right = [LDA(2)], [MutualInfoSelector(k=5), LDA(3)]
    ours = Cascade([left, right], [LDA(2)]).fitted([a, b], y).transform([a, b])
    assert not hasattr(left[0], "mean_")
    joined = np.hstack([make_pipeline(*left).fit_transform(a, y), make_pipeline(*right).fit_transform(b, y)])
    np.testing.assert_allclose(ours, LDA(2).fit_transform(joined, y), atol=1e-4)


class TwoViews(CCA):
    """The checks take any class named CCA for scikit-learn's own, and give it a second view as `y`."""


@parametrize_with_checks(
    [LDA(2), DirectLDA(2), TwoViews(1), MutualInfoSelector(k=2), ScaledPCA(2), EnergySelector(2)]
)
def test_they_are_sklearn_estimators(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "estimator",
    [
        MutualInfoSelector("mim"),
        MutualInfoSelector(k=0),
        MutualInfoSelector(bins=257),
        LDA(1.5),
        LDA(shrinkage="auto"),
        DirectLDA(shrinkage=2),
        CCA(split=12),
        CCA(0),
        ScaledPCA(0.9),
        EnergySelector(basis=""),
        EnergySelector(basis="dct"),
    ],
)
def test_bad_settings_are_refused(estimator):
    with pytest.raises(ChavfError, match="must be"):
        estimator.fit(*related_columns(0))


@pytest.mark.parametrize(("split", "first"), [(None, 6), (4, 4), (-3, 9)])
def test_cca_agrees_with_the_textbook_eigenproblem(split, first):
    X, y = related_columns(7, samples=3000)
    cca, c, a, b = CCA(3, split).fit(X, y), np.cov(X.T), slice(first), slice(first, None)
    squares, vectors = np.linalg.eig(np.linalg.solve(c[a, a], c[a, b]) @ np.linalg.solve(c[b, b], c[b, a]))
    best = np.argsort(-squares.real)[:3]
    np.testing.assert_allclose(cca.correlations_, np.sqrt(squares.real[best]), atol=1e-4)
    for ours, theirs in zip(cca.projection_[a, :3].T, vectors.real.T[best], strict=True):
        assert subspace_angles(ours[:, None], theirs[:, None]) < 1e-3
    expected = np.eye(6) + np.diag(cca.correlations_, 3) + np.diag(cca.correlations_, -3)
    np.testing.assert_allclose(np.cov(cca.transform(X).T, bias=True), expected, atol=1e-3)


@pytest.mark.parametrize(("samples", "size"), [(3000, 12), (40, 200)])
def test_direct_lda_follows_yu_and_yangs_steps(samples, size):
    X, y = related_columns(8, samples, size)
    means = np.array([X[y == c].mean(axis=0) for c in range(5)])[y]
    between, within = np.cov(means.T, bias=True), np.cov((X - means).T, bias=True)
    strengths, axes = np.linalg.eigh(between)
    whitener = axes[:, -4:] / np.sqrt(strengths[-4:])
    spreads, turn = np.linalg.eigh(whitener.T @ within @ whitener)
    expected = (X - X.mean(axis=0)) @ (whitener @ turn / np.sqrt(spreads))[:, :3]
    ours = DirectLDA(3).fit_transform(X, y)
    np.testing.assert_allclose(ours * np.sign(ours[0] * expected[0]), expected, atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("step", [LDA(3), DirectLDA(3), CCA(2), ScaledPCA(3), MutualInfoSelector(k=5)])
def test_rows_that_come_in_pieces_fit_as_one_array_does(step):
    X, y = related_columns(9, samples=9000)
    pieces = Rows(lambda: np.split(X, [1, 700, 700, 8500]), "uneven pieces")
    np.testing.assert_allclose(
        clone(step).fit(pieces, y).transform(X), step.fit(X, y).transform(X), atol=1e-9
    )


@pytest.mark.parametrize("kind", ["counts", "large counts", "floats", "far from 0", "repeated floats"])
def test_float32_products_give_the_lda_of_float64(kind):
    X, y = related_columns(10, samples=9000)
    X, y = X[np.argsort(y)], np.sort(y)
    counts = np.clip(4 * X + 50, 0, 100).astype(np.uint8)
    singular = np.column_stack([counts, 255 - counts[:, 0] - counts[:, 1]])
    table = {
        "counts": singular,
        "large counts": singular.astype(np.uint16) * 200,
        "floats": X.astype(np.float32),
        "far from 0": (X + 1e4).astype(np.float32),
        "repeated floats": np.hstack([X, X[:, :3] / 3]).astype(np.float32),
    }[kind]
    quick, careful = (LDA(4).fit(t, y).transform(table.astype(float)) for t in (table, table.astype(float)))
    np.testing.assert_allclose(np.abs(quick), np.abs(careful), atol=1e-3)


@pytest.mark.parametrize("step", [CCA(2), ScaledPCA(3), EnergySelector(4)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_unsupervised_steps_need_no_labels(step, dtype):
    X, y = related_columns(11, samples=9000)
    X = X.astype(dtype)
    assert not get_tags(step).target_tags.required
    expected = clone(step).fit_transform(X)
    np.testing.assert_allclose(clone(step).fit(X, y).transform(X), expected, atol=1e-5)
    np.testing.assert_array_equal(clone(step).fit(Rows.of(X)).transform(X), expected)
    for target in X[:, 0], X[:, :2]:
        pipeline = make_pipeline(clone(step), LinearRegression()).fit(X, target)
        np.testing.assert_array_equal(pipeline[0].transform(X), expected)
    assert make_pipeline(clone(step)).set_output(transform="pandas").fit_transform(X).shape == expected.shape


@pytest.mark.parametrize("step", [LDA(3), DirectLDA(3), MutualInfoSelector(k=5)])
def test_supervised_steps_need_a_label_for_each_row(step):
    X, y = related_columns(12)
    assert get_tags(step).target_tags.required
    for table in X, Rows.of(X):
        for labels, message in (None, "requires y"), (y[1:], "399 for 400"), (np.r_[y, 0], "401 for 400"):
            with pytest.raises(ChavfError, match=message):
                step.fit(table, labels)
