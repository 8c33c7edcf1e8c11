"""Pictures of mouths, and of what is heard and read in them."""

from collections.abc import Mapping, Sequence

import cv2
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle
from scipy.signal import ShortTimeFFT

from chavf_lib.corpora import Utterance
from chavf_lib.features import HMM_RATE
from chavf_lib.hmm import Alignment
from chavf_lib.mouth import SAMPLE_RATE, Face, Mouth
from chavf_lib.report.plots import BLUE, ORANGE, SKY, WIDTH, picture


def gallery(images: Mapping[str, np.ndarray], height: float = 1.9) -> Figure:
    """Draw gray images in a row, on one scale."""
    figure, axes = plt.subplots(
        1, len(images), figsize=(min(WIDTH, height * len(images)), height), squeeze=False
    )
    low, high = min(map(np.min, images.values())), 1.1 * max(map(np.max, images.values()))
    for axis, (title, image) in zip(axes[0], images.items(), strict=True):
        picture(axis, image, title).set_clim(low, high)
    return figure


def found_face(image: np.ndarray, face: Face | None, mouth: Mouth) -> Figure:
    """Draw a frame with its face box, and the crops that come from it."""
    crops = _streams(mouth)
    figure, axes = plt.subplots(
        1, 1 + len(crops), figsize=(WIDTH, 2.8), width_ratios=[1.4] + [1] * len(crops)
    )
    picture(axes[0], image, "the first frame")
    if face:
        corner = face.x - face.size / 2, face.y - face.size / 2
        axes[0].add_patch(Rectangle(corner, face.size, face.size, fill=False, color=SKY, lw=2))
    for axis, (name, (video, colours)) in zip(axes[1:], crops.items(), strict=True):
        picture(axis, video[0], f"the mouth: {name}", colours)
    return figure


def strip(mouth: Mouth, count: int = 12) -> Figure:
    """Draw `count` crops at even steps through an utterance."""
    crops, shown = _streams(mouth), _even_steps(mouth, count)
    figure, axes = plt.subplots(len(crops), figsize=(WIDTH, 0.55 + 0.8 * len(crops)), squeeze=False)
    for axis, (name, (video, colours)) in zip(axes[:, 0], crops.items(), strict=True):
        picture(axis, np.hstack(video[shown]), colours=colours)
        axis.set_ylabel(name)
    axis.set_xticks(
        (np.arange(count) + 0.5) * mouth.gray.shape[2], [f"{t:.2f} s" for t in mouth.times[shown]]
    )
    return figure


