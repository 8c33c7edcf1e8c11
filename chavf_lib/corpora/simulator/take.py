"""One utterance by one simulated speaker, as sound, mouth crops or whole stereo frames."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from chavf_lib.corpora.simulator.phones import LEXICON
from chavf_lib.corpora.simulator.scene import CAMERA, RIG, photograph
from chavf_lib.corpora.simulator.sensor import fill_holes, sense
from chavf_lib.corpora.simulator.speaker import Speaker, draw_speaker
from chavf_lib.corpora.simulator.surface import surface
from chavf_lib.corpora.simulator.track import RATE, Span, Track, articulate, plan, wander
from chavf_lib.corpora.simulator.voice import speak
from chavf_lib.errors import ChavfError
from chavf_lib.mouth.clip import CROP_SIZE, Mouth
from chavf_lib.mouth.depth.cameras import Camera
from chavf_lib.mouth.depth.frames import Frame

HEAD_TURN, HEAD_SHIFT = 2.5, 5.0  # degrees and mm: the farthest from the first frame, at motion 1
# What alignment leaves behind, as standard deviations: x, y, z in mm; pitch, yaw, roll in radians.
CROP_BIAS = np.array([0.7, 0.7, 3.0, 0.02, 0.02, 0.02])  # for a whole take
CROP_JITTER = np.array([0.15, 0.15, 0.15, 0.003, 0.003, 0.003])  # for each frame


@dataclass(frozen=True, eq=False)
class Shot:
    """One camera's picture, with the truth behind it.

    Attributes
    ----------
    gray : (480, 640) uint8
    depth : (480, 640) float32 mm, with noise, and 0 in holes
    true_depth : (480, 640) float32 mm
    pose : (4, 4) from head coordinates to the left camera's, whichever the view
    """

    gray: np.ndarray
    depth: np.ndarray
    true_depth: np.ndarray
    pose: np.ndarray

    @property
    def mouth_centre(self) -> np.ndarray:
        """(3,) left-camera mm: where the lips meet at rest. It is the head's origin, fixed to the skull."""
        return self.pose[:3, 3]


