"""One utterance of a long take."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from chavf_lib.corpora.recordings.faces import FaceImages, FaceVideo, mouth_of, naming, with_rate_checked
from chavf_lib.errors import RecordingError
from chavf_lib.mouth import Mouth
from chavf_lib.mouth.clips import is_array
from chavf_lib.mouth.losses import BRIDGED_GAP, MAX_SECONDS, MAX_TAKE, check_length, loss_notes
from chavf_lib.mouth.takes import Soundtrack, Span, Stretch, stretches


@dataclass(frozen=True)
class Excerpt:
    """A span of a recording without depth, with its sound cut to match.

    Each method decodes the take up to the span's end. `decoded` does that once for many excerpts.

    Attributes
    ----------
    take : FaceVideo or FaceImages
        The whole recording, of up to an hour.
    span : Span
        Seconds from the take's first frame.
    """

    take: FaceVideo | FaceImages
    span: Span
    camera = None

    @property
    def cropped(self) -> bool:
        return self.take.cropped

    def frames(self) -> Stretch:
        return next(decoded([self])).frames()

    def mouth(self) -> Mouth:
        frames = self.frames()
        times = [time - frames.times[0] for time in frames.times]
        notes = loss_notes(times, float(np.median(np.diff(times))), frames.damaged)
        mouth = mouth_of(frames, self.cropped)
        return with_rate_checked(replace(mouth, notes=mouth.notes + notes), getattr(self.take, "rate", None))

    def audio(self) -> np.ndarray | None:
        return next(decoded([self])).audio()


@dataclass(frozen=True)
class _Decoded(Excerpt):
    """An excerpt whose frames are at hand, or else the reason why they are not."""

    found: Stretch | RecordingError
    soundtrack: Callable[[], Soundtrack | None]

    def frames(self) -> Stretch:
        if isinstance(self.found, RecordingError):
            raise self.found
        if len(times := self.found.times) < 2:
            raise RecordingError("the take has fewer than two frames between its start and its end")
        check_length(times[-1] - times[0])
        until = 2 * times[-1] - times[-2]
        if max(times[0] - self.span.start, np.nan_to_num(self.span.end - until, posinf=0)) > BRIDGED_GAP:
            raise RecordingError(f"the take has pictures only from {times[0]:.1f} to {until:.1f} s of it")
        return self.found

    def audio(self) -> np.ndarray | None:
        if (soundtrack := self.soundtrack()) is None:
            return None
        times = self.frames().times
        sound = soundtrack.within(Span(times[0], 2 * times[-1] - times[-2]))
        return sound if sound.any() else None


def decoded(excerpts: Sequence[Excerpt]) -> Iterator[Excerpt]:
    """Give each excerpt with its frames at hand. They must be of one take, and in the order of time."""
    take, done, fault = excerpts[0].take, 0, RecordingError("it starts after the end of the take")
    soundtrack = cache(lambda: _soundtrack(take))
    spans = [Span(start, min(end, start + MAX_SECONDS + 2)) for start, end in (one.span for one in excerpts)]
    try:
        for stretch in stretches(take.frames(MAX_TAKE), spans):
            yield _Decoded(take, excerpts[done].span, stretch, soundtrack)
            done += 1
    except RecordingError as error:
        fault = error
    yield from (_Decoded(take, one.span, fault, soundtrack) for one in excerpts[done:])


def _soundtrack(take: FaceVideo | FaceImages) -> Soundtrack | None:
    if take.sound:
        with naming(take.sound):
            return Soundtrack(take.sound)
    return (
        Soundtrack(Path(take.path)) if isinstance(take, FaceVideo) and not is_array(Path(take.path)) else None
    )
