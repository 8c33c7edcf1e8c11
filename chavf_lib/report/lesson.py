"""What a notebook shows, and the files that it leaves for the report."""

import io
import uuid
from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Audio, display
from matplotlib.figure import Figure
from PIL import Image

from chavf_lib.experiments import Estimate, Missing, Result, open_experiment
from chavf_lib.locations import replacing
from chavf_lib.mouth import SAMPLE_RATE
from chavf_lib.report import claims, controls, plots, tables
from chavf_lib.report.recorded import as_measurements, write_csv

Outcome = Result | Estimate | Missing
SWATCH = 8  # rows of pixels


class Lesson:
    """The `experiment` that a notebook's parameters name, and the place `out` for what is made from it.

    Whatever has a `name`, such as "sui_fig5", is saved under that name; the rest is only shown.
    """

    colours = 256  # in the palette of a figure as it is shown; its files have all of them

    def __init__(
        self,
        number: str,
        corpus: str = "simulated",
        root: Path | str | None = None,
        profile: str = "default",
        config: Path | str | None = None,
        jobs: int | None = None,
        out: Path | str | None = None,
        *,
        part: str | None = None,
    ) -> None:
        self.number = number
        self.experiment = open_experiment(corpus, root, profile, part=part, config=config, jobs=jobs)
        self.corpus = self.experiment.corpus
        self.out = Path(out or Path("results", "interactive", corpus)).expanduser()
        self._measured: dict[tuple[str, str], pd.DataFrame] = {}
        self._folds: dict[Any, dict[str, Any]] = {}  # of each result, and so of a gain under the same key
        plots.use_style()

    def say(self, text: str) -> None:
        """Show a sentence that was worked out from results. It stays plain text, whatever it holds."""
        display({"text/html": f"<p>{escape(text)}</p>", "text/plain": text}, raw=True)

    def figure(
        self,
        figure: Figure | Missing,
        caption: str,
        *,
        alt: str = "",
        name: str | None = None,
        source: bool = True,
    ) -> None:
        """Show a figure, or why there is none. With `source`, it is marked with the corpus's title."""
        if isinstance(figure, Missing):
            alt = f"This figure {figure.reason}, which {self.corpus.entry.title} lacks."
            figure = plt.figure(figsize=(plots.WIDTH, 0.8))
            figure.text(0.5, 0.5, alt, ha="center", va="center", color=plots.GREY)
        elif source:
            self._mark(figure)
        for suffix, metadata in {".png": {}, ".pdf": {"CreationDate": None}}.items() if name else ():
            with replacing(self.out / "figures" / f"{name}{suffix}") as draft:
                figure.savefig(draft, dpi=150, metadata=metadata)
        self._show({"image/png": self._png(figure)}, name, caption, alt or caption)

    def explore(
        self,
        draw: Callable[..., Figure | tuple[Figure, np.ndarray]],
        caption: str,
        *,
        alt: str,
        source: bool = True,
        **options: Sequence[Any],
    ) -> None:
        """Show the figure that `draw` returns, with a control for each argument that has `options`.

        `draw` may return a 16 kHz sound too. Where nobody can move a control, there is only the figure, at
        the arguments' defaults.
        """
        settings, live = controls.first_settings(draw, options), controls.watched()
        places = [uuid.uuid4().hex for _ in ("figure", "sound")]

        def show(update: bool = True, **values: Any) -> None:
            drawn = draw(**values)
            figure, *sounds = drawn if isinstance(drawn, tuple) else (drawn,)
            if source:
                self._mark(figure)
            contents: list[dict[str, Any]] = [{"image/png": self._png(figure), "text/plain": alt}]
            for sound in sounds:
                contents.append(
                    {"text/html": Audio(sound, rate=SAMPLE_RATE)._repr_html_(), "text/plain": "A sound"}
                )
            for content, place in zip(contents, places, strict=False):
                again = {"display_id": place, "update": update} if live else {}
                display(content, metadata=_about(None, caption, alt), raw=True, **again)

        if live:
            controls.show_controls(options, settings, show)
        show(update=False, **settings)
        names = ", ".join(options).replace("_", " ")
        _caption(caption if live else f"{caption} Run this cell in JupyterLab to get controls for: {names}.")

    def animation(self, frames: np.ndarray, rate: float, caption: str, *, alt: str = "") -> None:
        """Show (T, H, W) uint8 frames as a loop, `rate` of them a second."""
        first, *rest = map(Image.fromarray, frames)
        film = io.BytesIO()
        first.save(film, "gif", save_all=True, append_images=rest, duration=1000 / rate, loop=0)
        self._show({"image/gif": film.getvalue()}, None, caption, alt or caption)

    def table(self, table: pd.DataFrame, caption: str, *, name: str | None = None) -> None:
        """Show a table as it is."""
        self._table(table, table, caption, name, [])

    def measure(self, item: str, outcomes: Mapping[Any, Outcome]) -> pd.DataFrame:
        """Keep outcomes, keyed by (group, row) or on a curve by (group, row, x), as measurements."""
        return self._keep(item, "", outcomes)

    def measured(self, item: str) -> pd.DataFrame:
        """The measurements that `measure` or `compare` kept."""
        return self._measured[item, ""]

    def compare(self, name: str, outcomes: Mapping[Any, Outcome], caption: str) -> None:
        """Show outcomes, keyed by (group, row), beside the paper's values and the recorded ones."""
        run = self.measure(name, outcomes)
        notes = [f"This run, on {line}" for line in tables.settings(run)]
        notes += [self.experiment.profile.departures()] if notes else []
        self._table(*tables.comparison(name, run), caption, name, notes + tables.recorded_notes(name))

    def judge(self, gains: Mapping[str, Estimate | Missing | Sequence[Estimate | Missing]]) -> None:
        """Show the verdicts on some claims, each given by a difference, or by several that must all hold."""
        deciding = {
            ("", part): gain if isinstance(gain, Estimate | Missing) else claims.CLAIMS[part].weakest(gain)
            for part, gain in gains.items()
        }
        run = self._keep("claims", " ".join(gains), deciding)
        display({"text/html": claims.scorecard(run, list(gains)), "text/plain": "The scorecard"}, raw=True)

    def _mark(self, figure: Figure) -> None:
        figure.supxlabel(self.corpus.entry.title, x=0.995, ha="right", size=7, color=plots.GREY)

    def _png(self, figure: Figure) -> bytes:
        full, light = io.BytesIO(), io.BytesIO()
        figure.savefig(full, dpi=96)
        plt.close(figure)
        # A palette makes the picture a third of the size, which keeps notebooks quick to open.
        # Swatches under it win the style's colours a place in that palette, even beside a photograph.
        image = Image.open(full)
        swatched = Image.new("RGB", (image.width, image.height + SWATCH * len(plots.COLOURS)))
        swatched.paste(image)
        for place, colour in enumerate(plots.COLOURS):
            top = image.height + SWATCH * place
            swatched.paste(colour, (0, top, image.width, top + SWATCH))
        small = swatched.quantize(self.colours, dither=Image.Dither.NONE).crop((0, 0, *image.size))
        small.save(light, "png", optimize=True)
        return light.getvalue()

    def _keep(self, item: str, batch: str, outcomes: Mapping[Any, Outcome]) -> pd.DataFrame:
        rows = []
        for key, outcome in outcomes.items():
            row = {"item": item, **dict(zip(("group", "row", "x"), key, strict=False)), "note": ""}
            if isinstance(outcome, Missing):
                row |= {"corpus": self.corpus.entry.name, "note": outcome.reason}
            else:
                if isinstance(outcome, Result):
                    self._folds[key] = {n: getattr(outcome, n) for n in ("protocol", "folds", "resampled")}
                    row["dimension"], outcome = outcome.dimension, outcome.accuracy
                row |= self.experiment.setting() | self._folds.get(key, {}) | outcome._asdict()
            rows.append(row)
        self._measured[item, batch] = as_measurements(rows)
        with replacing(self.out / "measurements" / f"{self.number}.csv") as draft:
            write_csv(pd.concat(self._measured.values()), draft)
        return self._measured[item, batch]

    def _table(
        self, text: pd.DataFrame, numbers: pd.DataFrame, caption: str, name: str | None, notes: list[str]
    ) -> None:
        if name:
            with replacing(self.out / "tables" / f"{name}.csv") as draft:
                write_csv(numbers, draft)
            with replacing(self.out / "tables" / f"{name}.tex") as draft:
                comments = "".join(f"% {' '.join(line.split())}\n" for line in [caption, *notes])
                draft.write_text(comments + tables.as_latex(text), "utf-8")
        _caption(caption)  # first, since a table may be longer than the screen
        content = {"text/html": tables.as_html(text, notes), "text/plain": caption}
        display(content, metadata=_about(name, caption, None), raw=True)

    def _show(self, content: dict[str, Any], name: str | None, caption: str, alt: str) -> None:
        display(content | {"text/plain": alt}, metadata=_about(name, caption, alt), raw=True)
        _caption(caption)


def _about(name: str | None, caption: str, alt: str | None) -> dict[str, Any]:
    return {"chavf": {"name": name, "caption": caption} | ({} if alt is None else {"alt": alt})}


def _caption(text: str) -> None:
    display({"text/html": f"<p><em>{escape(text)}</em></p>", "text/plain": text}, raw=True)
