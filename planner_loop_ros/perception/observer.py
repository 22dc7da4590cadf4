"""Turns each frame of one task into a look."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from planner_loop_ros.core.world import Load, Look
from planner_loop_ros.core.world.layout import Layout
from planner_loop_ros.perception.camera.cloud import SQUARE, Cloud
from planner_loop_ros.perception.camera.frame import ArmView, Frame
from planner_loop_ros.perception.camera.masks import arm_mask, clutter_mask
from planner_loop_ros.perception.camera.table import level_pose
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.labels import Detector, LabeledBox
from planner_loop_ros.perception.segmentation.piece import Piece
from planner_loop_ros.perception.segmentation.segment import segment_image, thin
from planner_loop_ros.perception.segmentation.splitting import check_count, find_objects
from planner_loop_ros.perception.segmentation.walls import wall_mask
from planner_loop_ros.perception.settings import PerceptionSettings
from planner_loop_ros.perception.tracking.claims import claim
from planner_loop_ros.perception.tracking.grouping import group
from planner_loop_ros.perception.tracking.labelling import label_by_detector, label_from_boxes
from planner_loop_ros.perception.tracking.regions import Regions
from planner_loop_ros.perception.tracking.roles import (
    REACH_M,
    at_hand,
    note_arm,
    sort_by_role,
)
from planner_loop_ros.perception.tracking.sightings import (
    MAX_POINTS,
    Sighting,
    measure,
    settle,
)
from planner_loop_ros.perception.tracking.space_map import SpaceMap
from planner_loop_ros.perception.tracking.track import Track
from planner_loop_ros.perception.tracking.tracker import Tracker

_ARRIVED_SHARE = 0.2
_SPECK = np.ones((2, 2), np.uint8)


class Observer:
    def __init__(
        self, layout: Layout, settings: PerceptionSettings, detector: Detector | None = None
    ) -> None:
        self._layout, self._settings, self._detector = layout, settings, detector
        self._tracker = Tracker()
        self._space = SpaceMap(layout, REACH_M, settings.min_object_size_m)
        self._regions = Regions(
            layout, self._space, settings.min_object_size_m, settings.fixture_padding_m
        )
        self._held = self._restored = False
        self._undisturbed_since_look = 1

    def restore(self, look: Look) -> None:
        """Takes over the identities in a stored look."""
        self._tracker.restore(look)
        self._restored = True

    def forget_coverage(self) -> None:
        """After the desk may have changed, earlier views no longer count against `unseen`."""
        self._undisturbed_since_look = self._space.looks + 1

    def observe(
        self,
        frame: Frame,
        arm: ArmView,
        words: Sequence[str] = (),
        boxes: Sequence[LabeledBox] = (),
    ) -> Look:
        """`words` are the nouns to ask the detector for; `boxes` come from the user's own."""
        layout, settings, tracker = self._layout, self._settings, self._tracker
        cloud = Cloud(frame, level_pose(frame, layout, settings.table_tolerance_m), layout.desk.z)
        arm_pixels = arm_mask(cloud, arm.hulls, settings.arm_padding_m + cloud.noise_m)
        clutter = clutter_mask(cloud, layout, arm_pixels, settings.fixture_padding_m, REACH_M)
        claimed, unclaimed = self._sight(cloud, clutter, arm, arm_pixels)
        unclaimed, intruders, with_arm = sort_by_role(cloud, unclaimed, layout, arm, arm_pixels)
        check_count(len(claimed) + len(unclaimed))

        tool_at, in_hand = arm.tool_pose[:3, 3], _surface(with_arm if arm.gripper_holds else [])
        if not arm.gripper_holds:
            tracker.let_go(tool_at)
        # After a restart, fingers that were stopped half open may only read as holding.
        holding_at = tool_at if arm.gripper_holds and not self._restored else None
        pairs = tracker.update(cloud, claimed, unclaimed, holding_at)
        if arm.gripper_holds:
            tracker.weigh_load(list(pairs), tool_at, in_hand)
        for surface in tracker.vacated:
            self._space.vacate(surface)
        for surface in tracker.arrivals:
            self._space.doubt_behind(surface)
        missing = tracker.account_for_rest(cloud, pairs)
        label_from_boxes(pairs, boxes)
        if self._detector:
            label_by_detector(pairs, self._detector, frame.color, words)
        seen = tuple(track.seen for track in pairs)

        passing = arm_pixels | _pixels(cloud, [*intruders, *with_arm])
        passing = cv2.dilate(passing.view(np.uint8), SQUARE).view(bool)
        standing = _pixels(cloud, [*pairs.values()]) | _solid(cloud, clutter & ~passing)
        if intruders or arm.gripper_holds != self._held:
            self.forget_coverage()
        self._space.update(cloud, standing, passing)
        self._held, self._restored = arm.gripper_holds, False
        glimpsed = [found.footprint for found in tracker.glimpsed]
        unseen, regions = self._regions.survey(
            cloud, self._undisturbed_since_look, seen, arm.hulls, glimpsed
        )
        hand_z = float(in_hand[:, 2].min(initial=tool_at[2]))
        (x, y, z), (camera_x, camera_y, camera_z) = tool_at.tolist(), cloud.pose[:3, 3].tolist()
        return Look(
            frame.stamp_s,
            seen,
            tuple(missing),
            unseen,
            tuple(
                replace(found.seen_as(f"intruder {number}"), still=False)
                for number, found in enumerate(intruders, 1)
            ),
            arm.gripper_width_m,
            arm.gripper_holds,
            (x, y, z),
            Load(tracker.load.seen.id if tracker.load else "", in_hand),
            tracker.merged,
            regions,
            self._space.space(arm.hulls, hand_z, [*filter(len, map(_fallen, tracker.tracks))]),
            (camera_x, camera_y, camera_z),
        )

    def _sight(
        self, cloud: Cloud, clutter: Array, arm: ArmView, arm_pixels: Array
    ) -> tuple[dict[Track, Sighting], list[Sighting]]:
        """What the objects that have not moved show, and all else."""
        self._tracker.confront(cloud)
        standing = [t for t in self._tracker.tracks if t.stands and not at_hand(t.footprint, arm)]
        segments, rest = claim(cloud, clutter, standing)
        claimed = {
            track: measure(
                Piece(cloud, own), track.footprint if track.is_unchanged(len(own.rows)) else None
            )
            for track, own in segments.items()
        }
        for found in claimed.values():
            note_arm(cloud, found, arm_pixels)
        pieces = [measure(piece) for piece in find_objects(cloud, rest & ~wall_mask(cloud, rest))]
        for found in pieces:
            # Nothing is known of the time before a restart.
            found.arrived = (
                self._restored or self._space.share_arrived(found.points) > _ARRIVED_SHARE
            )
        unclaimed = group(pieces)
        settle(cloud, [*claimed.values(), *unclaimed])
        return claimed, unclaimed


def _surface(sightings: Sequence[Sighting]) -> Array:
    points = np.vstack([np.empty((0, 3), np.float32), *(found.points for found in sightings)])
    return thin(points, MAX_POINTS)


def _pixels(cloud: Cloud, sightings: Sequence[Sighting]) -> Array:
    return segment_image([found.segment for found in sightings], cloud.valid.shape) > 0


def _solid(cloud: Cloud, pixels: Array) -> Array:
    """Without the specks and low swellings that a depth camera makes up."""
    high = (pixels & (cloud.height_m > 2 * cloud.min_height_m)).view(np.uint8)
    return cv2.dilate(cv2.erode(high, _SPECK), _SPECK, anchor=(0, 0)).view(bool)


def _fallen(track: Track) -> Array:
    """The top of where it may lie, if it has been let go of and not seen whole since."""
    if track.released_at is None:
        return np.empty((0, 3))
    length, height = track.sides[2], track.seen.size[2]
    angles = np.linspace(0, 2 * np.pi, 12)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * length / 2 + track.released_at[:2]
    return np.column_stack([ring, np.full(len(ring), track.seen.bottom + height)])
