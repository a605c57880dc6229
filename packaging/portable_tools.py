"""Installs the compiler and libraries with which Tare is built for any Linux.

They come from conda-forge, whose packages ask for nothing newer than an old glibc. As a program,
this prints the folder of the tools, or with `qt` the folder of Qt.
"""

import asyncio
import fcntl
import os
import shutil
import sys
import zlib
from pathlib import Path

import rattler

OLDEST_GLIBC = "2.28"

TOOLS = (
    "clangxx 19.*",
    "gxx_impl_linux-64 14.*",
    f"sysroot_linux-64 {OLDEST_GLIBC}.*",
    "llvm-tools 19.*",
    "cmake",
    "ninja",
    "pkg-config",
    "patchelf >=0.19",
    "libonnx 1.22.*",
    "onnxruntime-cpp ==1.24.2 *cpu*",
    "cli11 2.3.*",
    "fmt 9.*",
    "libexif",
    "libhwy 1.2.*",
    "libjpeg-turbo",
    "libpng",
    "libsndfile",
    "libzip",
    "nlohmann_json 3.11.*",
    "xxhash",
    "zlib",
)
# Apart from the tools, so that building the wheel does not download it.
QT = ("qt6-main 6.8.*", "libgl-devel", "libegl-devel", "libopengl-devel")


async def _create(prefix: Path, packages: tuple[str, ...]) -> None:
    overrides = rattler.VirtualPackageOverrides(libc=rattler.Override.string(OLDEST_GLIBC))
    system = rattler.VirtualPackage.detect(overrides)
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=system)
    await rattler.install(records, target_prefix=prefix, show_progress=False)


def install(packages: tuple[str, ...]) -> Path:
    """Returns the folder that holds these packages, which is made on the first call."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tare"
    prefix = cache / f"portable-{zlib.crc32(' '.join(packages).encode())}"
    cache.mkdir(parents=True, exist_ok=True)
    with open(prefix.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "complete").exists():
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_create(prefix, packages))
            (prefix / "complete").touch()
    return prefix


if __name__ == "__main__":
    print(install(QT if sys.argv[1:] == ["qt"] else TOOLS))
