"""A fresh Jupyter kernel for each notebook, always of the Python that runs chavf."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from subprocess import DEVNULL
from typing import Any

from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop, run_sync

OPTIONS = [
    "--InteractiveShellApp.ignore_cwd=True",  # import the same chavf as this process does
    "--HistoryManager.hist_file=:memory:",
]
IMPORT_AHEAD = "--InteractiveShellApp.exec_lines=__import__('chavf_lib.report')"


class _Manager(AsyncKernelManager):
    """Remembers its client, which papermill leaves open when the kernel is not its own."""

    connected: AsyncKernelClient | None = None

    def client(self, **options: Any) -> Any:
        self.connected = super().client(**options)
        return self.connected


def own_kernels(count: int) -> Generator[AsyncKernelManager, None, None]:
    """Yield `count` kernels, and shut each down when the next is asked for.

    Each starts, and imports chavf, while the one before it is at work.
    """
    with ExitStack() as ahead:
        following = ahead.enter_context(_kernel())
        for left in reversed(range(count)):
            with ahead.pop_all():
                kernel = following
                if left:
                    following = ahead.enter_context(_kernel(IMPORT_AHEAD))
                yield kernel


@contextmanager
def _kernel(*options: str) -> Iterator[AsyncKernelManager]:
    # With no folder of kernel specifications to look in, Jupyter starts `sys.executable`.
    manager = _Manager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    try:
        # What a notebook prints comes as messages; the process's own streams only repeat it.
        run_sync(manager.start_kernel)(extra_arguments=[*OPTIONS, *options], stdout=DEVNULL, stderr=DEVNULL)
        yield manager
    except (KeyboardInterrupt, GeneratorExit):
        ensure_event_loop().set_exception_handler(lambda *_: None)  # or the abandoned cell prints a traceback
        raise
    finally:
        if manager.has_kernel:
            run_sync(manager.shutdown_kernel)()
        if manager.connected:
            manager.connected.stop_channels()
