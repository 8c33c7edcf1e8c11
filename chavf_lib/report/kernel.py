"""A Jupyter kernel that is this very interpreter, and that never outlives its notebook."""

from collections.abc import Iterator
from contextlib import contextmanager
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


class _Manager(AsyncKernelManager):
    """Remembers its client, which papermill leaves open when the kernel is not its own."""

    connected: AsyncKernelClient | None = None

    def client(self, **options: Any) -> Any:
        self.connected = super().client(**options)
        return self.connected


@contextmanager
def own_kernel() -> Iterator[AsyncKernelManager]:
    # With no folder of kernel specifications to look in, Jupyter starts `sys.executable`.
    manager = _Manager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    try:
        # What a notebook prints comes as messages; the process's own streams only repeat it.
        run_sync(manager.start_kernel)(extra_arguments=OPTIONS, stdout=DEVNULL, stderr=DEVNULL)
        yield manager
    except KeyboardInterrupt:
        ensure_event_loop().set_exception_handler(lambda *_: None)  # or the abandoned cell prints a traceback
        raise
    finally:
        if manager.has_kernel:
            run_sync(manager.shutdown_kernel)()
        if manager.connected:
            manager.connected.stop_channels()
