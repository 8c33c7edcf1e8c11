"""The inner loops of the HMM engine. They call each other, so numba's cache needs them in one file.

One forward pass serves both Baum-Welch and Viterbi. It works on logarithms and prunes nothing, and it
records for each node and frame the share of the probability that came from staying. Going backward is
then only a matter of passing probability along those shares, which needs no exponential and cannot
underflow.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable

IMPOSSIBLE = -1e30  # a finite log 0, so that differences are never NaN
_NEGLIGIBLE = 1e-7  # posterior under which a frame adds nothing to a Gaussian's sums
_LOOKAHEAD = 16  # frames that the beam search scores at once in a state
_F = np.float32


class Network(NamedTuple):
    """A decoding graph as arrays. Paths run from junction 0 to junction `end`.

    A junction is a non-emitting state. A link joins two junctions by a left-to-right chain of nodes, and a
    node is one use of an HMM state.
    """

    first: np.ndarray  # (links + 1,) each link's first node
    source: np.ndarray  # (links,) junction
    target: np.ndarray  # (links,) junction
    weight: np.ndarray  # (links,) log weight for entering
    column: np.ndarray  # (nodes,) which column of the scores a node emits by
    log_stay: np.ndarray  # (nodes,)
    log_leave: np.ndarray  # (nodes,)
    end: int


@register_jitable(fastmath={"contract"})
def _exp(x: np.float32) -> np.float32:
    """Return exp(x) for x <= 0, to float32 precision, in a form that lets a loop be vectorised."""
    twos = max(x, _F(-60)) * _F(1.4426950408889634)
    whole = np.floor(twos + _F(0.5))
    r = (twos - whole) * _F(0.6931471805599453)
    series = _F(1 / 24) + r * (_F(1 / 120) + r * _F(1 / 720))
    series = _F(1) + r * (_F(1) + r * (_F(1 / 2) + r * (_F(1 / 6) + r * series)))
    return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@register_jitable(fastmath={"contract"}, error_model="numpy")
def _log(x: np.float32) -> np.float32:
    """Return log(x) for x >= 1, to float32 precision, in a form that lets a loop be vectorised."""
    bits = _F(x).view(np.int32)
    twos = np.int32(bits - 0x3F3504F3) >> 23  # leaves a factor between sqrt(1/2) and sqrt(2)
    factor = np.int32(bits - (twos << 23)).view(np.float32)
    z = (factor - _F(1)) / (factor + _F(1))
    series = _F(2) + z * z * (_F(2 / 3) + z * z * (_F(2 / 5) + z * z * _F(2 / 7)))
    return z * series + _F(np.int32(twos)) * _F(0.6931471805599453)


@register_jitable
def _junctions(source: np.ndarray, target: np.ndarray, last: int) -> int:
    """Count the junctions of a network."""
    for link in range(len(source)):  # an array's `max` takes half a second to compile
        last = max(last, source[link], target[link])
    return last + 1


@njit(cache=True, nogil=True, fastmath={"contract", "nnan", "nsz"}, error_model="numpy")
def mix(gaussians: np.ndarray, layers: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return each state's mixture log-likelihood at each frame, as the log-sum-exp of its Gaussians.

    A row of `gaussians` holds the first Gaussian of `layers[0]` states, then the second of the first
    `layers[1]` of them, and so on. State u is written to column `columns[u]`.
    """
    states = layers[0]
    scores = np.empty((len(gaussians), states), np.float32)
    peak, total = np.empty(states, np.float32), np.empty(states, np.float32)
    for t in range(len(gaussians)):
        for u in range(states):
            peak[u], total[u] = gaussians[t, u], 0
        if len(layers) > 1:
            start = states
            for width in layers[1:]:
                for u in range(width):
                    peak[u] = max(peak[u], gaussians[t, np.uint64(start + u)])
                start += width
            start = 0
            for width in layers:
                for u in range(width):
                    total[u] += _exp(gaussians[t, np.uint64(start + u)] - peak[u])
                start += width
            for u in range(states):
                peak[u] += _log(total[u])
        for u in range(states):
            scores[t, np.uint64(columns[u])] = peak[u]
    return scores