@dataclass(frozen=True)
class Take:
    """A simulated recording, which is computed on demand and depends on these four fields alone.

    Attributes
    ----------
    speaker : int
        Any number from 0 on. Each has a face, a voice and a manner of its own.
    words : tuple of str
        What is said: words of `LEXICON`.
    repetition : int
        Another number gives another take of the same words.
    seed : int
        Another number gives another population of speakers.

    Examples
    --------
    >>> take = Take(speaker=3, words=("nine", "four", "two", "oh"))
    >>> take.mouth().gray.shape == (len(take), 50, 50)
    True
    """

    speaker: int
    words: tuple[str, ...]
    repetition: int = 0
    seed: int = 0
    cropped = False  # it has a whole face

    def __post_init__(self) -> None:
        for word in self.words:
            if word not in LEXICON:
                raise ChavfError(f"the simulator cannot say {word!r}; it knows {', '.join(sorted(LEXICON))}")
        if min(self.speaker, self.repetition, self.seed) < 0:
            raise ChavfError(f"speaker, repetition and seed must not be negative: {self}")

    def __len__(self) -> int:
        return self._track.frames

    @property
    def camera(self) -> Camera:
        """Either camera of the rig that `shot` looks through."""
        return CAMERA

    def word_times(self) -> tuple[Span, ...]:
        """(start s, end s, word) for each word; silences are not listed."""
        return self._track.words

    def phone_times(self) -> tuple[Span, ...]:
        """(start s, end s, phone) for each phone; silences are not listed."""
        return self._track.phones

    def audio(self) -> np.ndarray:
        """(samples,) float32 in [-1, 1] at 16 kHz, lasting len(self) / RATE seconds."""
        return speak(self._track, self._traits, self._rng("voice"))

    def mouth(self) -> Mouth:
        """Gray and depth crops of 1 mm a pixel, as an imperfect front end would deliver them."""
        rng, traits = self._rng("mouth"), self._traits
        error = rng.normal(0, CROP_BIAS) + rng.normal(0, CROP_JITTER, (len(self), 6))
        error += 4 * CROP_JITTER * wander(rng, len(self), 6, hertz=1)
        windows = np.column_stack([error[:, :2] + traits.crop_offset, error[:, 5]])
        z, gray = surface(
            traits, self._movement(), windows, self._poses(1.0)[:, :3, :3], (CROP_SIZE, CROP_SIZE)
        )
        offset, pitch, yaw = error.T[2:5, :, None, None].astype(np.float32)
        mm = np.arange(CROP_SIZE, dtype=np.float32) - (CROP_SIZE - 1) / 2
        gray, depth = sense(
            gray, z + (float(traits.position[2]) + offset + pitch * mm[:, None]) + yaw * mm, rng
        )
        fill_holes(depth)
        return Mouth(gray=gray, times=np.arange(len(self)) / RATE, depth=depth)

    def frames(self) -> list[Frame]:
        """The left camera's pictures with their noisy depth, as a front end takes them."""
        shots = map(self.shot, range(len(self)))
        return [Frame(index / RATE, shot.gray, shot.depth) for index, shot in enumerate(shots)]

    def shot(self, index: int, *, view: Literal["left", "right"] = "left", motion: float = 1.0) -> Shot:
        """Draw the whole picture of one frame.

        Parameters
        ----------
        index : int
            The frame, which is at index / RATE seconds.
        view : {"left", "right"}
            Which camera of the rig takes it.
        motion : float
            Scales the head's movement away from its pose in frame 0. At its farthest the head has turned
            2.5 degrees and the mouth has moved 5 mm; 4 gives 10 degrees and 20 mm.

        Returns
        -------
        Shot
        """
        if not 0 <= index < len(self):
            raise ChavfError(f"frame {index} is outside this take's {len(self)} frames")
        if view not in ("left", "right"):
            raise ChavfError(f"view must be 'left' or 'right', not {view!r}")
        pose, camera_x = self._poses(motion)[index], RIG.baseline if view == "right" else 0.0
        gray, true_depth = photograph(self._traits, self._movement()[index], pose, camera_x)
        return Shot(*sense(gray, true_depth, self._rng(f"{view} {index}")), true_depth, pose)

    @property
    def _traits(self) -> Speaker:
        return draw_speaker(self.seed, self.speaker)

    @cached_property
    def _track(self) -> Track:
        return plan(self.words, self._traits, self._rng("timing"))

    def _rng(self, purpose: str) -> np.random.Generator:
        """A random stream for each purpose, so that the order of calls does not matter."""
        text = zlib.crc32(" ".join([purpose, *self.words]).encode())
        return np.random.default_rng([self.seed, self.speaker, self.repetition, text])

    def _movement(self) -> np.ndarray:
        return articulate(self._track, self._traits, self._rng("movement"))

    def _poses(self, motion: float) -> np.ndarray:
        """(T, 4, 4) from head to left camera."""
        rng = self._rng("head")
        sway = wander(rng, len(self), 6, hertz=0.6).reshape(-1, 2, 3) * ((1, 1, 0.5), (1, 0.7, 0.5))
        sway -= sway[0]
        sway *= motion / np.linalg.norm(sway, axis=2, keepdims=True).max(axis=0)
        seated = Rotation.from_rotvec(self._traits.angles + rng.uniform(-1, 1, 3), degrees=True)
        poses = np.tile(np.eye(4), (len(self), 1, 1))
        poses[:, :3, :3] = (Rotation.from_rotvec(HEAD_TURN * sway[:, 0], degrees=True) * seated).as_matrix()
        poses[:, :3, 3] = self._traits.position + rng.uniform(-3, 3, 3) + HEAD_SHIFT * sway[:, 1]
        return poses
