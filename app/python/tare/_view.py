"""Opens the window, which is installed apart from this package."""

import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

from tare._arguments import Model
from tare._scratch import write_model

_HOW_TO_GET_IT = (
    "the window is not installed: there is no tare-gui on the PATH. Install Tare's .deb, or unpack "
    "its archive, tare-VERSION-linux-x86_64.tar.gz, and add its bin folder to the PATH. "
    "`./dev package` in Tare's sources makes both."
)
# The window may outlive this process, so a shell removes its model afterwards.
_SHOW_AND_REMOVE = '"$0" "$1/model.onnx"; rm -rf "$1"'


def view(model: Model, *, wait: bool = False) -> None:
    """Opens a model in Tare's window, and returns at once unless told to wait.

    Raises:
        FileNotFoundError: There is no such model, or the window is not installed.
        RuntimeError: There is no display.
    """
    program = shutil.which("tare-gui")
    if program is None:
        raise FileNotFoundError(_HOW_TO_GET_IT)
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise RuntimeError("there is no display; tare.inspect(model, html=...) writes a page")
    if isinstance(model, str | os.PathLike):
        Path(model).stat()
        command = [program, str(Path(model).absolute())]
    else:
        folder = tempfile.mkdtemp(prefix="tare-view-")
        try:
            write_model(model, Path(folder) / "model.onnx")
        except BaseException:
            shutil.rmtree(folder)
            raise
        command = ["/bin/sh", "-c", _SHOW_AND_REMOVE, program, folder]
    window = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    waiting = threading.Thread(target=window.wait, daemon=True)
    waiting.start()
    if wait:
        waiting.join()
