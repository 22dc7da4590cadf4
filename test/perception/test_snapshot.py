from pathlib import Path

import cv2
import numpy as np
import pytest

from planner_loop_ros.cli.perceive import read_frame
from planner_loop_ros.perception.snapshot import take_snapshot

RGBD = Path(__file__).parents[3] / "shared" / "rgbd"


@pytest.mark.skipif(not RGBD.exists(), reason="the real scenes are not part of the project")
def test_real_scenes_are_segmented():
    found = total = 0
    for scene in sorted((RGBD / "scenes").iterdir()):
        frame = read_frame(scene / "color.jpg", scene / "depth.png", RGBD / "camera.yaml")
        snapshot = take_snapshot(frame)
        truth = cv2.imread(str(scene / "labels.png"), cv2.IMREAD_UNCHANGED)
        for label in np.unique(truth)[1:]:
            real = truth == label
            guess = snapshot.mask == np.bincount(snapshot.mask[real]).argmax()
            found += (real & guess).sum() >= 0.75 * (real | guess).sum()
        total += len(np.unique(truth)) - 1 + len(snapshot.look.objects)
    assert 2 * found / total >= 0.85
