"""Exports YOLO models through Ultralytics, with OnnxSlim and with Tare, and compares detections."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxslim
import torch
from ultralytics import YOLO
from ultralytics.utils import ASSETS

import tare

PHOTOS = sorted(ASSETS.glob("*.jpg"))


def build(configuration, path):
    """As it is initialized, a model gives every place one score, so it is given some life."""
    torch.manual_seed(0)
    yolo = YOLO(configuration)
    for module in yolo.model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        yolo.model.train()(torch.rand(4, 3, 320, 320))
    yolo.save(path)


def detections(checkpoint, slim, dynamic):
    results = []
    # Ultralytics would only log a simplifier's failure.
    onnxslim.slim = lambda model: results.append(slim(model)) or results[0]
    path = YOLO(checkpoint).export(format="onnx", imgsz=320, simplify=True, dynamic=dynamic)
    nodes = len(onnx.load(path).graph.node)
    assert nodes == len(results[0].graph.node)
    model = YOLO(shutil.move(path, f"{path}.{id(slim)}.onnx"), task="detect")
    found = [model(photo, imgsz=320, conf=1e-6, max_det=20)[0].boxes.data for photo in PHOTOS]
    return nodes, torch.cat(found).numpy()


def compare(configuration, dynamic, peer):
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = Path(folder) / "model.pt"
        build(configuration, checkpoint)
        their_nodes, theirs = detections(checkpoint, peer, dynamic)
        our_nodes, ours = detections(checkpoint, tare.slim, dynamic)
    is_same = (
        len(theirs) > 0 and ours.shape == theirs.shape and np.array_equal(ours[:, 5], theirs[:, 5])
    )
    distance = np.abs(ours - theirs)[:, :4].max() if is_same else np.inf
    print(
        f"{configuration}, dynamic={dynamic}: {our_nodes} nodes for OnnxSlim's {their_nodes}; "
        f"{len(ours)} detections for {len(theirs)}, at most {distance:.2g} pixels apart"
    )
    return distance < 0.1


if __name__ == "__main__":
    slim = onnxslim.slim
    cases = [("yolo11n.yaml", False), ("yolo11n.yaml", True), ("yolo26n.yaml", False)]
    sys.exit(0 if all([compare(*case, slim) for case in cases]) else 1)