@njit(cache=True, nogil=True, fastmath={"contract", "nnan", "nsz"}, error_model="numpy")
def forward(net: Network, scores: np.ndarray, best_only: bool) -> tuple[float, np.ndarray, np.ndarray]:
    """Run the forward algorithm, or with `best_only` Viterbi's. Return the log-likelihood and two arrays.

    `stayed[t, n]` is the share of node n's probability at frame t that was in n a frame before.
    `arrived[t, l]` is the share of its target junction's probability after frame t that link l brings.
    With `best_only` they are 0 or 1, and serve as back-pointers.
    """
    frames, nodes, links = len(scores), len(net.column), len(net.source)
    stayed, arrived = np.empty((frames, nodes), np.float32), np.empty((frames, links), np.float32)
    alpha, entering, emitted = (
        np.full(nodes, IMPOSSIBLE),
        np.full(nodes + 1, IMPOSSIBLE),
        np.empty(nodes, np.float32),
    )
    junctions = _junctions(net.source, net.target, net.end)
    reached, total = np.full(junctions, IMPOSSIBLE), np.empty(junctions, np.float32)
    log_stay, log_leave = net.log_stay, net.log_leave
    reached[0] = 0.0
    for t in range(frames):
        for link in range(links):
            entering[net.first[link]] = reached[net.source[link]] + net.weight[link]
        for n in range(nodes):
            emitted[n] = scores[t, np.uint64(net.column[n])]
        if best_only:
            for n in range(nodes):
                staying = alpha[n] + log_stay[n]
                stayed[t, n] = _F(staying >= entering[n])
                alpha[n] = max(staying, entering[n]) + emitted[n]
        else:
            for n in range(nodes):
                staying = alpha[n] + log_stay[n]
                lesser = _exp(_F(-abs(staying - entering[n])))
                stayed[t, n] = (_F(1) if staying >= entering[n] else lesser) / (_F(1) + lesser)
                alpha[n] = max(staying, entering[n]) + _log(_F(1) + lesser) + emitted[n]
        for n in range(nodes):
            entering[n + 1] = alpha[n] + log_leave[n]

        for j in range(junctions):
            reached[j], total[j] = IMPOSSIBLE, 0
        for link in range(links):
            reached[net.target[link]] = max(reached[net.target[link]], entering[net.first[link + 1]])
        for link in range(links):
            behind = entering[net.first[link + 1]] - reached[net.target[link]]
            arrived[t, link] = _F(behind == 0) if best_only else _exp(_F(behind))
            total[net.target[link]] += arrived[t, link]
        if not best_only:
            for link in range(links):
                arrived[t, link] /= total[net.target[link]]
            for j in range(junctions):
                reached[j] += _log(max(total[j], _F(1)))
    return reached[net.end], stayed, arrived


@njit(cache=True, nogil=True, fastmath={"contract", "nnan", "nsz"}, error_model="numpy")
def scores_in_beam(
    net: Network,
    powers: np.ndarray,
    coefficients: np.ndarray,
    states: np.ndarray,
    sizes: np.ndarray,
    beam: float,
) -> np.ndarray:
    """Return the (frames, columns) emission scores that a beam search needs, and `IMPOSSIBLE` for the rest.

    A state that is needed is scored some frames ahead as well, by one small matrix product.
    """
    frames, nodes, links = len(powers), len(net.column), len(net.source)
    scores, known = np.full((frames, len(states)), _F(IMPOSSIBLE)), np.zeros(len(states), np.int64)
    alpha, entering = np.full(nodes, IMPOSSIBLE), np.full(nodes + 1, IMPOSSIBLE)
    reached, least = np.full(_junctions(net.source, net.target, net.end), IMPOSSIBLE), -beam
    room, peak, total = (
        np.empty(coefficients.shape[1] * _LOOKAHEAD, _F),
        np.empty(_LOOKAHEAD, _F),
        np.empty(_LOOKAHEAD, _F),
    )
    reached[0] = 0.0
    for t in range(frames):
        for link in range(links):
            entering[net.first[link]] = reached[net.source[link]] + net.weight[link]
        best = IMPOSSIBLE
        for n in range(nodes):
            before, u = max(alpha[n] + net.log_stay[n], entering[n]), np.uint64(net.column[n])
            alpha[n] = IMPOSSIBLE
            if before >= least:
                if known[u] <= t:
                    size, ahead = sizes[states[u]], min(_LOOKAHEAD, frames - t)
                    gaussians = room[: size * ahead].reshape(size, ahead)
                    np.dot(coefficients[states[u], :size], powers[t : t + ahead].T, gaussians)
                    _mix_rows(gaussians, peak, total)
                    for i in range(ahead):
                        scores[t + i, u] = peak[i]
                    known[u] = t + ahead
                alpha[n] = before + scores[t, u]
                best = max(best, alpha[n])
        least, reached[:] = best - beam, IMPOSSIBLE
        for n in range(nodes):
            entering[n + 1] = alpha[n] + net.log_leave[n]
        for link in range(links):
            reached[net.target[link]] = max(reached[net.target[link]], entering[net.first[link + 1]])
    return scores


