import cv2
import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.sim.mujoco.spectators import Video, Viewer
from test.sim import rig


@pytest.mark.parametrize(("name", "frames"), [("run.mp4", 7), ("run.GIF", 4)])
def test_a_video_plays_at_simulated_speed(tmp_path, name, frames):
    with rig.cell() as cell:
        video = Video(cell, tmp_path / name)
        cell.arm.follow(rig.glide(cell.arm.positions, cell.arm.positions + 0.2, 0.4))
        for _ in range(31):
            video.update()
            cell.advance()
        video.close()
    assert cv2.VideoCapture(str(tmp_path / name)).get(cv2.CAP_PROP_FRAME_COUNT) == frames


@pytest.mark.parametrize(
    ("name", "message"), [("a.avi", "must end in"), ("no/a.gif", "cannot write")]
)
def test_a_bad_video_path_is_refused_at_once(tmp_path, name, message):
    with pytest.raises(BadInput, match=message):
        Video(rig.cell(), tmp_path / name)


def test_the_viewer_needs_a_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(BadInput, match="needs a display"):
        Viewer(rig.cell())
