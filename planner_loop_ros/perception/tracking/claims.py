"""An object that has not moved owns what shows in its volume, however that would be segmented."""

from collections.abc import Sequence

import numpy as np

from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.geometry import Array, pixels_of
from planner_loop_ros.perception.naming.colors import lightness
from planner_loop_ros.perception.segmentation.patch import MIN_PIXELS
from planner_loop_ros.perception.segmentation.segment import Segment
from planner_loop_ros.perception.segmentation.splitting import segment_of
from planner_loop_ros.perception.tracking.track import Track

_MIN_ALIKE_SHARE = 0.4
_MAX_LIGHTING = np.log(2.2)
_FULL_VIEW_SHARE = 0.7


def claim(
    cloud: Cloud, clutter: Array, tracks: Sequence[Track]
) -> tuple[dict[Track, Segment], Array]:
    """Each track's pixels, and the rest. One whose volume shows something else has stirred."""
    rows, cols = pixels_of(clutter)
    points, colors = cloud.points(rows, cols), cloud.color[rows, cols]
    owners, best = np.full(len(rows), -1), np.zeros(len(rows), np.int8)
    for number, track in enumerate(tracks):
        if track.appearance is None:
            continue
        fits = track.volume.fit(points, cloud.noise_m)
        near = np.flatnonzero(fits)
        alike, inside = track.appearance.allows(colors[near]), fits[near] == 2
        if inside.sum() < MIN_PIXELS:
            continue
        if inside.sum() > _FULL_VIEW_SHARE * _MIN_ALIKE_SHARE * track.pixels:
            relit = abs(lightness(colors[near[inside]]).mean() - track.appearance.lightness)
            full_view = len(near) > _FULL_VIEW_SHARE * track.pixels
            if alike[inside].mean() < _MIN_ALIKE_SHARE or (full_view and relit > _MAX_LIGHTING):
                track.stirred = True
                continue
        near = near[alike]
        near = near[fits[near] > best[near]]
        owners[near], best[near] = number, fits[near]
    claimed, rest = {}, clutter.copy()
    for number, track in enumerate(tracks):
        if (own := owners == number).sum() >= MIN_PIXELS:
            claimed[track] = segment_of(cloud, rows[own], cols[own])
            rest[rows[own], cols[own]] = False
    return claimed, rest