@register_jitable(fastmath={"contract", "nnan", "nsz"}, error_model="numpy")
def _mix_rows(gaussians: np.ndarray, peak: np.ndarray, total: np.ndarray) -> None:
    """Leave the log-sum-exp of each column in `peak`."""
    size, count = gaussians.shape
    for i in range(count):
        peak[i], total[i] = IMPOSSIBLE, 0
    for m in range(size):
        for i in range(count):
            peak[i] = max(peak[i], gaussians[m, i])
    for m in range(size):
        for i in range(count):
            total[i] += _exp(gaussians[m, i] - peak[i])
    for i in range(count):
        peak[i] += _log(total[i])


@njit(cache=True, nogil=True)
def trace_back(net: Network, stayed: np.ndarray, arrived: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Follow Viterbi's back-pointers. Return the node at each frame, and the link entered there or -1."""
    path, entered = np.empty(len(stayed), np.int64), np.empty(len(stayed), np.int64)
    junction, link, node = net.end, 0, -1
    for t in range(len(stayed) - 1, -1, -1):
        if node < 0:
            link = 0
            while net.target[link] != junction or arrived[t, link] == 0:
                link += 1
            node = net.first[link + 1] - 1
        path[t], entered[t] = node, -1
        if stayed[t, node] == 0:
            node -= 1
            if node < net.first[link]:
                entered[t], junction, node = link, net.source[link], -1
    return path, entered


@njit(cache=True, nogil=True)
def backward(net: Network, stayed: np.ndarray, arrived: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Run the backward pass. Return each node's posterior at each frame, and its expected visits."""
    frames, nodes = stayed.shape
    posterior, visits = np.empty((frames, nodes), np.float32), np.full(nodes, 0.0)
    kept, moved = np.full(nodes, 0.0), np.full(nodes + 1, 0.0)
    passing = np.full(_junctions(net.source, net.target, net.end), 0.0)
    passing[net.end] = 1.0
    for t in range(frames - 1, -1, -1):
        for link in range(len(net.source)):
            moved[net.first[link + 1]] = passing[net.target[link]] * arrived[t, link]
        for n in range(nodes):
            mass = kept[n] + moved[n + 1]
            kept[n] = mass if mass > 1e-20 else 0.0  # arithmetic on tinier numbers gets slow
        for n in range(nodes):
            posterior[t, n] = kept[n]
            moved[n] = kept[n] * (1.0 - stayed[t, n])
            visits[n] += moved[n]
            kept[n] -= moved[n]
        for j in range(len(passing)):
            passing[j] = 0.0
        for link in range(len(net.source)):
            passing[net.source[link]] += moved[net.first[link]]
    return posterior, visits


@njit(cache=True, nogil=True, fastmath={"contract"})
def accumulate(
    posterior: np.ndarray,
    column: np.ndarray,
    states: np.ndarray,
    scores: np.ndarray,
    gaussians: np.ndarray,
    places: np.ndarray,
    powers: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Collect Baum-Welch statistics: add each frame's `powers` to `sums[state, m]`, times its posterior.

    `places[u, m]` is where Gaussian m of column u stands in a row of `gaussians`, or -1.
    """
    for t in range(len(posterior)):
        for n in range(len(column)):
            if posterior[t, n] > _NEGLIGIBLE:
                u = column[n]
                for m in range(places.shape[1]):
                    if places[u, m] >= 0:
                        weight = posterior[t, n] * _exp(gaussians[t, places[u, m]] - scores[t, u])
                        if weight > _NEGLIGIBLE:
                            state = states[u]
                            for d in range(powers.shape[1]):
                                sums[state, m, d] += np.float64(weight) * powers[t, d]


@njit(cache=True, nogil=True)
def state_moments(features: np.ndarray, states: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the (2, states, D) means and variances of the states, whose numbers of frames are `sizes`."""
    moments = np.zeros((2, len(sizes), features.shape[1]))
    for t in range(len(states)):
        mean, share = moments[0, states[t]], 1 / sizes[states[t]]
        for d in range(len(mean)):
            mean[d] += share * features[t, d]
    for t in range(len(states)):
        mean, variance, share = moments[0, states[t]], moments[1, states[t]], 1 / sizes[states[t]]
        for d in range(len(mean)):
            variance[d] += share * (features[t, d] - mean[d]) ** 2
    return moments
