"""Put the manifest, the recorded results, and the notebooks without their outputs, into the wheel."""

import json
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipNotebooks(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # which uses the checkout's own
            return
        self.scratch = tempfile.TemporaryDirectory()
        for source in Path(self.root, "notebooks").glob("*.ipynb"):
            notebook = json.loads(source.read_bytes())
            for cell in notebook["cells"]:
                if cell["cell_type"] == "code":
                    cell.update(outputs=[], execution_count=None)
            Path(self.scratch.name, source.name).write_text(json.dumps(notebook, indent=1), "utf-8")
        shipped = [Path(self.root, "data_manifest.yaml"), *Path(self.root, "recorded").glob("*.csv")]
        build_data["force_include"] |= {
            str(f): f"chavf_lib/{f.relative_to(self.root).as_posix()}" for f in shipped
        }
        build_data["force_include"][self.scratch.name] = "chavf_lib/notebooks"
