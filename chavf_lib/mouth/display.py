"""Decoded frames as a player shows them: upright, with square pixels, and all of one size."""

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from chavf_lib.errors import RecordingError

MAX_PIXELS = 4096 * 4096


def check_size(width: float, height: float) -> None:
    """Reject frames that are over the limit."""
    if width * height > MAX_PIXELS:
        raise RecordingError(f"its frames are larger than the limit of {MAX_PIXELS:,} pixels")


class Display:
    """Turns a stream's frames into (H, W) uint8 images. The first frame sets their size and orientation."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame) -> None:
        self._stream, self._reformatter = stream, VideoReformatter()
        self._stored = first.width, first.height
        self._size = max(round(first.width * float(stream.sample_aspect_ratio or 1)), 1), first.height
        check_size(*self._size)
        self._turn = np.eye(2)
        if (tag := first.side_data.get("DISPLAYMATRIX")) is not None:
            matrix = np.frombuffer(bytes(tag), np.int32).reshape(3, 3)[:2, :2].T.astype(float)
            if np.linalg.det(matrix):  # FFmpeg has already counted its scale into the pixel aspect
                self._turn = matrix / np.linalg.norm(matrix, axis=0)

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        check_size(frame.width, frame.height)
        image = self._gray(frame)
        if (frame.width, frame.height) == self._stored:
            return self._upright(_resized(image, *self._size))
        # A frame of another shape gets black bars, since stretching would distort the face.
        shape = np.array(
            [frame.width * float(self._stream.codec_context.sample_aspect_ratio or 1), frame.height]
        )
        fitted = np.rint(shape * min(self._size / shape)).astype(int).clip(1)
        bars = [(spare // 2, spare - spare // 2) for spare in self._size - fitted]
        return self._upright(np.pad(_resized(image, *fitted), bars[::-1]))

    def _gray(self, frame: av.VideoFrame) -> np.ndarray:
        plane = frame.planes[0]
        if frame.format.name not in ("yuv420p", "yuvj420p") or plane.line_size < 0:
            try:
                return self._reformatter.reformat(frame, format="gray").to_ndarray()
            except BlockingIOError as error:
                raise MemoryError("FFmpeg has no memory to start a thread") from error
        # Most video is of this kind. FFmpeg would stretch its levels, 16 to 235, alike but far more slowly.
        luma = np.asarray(plane, np.uint8).reshape(frame.height, -1)[:, : frame.width]
        if frame.color_range == ColorRange.JPEG or frame.format.name == "yuvj420p":
            return luma.copy()
        return cv2.addWeighted(luma, 255 / 219, luma, 0, -16 * 255 / 219)

    def _upright(self, image: np.ndarray) -> np.ndarray:
        if np.array_equal(self._turn, np.eye(2)):
            return np.ascontiguousarray(image)
        size = np.rint(np.abs(self._turn) @ self._size).astype(int)
        shift = (size - 1 - self._turn @ np.subtract(self._size, 1)) / 2
        return cv2.warpAffine(image, np.column_stack([self._turn, shift]), size.tolist())


def _resized(image: np.ndarray, width: int, height: int) -> np.ndarray:
    if image.shape == (height, width):
        return image
    smooth = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(image, (int(width), int(height)), interpolation=smooth)
