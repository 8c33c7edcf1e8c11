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
    """Open a notebook's corpus, show its results, and save those that belong in a report.

    A table or figure that is given a `name`, such as "sui_fig5", is saved under it; the rest is only shown.

    Parameters
    ----------
    number : str
        The lesson's number, such as "06", which names its file of measurements.
    corpus, root, profile, config, jobs, part
        Which experiment to open, as `open_experiment` takes them.
    out : Path or str, optional
        The folder for tables, figures and measurements. By default it is `results/interactive/<corpus>`.

    Attributes
    ----------
    experiment : Experiment
        The folds of the corpus, on which recipes are run.
    corpus : Corpus
        The corpus of that experiment.
    out : Path
        The folder that is written in.

    Examples
    --------
    >>> lesson = Lesson("06", profile="smoke")
    >>> len(lesson.corpus.speakers)
    6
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
        """Show a sentence that was worked out from results.

        Parameters
        ----------
        text : str
            It is shown as plain text, even if it looks like HTML or Markdown.
        """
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
        """Show a figure, or the reason that there is none.

        Parameters
        ----------
        figure : Figure or Missing
            A Matplotlib figure, which is closed afterwards.
        caption, alt : str
            The text under it, and a description for those who cannot see it (by default the caption).
        name : str, optional
            Save it as `figures/<name>.png` and `.pdf` under `out`.
        source : bool
            Whether to print the corpus's title in its corner.
        """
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
        """Show a figure with sliders. Where nobody can move them, as in a report, it is a still picture.

        Parameters
        ----------
        draw : callable
            It returns the figure, or the figure and a (samples,) sound at 16 kHz.
        caption, alt, source
            As for `figure`.
        **options : sequence
            The values that a control offers, for each argument of `draw` that gets one. The argument's
            default must be among them.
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
        """Show gray frames as an endless loop.

        Parameters
        ----------
        frames : (T, H, W) uint8 array
        rate : float
            Frames a second.
        caption, alt : str
            As for `figure`.
        """
        first, *rest = map(Image.fromarray, frames)
        film = io.BytesIO()
        first.save(film, "gif", save_all=True, append_images=rest, duration=1000 / rate, loop=0)
        self._show({"image/gif": film.getvalue()}, None, caption, alt or caption)

    def table(self, table: pd.DataFrame, caption: str, *, name: str | None = None) -> None:
        """Show a table as it is.

        Parameters
        ----------
        table : DataFrame
            Its index is left out.
        caption : str
            The text above it.
        name : str, optional
            Save it as `tables/<name>.csv` and `.tex` under `out`.
        """
        self._table(table, table, caption, name, [])

    def measure(self, item: str, outcomes: Mapping[Any, Outcome]) -> pd.DataFrame:
        """Save scores in `measurements/<number>.csv` under `out`, without showing them.

        Parameters
        ----------
        item : str
            The table or figure that they belong to, such as "sui_fig7".
        outcomes : mapping to Result, Estimate or Missing
            The keys are (group, row), or (group, row, x) for the points of a curve.

        Returns
        -------
        DataFrame
            A row for each outcome, with its `value` and the ends `low` and `high` of its interval.
        """
        return self._keep(item, "", outcomes)

    def measured(self, item: str) -> pd.DataFrame:
        """Return the rows that `measure` or `compare` saved for the table or figure named `item`."""
        return self._measured[item, ""]

    def compare(self, name: str, outcomes: Mapping[Any, Outcome], caption: str) -> None:
        """Show and save a table of scores, beside the paper's values and those recorded on real corpora.

        Parameters
        ----------
        name : str
            The table's name, such as "sui_table5".
        outcomes : mapping of (group, row) to Result, Estimate or Missing
        caption : str
            The text above it.
        """
        run = self.measure(name, outcomes)
        notes = [f"This run, on {line}" for line in tables.settings(run)]
        notes += [self.experiment.profile.departures()] if notes else []
        self._table(*tables.comparison(name, run), caption, name, notes + tables.recorded_notes(name))

    def judge(self, gains: Mapping[str, Estimate | Missing | Sequence[Estimate | Missing]]) -> None:
        """Show and save the verdicts on some of the papers' claims.

        Parameters
        ----------
        gains : mapping
            For the number of each claim, such as "6a", the paired difference that tests it, or a list of
            differences that must all hold.
        """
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
                comments = "".join(f"% {' '.join(line.splitlines())}\n" for line in [caption, *notes])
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