def contact_sheet(clips: Sequence[tuple[str, str, Mouth]], count: int = 6) -> Figure:
    """Draw crops at even steps for each (name, text, mouth), with any depth under the gray."""
    columns, label, side = min(3, len(clips)), 0.3, WIDTH / 3 / (count + 0.3)  # inches
    cell = WIDTH / 3, label + side * max(len(_streams(mouth)) for _, _, mouth in clips) + 0.06
    width, height = columns * cell[0], -(-len(clips) // columns) * cell[1] + 0.15
    figure = Figure((width, height))
    figure.set_layout_engine("none")
    axis = figure.add_axes((0, 0, 1, 1))
    for place, (name, text, mouth) in enumerate(clips):
        left, top = place % columns * cell[0] + 0.15 * side, place // columns * cell[1] + label
        title = (
            f"{name if len(name) < 46 else '…' + name[-44:]}\n{text if len(text) < 46 else text[:44] + '…'}"
        )
        axis.text(left, top - 0.02, title, size=7, va="bottom", parse_math=False)
        for row, (video, colours) in enumerate(_streams(mouth).values()):
            tiles = np.hstack(video[_even_steps(mouth, count)])
            low, high = np.percentile(tiles, [1, 99]) if row else (0, 255)
            extent = left, left + count * side, top + (row + 1) * side, top + row * side
            axis.imshow(tiles, colours, vmin=low, vmax=high, extent=extent)
    axis.set(xlim=(0, width), ylim=(height, 0))
    axis.set_axis_off()
    return figure


def film(mouths: Mapping[str, Mouth], rate: float) -> np.ndarray:
    """Make (T, H, W) uint8 frames of each mouth's gray and depth crops side by side. Near is light."""
    videos = []
    for title, mouth in mouths.items():
        steady = mouth.at_rate(rate)
        pair = [steady.gray]
        if steady.depth is not None:
            pair.append(
                np.interp(steady.depth, np.percentile(steady.depth, [1, 99]), [255, 0]).astype(np.uint8)
            )
        video = np.pad(
            np.dstack(pair).repeat(2, 1).repeat(2, 2), [(0, 0), (18, 0), (0, 6)], constant_values=255
        )
        for frame in video:
            cv2.putText(frame, title, (2, 13), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (0,), 1, cv2.LINE_AA)
        videos.append(video)
    return np.dstack(videos) | 15  # 16 gray levels make a much smaller file


def tracks(features: np.ndarray, label: str, utterance: Utterance, path: Alignment | None = None) -> Figure:
    """Draw (T, D) features at 100 frames a second, over the words that were said and any that were read."""
    said = [(0.0, len(features) / HMM_RATE, " ".join(utterance.words))]
    if utterance.word_times:
        said = [(*span, word) for span, word in zip(utterance.word_times, utterance.words, strict=True)]
    rows = {"said": said}
    if path:
        rows["read"] = [(start / HMM_RATE, end / HMM_RATE, word) for start, end, word in path.word_segments]
    size, ratios = (WIDTH, 2.1 + 0.4 * len(rows)), (4, len(rows))
    figure, (top, bottom) = plt.subplots(2, figsize=size, height_ratios=ratios, sharex=True)
    reach, extent = np.percentile(np.abs(features), 99), (0, len(features) / HMM_RATE, features.shape[1], 0)
    image = top.imshow(features.T, "RdBu_r", aspect="auto", vmin=-reach, vmax=reach, extent=extent)
    figure.colorbar(image, label="standard deviations", pad=0.01)
    top.set_ylabel(label)
    for place, segments in enumerate(rows.values()):
        for start, end, unit in segments:
            colour = ORANGE if place else BLUE
            bottom.barh(place, end - start, 0.8, left=start, fc=colour + "44", ec=colour)
            bottom.text((start + end) / 2, place, unit, ha="center", va="center", parse_math=False)
    bottom.set(
        yticks=range(len(rows)), yticklabels=list(rows), ylim=(len(rows) - 0.5, -0.5), xlabel="time (s)"
    )
    return figure


def spectrograms(sounds: Mapping[str, np.ndarray]) -> Figure:
    """Draw the spectrogram of each named 16 kHz sound, all on one scale."""
    loudest = _decibels(next(iter(sounds.values()))).max()
    figure, axes = plt.subplots(1, len(sounds), figsize=(WIDTH, 2.2), sharey=True)
    for axis, (title, sound) in zip(axes, sounds.items(), strict=True):
        image = spectrogram(axis, sound, loudest)
        axis.set(title=title, ylabel="")
    axes[0].set_ylabel("frequency (kHz)")
    figure.colorbar(image, ax=axes, label="power (dB)")
    return figure


def spectrogram(axis: Axes, sound: np.ndarray, loudest: float | None = None) -> AxesImage:
    """Draw the 70 decibels under `loudest`, which by default is the sound's own peak."""
    levels, extent = _decibels(sound), (0, len(sound) / SAMPLE_RATE, 0, SAMPLE_RATE / 2000)
    levels -= levels.max() if loudest is None else loudest
    axis.set(xlabel="time (s)", ylabel="frequency (kHz)")
    return axis.imshow(levels, origin="lower", aspect="auto", extent=extent, vmin=-70, vmax=0)


def _decibels(sound: np.ndarray) -> np.ndarray:
    return 10 * np.log10(ShortTimeFFT.from_window("hann", SAMPLE_RATE, 320, 160).spectrogram(sound) + 1e-12)


def _even_steps(mouth: Mouth, count: int) -> np.ndarray:
    return np.linspace(0, len(mouth.times) - 1, count).round().astype(int)


def _streams(mouth: Mouth) -> dict[str, tuple[np.ndarray, str]]:
    return {"gray": (mouth.gray, "gray")} | (
        {} if mouth.depth is None else {"depth": (mouth.depth, "cividis_r")}
    )
