"""Turns each frame of one task into a look."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from planner_loop_ros.core.world import Look
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.camera.frame import ArmView, Frame
from planner_loop_ros.perception.camera.masks import arm_mask, clutter_mask
from planner_loop_ros.perception.camera.table import level_pose
from planner_loop_ros.perception.naming.kinds import name_for, prompts
from planner_loop_ros.perception.naming.labels import (
    MIN_BOX_SCORE,
    Detector,
    LabeledBox,
    box_scores,
    clear_winner,
)
from planner_loop_ros.perception.segmentation.splitting import check_count, find_objects
from planner_loop_ros.perception.settings import PerceptionSettings
from planner_loop_ros.perception.tracking.coverage import Coverage
from planner_loop_ros.perception.tracking.roles import REACH_M, sort_by_role
from planner_loop_ros.perception.tracking.sightings import Sighting, measure, settle
from planner_loop_ros.perception.tracking.track import Track
from planner_loop_ros.perception.tracking.tracker import Tracker

MAX_ASKS = 2
"""How often the detector examines an object for one word before leaving it unnamed."""


class Observer:
    def __init__(
        self, layout: Layout, settings: PerceptionSettings, detector: Detector | None = None
    ) -> None:
        self._layout, self._settings, self._detector = layout, settings, detector
        self._tracker = Tracker()
        self._coverage = Coverage(layout, settings.min_object_size_m)
        self._held = False

    def restore(self, look: Look) -> None:
        """Takes over the identities in a stored look."""
        self._tracker.restore(look)

    def forget_coverage(self) -> None:
        """After the desk may have changed, earlier views no longer count against `unseen`."""
        self._coverage.forget()

    def observe(
        self,
        frame: Frame,
        arm: ArmView,
        words: Sequence[str] = (),
        boxes: Sequence[LabeledBox] = (),
    ) -> Look:
        """`words` are the nouns to ask the detector for; `boxes` come from the user's own."""
        layout, settings = self._layout, self._settings
        pose = level_pose(frame, layout, settings.table_tolerance_m)
        cloud = Cloud(frame, pose, layout.desk.z)
        passing = arm_mask(cloud, arm.hulls, settings.arm_padding_m + cloud.noise_m)
        clutter = clutter_mask(cloud, layout, passing, settings.fixture_padding_m, REACH_M)
        sightings = [measure(found) for found in find_objects(cloud, clutter)]
        settle(cloud, sightings)
        objects, intruders, with_arm = sort_by_role(cloud, sightings, layout, arm, passing)
        check_count(len(objects))

        pairs, missing = self._tracker.update(
            cloud, objects, arm.gripper_holds, self._coverage.was_seen
        )
        self._label(frame, pairs, words, boxes)
        seen = tuple(track.seen for track in pairs)

        glimpsed = [found for found in objects if found not in pairs.values()]
        if intruders or arm.gripper_holds != self._held:
            self.forget_coverage()
        self._held = arm.gripper_holds
        for sighting in (*intruders, *with_arm, *glimpsed):
            passing[sighting.segment.rows, sighting.segment.cols] = True
        passing = cv2.dilate(passing.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        x, y, z = arm.tool_pose[:3, 3].tolist()
        return Look(
            frame.stamp_s,
            seen,
            tuple(missing),
            self._coverage.update(cloud, passing, seen, arm.hulls, [s.footprint for s in glimpsed]),
            tuple(
                replace(found.seen_as(f"intruder {number}"), still=False)
                for number, found in enumerate(intruders, 1)
            ),
            arm.gripper_width_m,
            arm.gripper_holds,
            (x, y, z),
        )

    def _label(
        self,
        frame: Frame,
        pairs: dict[Track, Sighting],
        words: Sequence[str],
        boxes: Sequence[LabeledBox],
    ) -> None:
        surfaces = [sighting.points for sighting in pairs.values()]
        for track, scores in zip(pairs, box_scores(surfaces, boxes), strict=True):
            track.name(clear_winner(scores, MIN_BOX_SCORE))
        unnamed = [
            track
            for track in pairs
            if not track.seen.label
            and any(track.asked[word, track.screened] < MAX_ASKS for word in words)
        ]
        if not self._detector or not unnamed:
            return
        extents = np.array([sighting.segment.extent() for sighting in pairs.values()])
        all_scores = self._detector.scores(frame.color, extents, prompts(words))
        for track, scores in zip(pairs, all_scores, strict=True):
            if track in unnamed:
                track.asked.update((word, track.screened) for word in words)
                name = name_for(track.seen, scores, words)
                # A part in view is too little to rule a word out.
                track.name(name if name in words or not track.screened else "")
