import argparse
import re

import cv2
import numpy as np
import pytest
import yaml

from planner_loop_ros.cli import perceive
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.perception.annotate import UNMEASURED
from test.perception.scenes import desk, thing

USUAL = "color.png depth.png --camera camera.yaml --mask out/mask.png"


@pytest.fixture
def run(tmp_path, monkeypatch):
    with desk(thing("red", [0.6, 0.1]), thing("blue", [0.7, -0.2], "mug"), places={}) as scene:
        frame = scene.cell.frame()
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("color.png", frame.color[..., ::-1])
    cv2.imwrite("depth.png", np.rint(frame.depth_m * 1000).astype(np.uint16))
    cv2.imwrite("depth.tiff", frame.depth_m)
    cv2.imwrite("blind.png", np.zeros((480, 640), np.uint16))
    matrix = {"data": frame.intrinsics.ravel().tolist()}
    camera = {"image_width": 640, "image_height": 480, "camera_matrix": matrix}
    (tmp_path / "camera.yaml").write_text(yaml.dump(camera))
    (tmp_path / "empty.yaml").touch()
    parser = argparse.ArgumentParser()
    perceive.add_arguments(parser)
    return lambda line: perceive.run(parser.parse_args(line.split()))


@pytest.mark.parametrize("depth", ["depth.png", "depth.tiff"])
def test_it_writes_a_mask_and_a_picture(run, capsys, depth):
    assert run(USUAL.replace("depth.png", depth)) == 0
    (line,) = [line for line in capsys.readouterr().out.splitlines() if "red block" in line]
    color, mask = cv2.imread("color.png"), cv2.imread("out/mask.png", cv2.IMREAD_UNCHANGED)
    assert np.mean(mask[color[..., 1] < 0.3 * color[..., 2]] == int(line.split()[0])) > 0.85
    assert cv2.imread("out/mask.annotated.jpg").shape == color.shape


def test_a_thing_without_depth_is_printed_and_drawn_but_has_no_id(run, capsys):
    color, depth = cv2.imread("color.png"), cv2.imread("depth.png", cv2.IMREAD_UNCHANGED)
    red = color[..., 1] < 0.3 * color[..., 2]
    depth[cv2.dilate(red.view(np.uint8), np.ones((3, 3), np.uint8)) > 0] = 0
    cv2.imwrite("depth.png", depth)
    assert run(USUAL + " --annotated out/picture.png") == 0
    row, col = np.argwhere(red).mean(axis=0)
    boxes = re.findall(r"unmeasured \d+: .* x (\d+)-(\d+), y (\d+)-(\d+)", capsys.readouterr().out)
    ((left, right, top, bottom),) = np.array(boxes, int)
    assert left < col < right
    assert top < row < bottom
    assert not cv2.imread("out/mask.png", cv2.IMREAD_UNCHANGED)[red].any()
    picture = cv2.imread("out/picture.png")[top:bottom, left:right]
    assert (picture == UNMEASURED[::-1]).all(axis=2).any()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("color.png", "absent.png", "cannot read absent.png"),
        ("color.png", "camera.yaml", "cannot be decoded"),
        ("depth.png", "color.png", "16-bit"),
        ("depth.png", "blind.png", "readings in only 0.0%"),
        ("camera.yaml", "empty.yaml", "not a ROS calibration file"),
        ("out/mask.png", "mask.jpg", "must end in .png"),
        ("out/mask.png", "depth.png", "must differ"),
        ("out/mask.png", "depth.png/mask.png", "cannot write"),
    ],
)
def test_bad_input_is_named(run, old, new, message):
    with pytest.raises(BadInput, match=message):
        run(USUAL.replace(old, new))
