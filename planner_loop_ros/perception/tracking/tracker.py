"""Gives sightings identities that last, and says what became of the objects that are not seen."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from planner_loop_ros.core.world import Look, MissingObject
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.segment import segment_image
from planner_loop_ros.perception.tracking.matching import match, match_cost, misfit, share_in_box
from planner_loop_ros.perception.tracking.repairs import (
    completed,
    join_fragments,
    part_lumps,
    partly_hidden,
)
from planner_loop_ros.perception.tracking.sightings import (
    CONTACT_M,
    Sighting,
    carries,
    footprint_of,
    settle,
)
from planner_loop_ros.perception.tracking.track import Track

STILL_M = 0.006
GONE_SHARE = 0.35
"""Of an object's last surface, the part that must be seen empty for it to have left."""
FAR_APART_M = 0.2
_SLIVER_MISFIT = 0.25


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._used_ids: set[str] = set()
        self._restored = False

    def restore(self, look: Look) -> None:
        self._restored = True
        self.tracks = [Track(seen, visible=True) for seen in look.objects]
        self.tracks += [Track(lost.last_seen, gone=not lost.hidden) for lost in look.missing]
        self._used_ids = {track.seen.id for track in self.tracks}
        for track in self.tracks:
            # Nothing is known of the time between, so any of them may have been carried.
            track.looks, track.carried, track.ever_rested = 2, True, True
            track.distinct = self._used_ids - {track.seen.id}
            track.name(track.seen.label)
            track.colors[track.seen.color] = 2
            track.shapes[track.seen.shape] = 500

    def update(
        self,
        cloud: Cloud,
        sightings: list[Sighting],
        holds: bool,
        was_seen: Callable[[Array], bool],
    ) -> tuple[dict[Track, Sighting], list[MissingObject]]:
        """`was_seen` tells whether an earlier look showed a spot of the table."""
        # Fingers that were stopped half open after a release still read as holding.
        holds, self._restored = holds and not self._restored, False
        emptied = {track: cloud.sight(track.probes()).empty.mean() for track in self.tracks}
        for track in self.tracks:
            track.gone |= bool(emptied[track] > GONE_SHARE)
        standing = [track for track in self.tracks if not track.gone and emptied[track] < 0.15]
        sightings = join_fragments(cloud, sightings, standing, self.tracks)
        settle(cloud, sightings)

        def cost(track: Track, sighting: Sighting) -> float:
            return match_cost(track, sighting, holds, was_seen)

        pairs = match(self.tracks, sightings, cost)
        if (parted := part_lumps(cloud, sightings, pairs, standing, self.tracks)) is not None:
            sightings = parted
            settle(cloud, sightings)
            pairs = match(self.tracks, sightings, cost)
        partial = {t for t in standing if t in pairs and partly_hidden(t, pairs[t], sightings)}
        for track in partial:
            pairs[track].footprint, pairs[track].remembered = footprint_of(track.seen), True
        for track, found in pairs.items():
            less_shows = found.behind_arm or (found.screened and not track.screened)
            if less_shows and track not in partial:
                found.footprint = completed(cloud, found.footprint, track.sides[0])
        if partial:
            settle(cloud, sightings)
        # A sliver that shows beside the hand says that it is near there, not where to grasp it.
        pairs = {
            track: found
            for track, found in pairs.items()
            if track in partial or not found.behind_arm or misfit(track, found) < _SLIVER_MISFIT
        }
        stayed = {track for track, found in pairs.items() if share_in_box(track, found) > 0.3}
        for sighting in sightings:
            # A box measured from a part would send the fingers into the rest.
            if sighting not in pairs.values() and not sighting.behind_arm:
                self.tracks.append(Track(sighting.seen_as(self._new_id(sighting))))
                pairs[self.tracks[-1]] = sighting
        ids = {sighting: track.seen.id for track, sighting in pairs.items()}
        unseen = [footprint_of(track.seen) for track in standing if track not in pairs]
        for track, sighting in pairs.items():
            support = ids.get(sighting.rests_on) if sighting.rests_on else DESK
            # A block that juts out toward the camera can hide all of the one that bears it.
            tops = [box.top for box in unseen if carries(box, sighting)]
            if not sighting.floating and max(tops, default=-math.inf) > sighting.base + CONTACT_M:
                sighting.base, support = max(tops), None
            _record(track, sighting, support, track in partial)
        for track in pairs:
            if track.part_of and track.part_of.gone:
                track.part_of = None
        _note_distinct(cloud, list(pairs))
        pairs = {track: pairs[track] for track in self.tracks if track in pairs}
        return pairs, self._account_for_rest(cloud, pairs, stayed, holds)

    def _new_id(self, sighting: Sighting) -> str:
        name = f"{sighting.color} {sighting.footprint.shape}"
        names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
        name = next(name for name in names if name not in self._used_ids)
        self._used_ids.add(name)
        return name

    def _account_for_rest(
        self, cloud: Cloud, pairs: dict[Track, Sighting], stayed: set[Track], holds: bool
    ) -> list[MissingObject]:
        lost = [track for track in self.tracks if track not in pairs]
        if not lost:
            return []
        owners = [None, *pairs]
        image = segment_image([found.segment for found in pairs.values()], cloud.valid.shape)
        missing = []
        for track in lost:
            sight = cloud.sight(track.probes())
            met = image[sight.pixels] * (sight.surface | sight.screened)
            cover = owners[np.bincount(met).argmax()]
            replaced = cover is not None and sight.surface.mean() > 0.6
            # Its surface is still there, in a thing never seen apart from it: they are one.
            kin = cover is not None and cover in stayed and cover.seen.id not in track.distinct
            absorbed = kin and replaced and not track.gone
            body = track.part_of
            left_with_body = body and track.gone and (body.gone or not _adjoins(track, body))
            if absorbed or left_with_body or not track.ever_rested:
                self.tracks.remove(track)
                continue
            track.visible = False
            track.carried |= holds
            hidden = not track.gone and not replaced
            covered_by = cover.seen.id if cover and hidden else None
            missing.append(MissingObject(track.seen, hidden, covered_by))
        return missing


