"""The pip install. It drives the CMakeLists.txt that colcon uses, for the ROS interfaces."""

import os
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from setuptools import Distribution, setup

ROOT = Path(__file__).parent.resolve()
BUILD = ROOT / "build" / "wheel-interfaces"
install_data = Distribution().get_command_class("install_data")
SITE_PACKAGES = "lib/python{}.{}/site-packages".format(*sys.version_info)


def build_interfaces(source: Path, ros_prefix: Path) -> None:
    # CMake's cache remembers the prefix, which changes with each isolated build.
    folder = BUILD / ros_prefix.as_posix().replace("/", "_") / source.name
    environment = os.environ | {"AMENT_PREFIX_PATH": str(ros_prefix)}
    configure = [
        *("cmake", "-S", source, "-B", folder, "-Wno-dev", "--no-warn-unused-cli"),
        f"-DCMAKE_PREFIX_PATH={ros_prefix}",
        f"-DCMAKE_INSTALL_PREFIX={BUILD / 'prefix'}",
        f"-DPython3_EXECUTABLE={sys.executable}",
        f"-DPYTHON_INSTALL_DIR={SITE_PACKAGES}",
        *("-DBUILD_TESTING=OFF", "-DINTERFACES_ONLY=ON"),
    ]
    install = ["cmake", "--build", folder, "--target", "install", "-j", str(os.cpu_count())]
    for command in (configure, install):
        subprocess.run(command, check=True, env=environment)


def as_data(files: list[Path], root: Path, destination: str) -> list[tuple[str, list[str]]]:
    return [
        (str(destination / file.parent.relative_to(root)), [str(file.relative_to(ROOT))])
        for file in files
    ]


class InstallInterfaces(install_data):
    """As data, they reach the prefix in an editable install too, where rclpy looks for them."""

    def run(self) -> None:
        runpy.run_path(str(ROOT / "wheel" / "prerequisites.py"), run_name="__main__")
        prefix = BUILD / "prefix"
        shutil.rmtree(prefix, ignore_errors=True)
        ros_prefix = Path(find_spec("ament_package").origin).parents[4]
        for source in (ROOT / "wheel" / "control_msgs", ROOT):
            build_interfaces(source, ros_prefix)
        (prefix / SITE_PACKAGES / "planner_loop_ros" / "__init__.py").unlink()
        built = [file for file in prefix.rglob("lib/**/*") if file.suffix in (".so", ".py")]
        config = [file for file in (ROOT / "config").rglob("*") if file.is_file()]
        self.data_files = [
            *self.data_files,
            *as_data(built, prefix, ""),
            *as_data(config, ROOT, "share/planner_loop_ros"),
        ]
        super().run()


class BinaryDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True

    def has_data(self) -> bool:
        """setuptools asks by this name before it installs data in editable mode."""
        return True


setup(
    cmdclass={"install_data": InstallInterfaces},
    distclass=BinaryDistribution,
    data_files=[("share/ament_index/resource_index/packages", ["resource/planner_loop_ros"])],
)
