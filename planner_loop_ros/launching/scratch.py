"""Files that a launch generates, kept until it exits."""

import atexit
import shutil
import tempfile
from pathlib import Path
from typing import Any

import yaml


class Scratch:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="planner_loop_"))
        atexit.register(shutil.rmtree, self.folder, ignore_errors=True)

    def text(self, name: str, text: str) -> Path:
        (path := self.folder / name).write_text(text)
        return path

    def parameters(self, name: str, parameters: dict[str, Any]) -> Path:
        """A parameter file for every node."""
        return self.text(name, yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