def _record(track: Track, sighting: Sighting, support: str | None, partial: bool) -> None:
    now, before = sighting.seen_as(track.seen.id, support), track.seen
    still = track.looks and not track.gone and math.dist(now.center, before.center) < STILL_M
    track.colors[now.color] += 1
    # The fuller the view, the more it says of the shape. A toppled thing keeps the shape it had.
    if abs(now.size[2] - before.size[2]) < 0.01 or track.screened:
        track.shapes[now.shape] += len(sighting.segment.rows) // (8 if sighting.screened else 1)
    # A frame can catch it in the middle of a tumble.
    whole = not sighting.screened and not sighting.aloft and (still or track.screened)
    if whole or (track.screened and not sighting.floating and max(now.size) > track.sides[2]):
        track.sides = np.sort(now.size)
    track.screened = sighting.screened and (track.screened or not track.looks)
    track.seen = replace(
        now,
        color=track.colors.most_common(1)[0][0],
        shape=track.shapes.most_common(1)[0][0],
        label=before.label,
        still=bool(still),
        points=before.points if partial and len(before.points) else now.points,
    )
    track.looks += 1
    track.visible, track.gone, track.carried = True, False, False
    track.ever_rested |= not sighting.floating


def _adjoins(small: Track, large: Track) -> bool:
    return bool(large.encloses(small.probes(), 0.015).mean() > 0.2)


def _note_distinct(cloud: Cloud, tracks: list[Track]) -> None:
    """Two things are distinct once the camera has seen through the space between them."""
    for small, large in itertools.combinations(sorted(tracks, key=lambda t: t.sides.prod()), 2):
        if large.seen.id in small.distinct:
            continue
        same_color = small.seen.color == large.seen.color
        apart_m = math.dist(small.seen.center, large.seen.center)
        far = apart_m > (FAR_APART_M if same_color else 0) + small.sides[2] + large.sides[2]
        if far or (not same_color and min(small.looks, large.looks) > 1):
            distinct = True
        elif same_color and small.sides.prod() < large.sides.prod() / 4 and _adjoins(small, large):
            small.part_of, distinct = large, False
        else:
            line = np.linspace(small.seen.center, large.seen.center, 24)
            between = line[~small.encloses(line, 0.001) & ~large.encloses(line, 0.001)]
            distinct = bool(cloud.sight(between).empty.any())
        if distinct:
            small.distinct.add(large.seen.id)
            large.distinct.add(small.seen.id)
            small.part_of = None if small.part_of is large else small.part_of
