"""Running one notebook through papermill, and checking that it kept its promises."""

import logging
import re
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from chavf_lib.report.notebooks import Notebook, displays, outputs, read

BAR = re.compile(r"\r[^\r\n]*?\[[\d:]+[<,][^\]\r\n]*\] *|\r *|\x1b\[A")  # tqdm's frames, and their erasure

# nbclient would warn of the channel that importing Open3D opens for Dash, and of a kernel that Ctrl-C ended.
logging.getLogger("papermill").addFilter(
    lambda log: not re.search("comm target|Kernel died", log.getMessage())
)


class _OwnKernel(AsyncKernelManager):
    """Starts the Python that runs chavf, whichever kernels Jupyter has been told of."""

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
        # What a notebook prints comes as messages; the process's own streams only repeat it.
        await super().start_kernel(**options, stdout=DEVNULL, stderr=DEVNULL)


def execute(notebook: Notebook, parameters: dict[str, Any], staging: Path) -> str | None:
    """Run a notebook with `staging` as its `out`, and save it there. Return the cause if it failed."""
    saved = staging / notebook.saved
    saved.parent.mkdir()
    try:
        with suppress(papermill.PapermillExecutionError):  # `_fault` reads the outputs
            papermill.execute_notebook(
                notebook.blank(),
                str(saved).replace("{", "{{").replace("}", "}}"),  # papermill takes it as a format string
                {**parameters, "out": str(staging)},
                kernel_name=NATIVE_KERNEL_NAME,
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                stderr_file=sys.stderr,
                kernel_manager_class=_OwnKernel,
                extra_arguments=["--InteractiveShellApp.ignore_cwd=True"],  # import this process's chavf
            )
    except KeyboardInterrupt:
        ensure_event_loop().set_exception_handler(lambda *_: None)  # or the abandoned cell prints a traceback
        raise
    except DeadKernelError:
        return "its kernel died, perhaps for lack of memory"
    content = read(saved)
    content.metadata.papermill.pop("input_path")  # a second copy of the whole notebook
    for cell in content.cells:
        if cell.cell_type == "code":
            cell.outputs = _without_bars(cell.outputs)
    nbformat.write(content, saved)
    return _fault(notebook, content, staging)


def _without_bars(shown: list[NotebookNode]) -> list[NotebookNode]:
    """Remove progress bars from a cell's outputs, and put the rest of its standard error at the end."""
    written = "".join(output.text for output in shown if output.get("name") == "stderr")
    rest = [output for output in shown if output.get("name") != "stderr"]
    if warnings := BAR.sub("", written).strip():
        rest.append(nbformat.v4.new_output("stream", name="stderr", text=warnings + "\n"))
    return rest


def _fault(notebook: Notebook, content: NotebookNode, staging: Path) -> str | None:
    for output in outputs(content):
        if output.output_type == "error":
            cause = " ".join(f"{output.ename}: {output.evalue}".splitlines()).removesuffix(": ")
            return f"it exited before its last cell ({cause})" if output.ename == "SystemExit" else cause
    if any(
        cell.metadata.get("papermill", {}).get("status") in ("pending", "failed") for cell in content.cells
    ):
        return "it stopped before its last cell"
    for file in notebook.promised:
        if not (staging / file).is_file() or not (staging / file).stat().st_size:
            return f"it did not write {file}"
    return next((f"it did not show {name}" for name in notebook.makes if name not in displays(content)), None)
