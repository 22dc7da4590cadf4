from dataclasses import replace

import numpy as np

from test.perception.scenes import desk, thing


def hides(look, x, y):
    return any(area.contains(x, y) for area in look.unseen)


def test_the_patch_behind_the_arm_is_unseen_until_the_arm_moves():
    with desk() as scene:
        scene.put_tool((0.5, 0.2, 0.1))
        assert hides(scene.look(), 0.4, 0.22)
        scene.put_look_pose(0)
        assert scene.look().unseen == ()
        scene.put_tool((0.5, 0.2, 0.1))
        assert scene.look().unseen == ()
        scene.observer.forget_coverage()
        assert hides(scene.look(), 0.4, 0.22)


def test_a_patch_without_readings_is_unseen():
    with desk() as scene:
        frame = scene.cell.frame()
        depth_m = frame.depth_m.copy()
        depth_m[200:230, 305:335] = 0
        (area,) = scene.observer.observe(replace(frame, depth_m=depth_m), scene.arm()).unseen
    assert np.allclose(area.size, 0.07, atol=0.02)


def test_a_shadow_from_the_tray_counts_as_seen_only_if_it_once_was():
    bottle = thing("red", [0.6, 0.2], "bottle")
    with desk(bottle) as scene:
        scene.look()
        scene.happen(move="red", to=[0.36, -0.3])
        scene.observer.forget_coverage()
        assert scene.look().unseen == ()
    with desk(bottle | {"at": [0.36, -0.3]}) as scene:
        assert scene.look().unseen


def test_a_wrist_camera_covers_the_desk_over_its_look_poses():
    with desk(camera="wrist") as scene:
        looks = []
        for index in range(len(scene.cell.robot.arm.look_poses)):
            scene.put_look_pose(index)
            looks.append(scene.look())
        scene.observer.forget_coverage()
        scene.put_tool((0.5, 0.1, 0.2))
        assert hides(scene.look(), 0.35, 0.42)
    assert looks[-1].unseen == ()
