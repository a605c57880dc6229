"""What pip calls to build the wheel: scikit-build-core, with the portable tools, and auditwheel.

The result is the same on any Linux, whatever compiler and libraries it has.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import build_sdist, prepare_metadata_for_build_wheel

import portable_tools

__all__ = ["build_sdist", "build_wheel", "prepare_metadata_for_build_wheel"]


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit("Tare runs only on Linux on x86-64.")
    tools = portable_tools.install(portable_tools.TOOLS)
    os.environ["PATH"] = f"{tools / 'bin'}{os.pathsep}{os.environ['PATH']}"
    # An active conda environment sets these for its own compiler.
    for flags in ("CFLAGS", "CXXFLAGS", "LDFLAGS", "CMAKE_ARGS", "CMAKE_PREFIX_PATH"):
        os.environ.pop(flags, None)
    settings = {
        **(config_settings or {}),
        "cmake.toolchain-file": str(Path(__file__).with_name("portable.cmake")),
        "cmake.define.TARE_PORTABLE": str(tools),
    }

    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / build.build_wheel(folder, settings, metadata_directory)
        # This fails if the wheel asks more of a system than the tag allows.
        tag = f"manylinux_{portable_tools.OLDEST_GLIBC.replace('.', '_')}_x86_64"
        audit = [sys.executable, "-m", "auditwheel", "repair", "--only-plat", "--plat", tag]
        subprocess.run([*audit, "--wheel-dir", Path(folder) / "tagged", plain], check=True)
        (tagged,) = Path(folder).glob("tagged/*.whl")
        shutil.move(tagged, Path(wheel_directory) / tagged.name)
    return tagged.name
