"""What the pip install needs from the system, checked before anything slow begins."""

import shutil
import sys
import sysconfig
from pathlib import Path


def require_build_tools() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("error: Python 3.11 or newer is needed. Fix: make demo PYTHON=python3.12")
    missing = [tool for tool in ("cc", "c++", "cmake", "make") if not shutil.which(tool)]
    if not (Path(sysconfig.get_path("include")) / "Python.h").exists():
        missing.append("Python.h")
    if missing:
        sys.exit(
            f"error: building the ROS interfaces needs {', '.join(missing)}. "
            "Fix: sudo apt install build-essential cmake python3-dev"
        )


if __name__ == "__main__":
    require_build_tools()
