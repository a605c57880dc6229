"""What the package does to the process around it."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import onnx
import pytest
from models import endless, twins

import tare


def children():
    lists = Path("/proc/self/task").glob("*/children")
    return [child for each in lists for child in each.read_text().split()]


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_ctrl_c_stops_the_work_and_leaves_nothing():
    stages = []

    # This is called only if the work has released the GIL.
    def interrupt_once_running(stage, fraction):
        stages.append(stage)
        if children():
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        tare.optimize(endless(), "out.onnx", verify=True, progress=interrupt_once_running)
    assert any(stages)
    assert not os.listdir()
    assert threading.active_count() == 1
    assert tare.verify(twins(), twins())


def test_the_bar_is_shown_and_erased(capsys, monkeypatch):
    monkeypatch.setenv("TARE_WORKER_TIMEOUT", "1")
    tare.verify(endless(), endless(), progress=True)
    lines = capsys.readouterr().err.split("\r")
    assert lines[1].strip() and not lines[-2].strip() and not lines[-1]


def test_the_environments_own_runtime_runs_the_models():
    runtimes = set()

    def note_runtime(stage, fraction):
        for child in children():
            runtimes.update(Path(f"/proc/{child}/cmdline").read_text().split("\0")[2:3])
        if runtimes:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        tare.run(endless(), progress=note_runtime)
    import onnxruntime

    assert Path(runtimes.pop()).parents[1] == Path(onnxruntime.__file__).parent


@pytest.mark.parametrize("order", ["tare, onnx, onnxruntime", "onnxruntime, onnx, tare"])
def test_it_loads_in_either_order(order):
    onnx.save(twins(), "m.onnx")
    done = python("-c", f"import {order}; print(tare.simplify(onnx.load('m.onnx'))[1])")
    assert (done.stdout, done.stderr) == ("True\n", "")


def test_the_command():
    onnx.save(twins(), "m.onnx")
    assert python("-m", "tare", "--version").stdout == f"tare {tare.__version__}\n"
    assert python("-m", "tare", "verify", "m.onnx", "m.onnx").returncode == 0
    assert python("-m", "tare", "optimize").returncode == 2


def test_view_opens_the_window_or_says_how_to_get_it(folder, monkeypatch):
    monkeypatch.setenv("PATH", str(folder))
    with pytest.raises(FileNotFoundError, match="tar.gz"):
        tare.view(twins())
    monkeypatch.setenv("PATH", f"{folder}:/usr/bin:/bin")
    Path("tare-gui").write_text('#!/bin/sh\ncp "$1" shown.onnx\n')
    Path("tare-gui").chmod(0o755)
    monkeypatch.setenv("DISPLAY", ":0")
    tare.view(twins(), wait=True)
    assert onnx.load("shown.onnx") == twins()
    with pytest.raises(FileNotFoundError, match="absent.onnx"):
        tare.view("absent.onnx")
    monkeypatch.setenv("DISPLAY", "")
    monkeypatch.setenv("WAYLAND_DISPLAY", "")
    with pytest.raises(RuntimeError, match="no display"):
        tare.view("shown.onnx")
