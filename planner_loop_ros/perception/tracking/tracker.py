"""The one owner of identity: it names what is seen, and accounts for what is not."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from planner_loop_ros.core.world import Look, MissingObject
from planner_loop_ros.core.world.history import AGREEING_LOOKS
from planner_loop_ros.core.world.layout import DESK
from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.segmentation.segment import segment_image
from planner_loop_ros.perception.tracking import kinship
from planner_loop_ros.perception.tracking.load import came_along, lifted
from planner_loop_ros.perception.tracking.matching import match, misfit, share_in_box
from planner_loop_ros.perception.tracking.sightings import (
    CONTACT_M,
    Sighting,
    add_far_side,
    carries,
    completed,
    footprint_of,
    joined,
    settle,
)
from planner_loop_ros.perception.tracking.track import Track

_SLIVER_MISFIT = 0.25
_FALLS_WITHIN_M = 0.05
_NO_POINTS = np.empty((0, 3))
_BULKY_M = 0.1
"""A larger thing can pass for a block although it bulges beyond the fitted one."""
_SHRUNK_M = 0.003
_WITHIN_SHARE, _FULL_VIEW_SHARE = 0.95, 0.85
_REPLACED_SHARE = 0.6
_IN_SPOT_SHARE = 0.3


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.load: Track | None = None
        self.merged: dict[str, str] = {}
        """For each id that the latest look has given up, the id of what it is a part of."""
        self.vacated: list[Array] = []
        """The former surfaces of what the latest look has found elsewhere, or in the hand."""
        self.arrivals: list[Array] = []
        """The surfaces of the irregular things that it has found newly put down."""
        self.glimpsed: list[Sighting] = []
        """What shows too little, beside the arm, to be measured."""
        self._holding = False
        self._in_view: set[Track] = set()
        self._used_ids: set[str] = set()

    def restore(self, look: Look) -> None:
        self.tracks = [Track(seen) for seen in look.objects]
        self._in_view = set(self.tracks)
        self.tracks += [Track(lost.last_seen, gone=not lost.hidden) for lost in look.missing]
        self._used_ids = {track.seen.id for track in self.tracks}
        for track in self.tracks:
            # Nothing is known of the time between, so any of them may have been carried.
            track.looks, track.carried, track.ever_rested, track.screened = 2, True, True, False
            track.shape_agreed = AGREEING_LOOKS
            track.distinct = self._used_ids - {track.seen.id}
            if track.seen.id == look.load.object:
                self.load = track

    def confront(self, cloud: Cloud) -> None:
        """Begins a look."""
        self.merged, self.vacated, self.arrivals = {}, [], []
        for track in self.tracks:
            track.confront(cloud)

    def update(
        self,
        cloud: Cloud,
        claimed: dict[Track, Sighting],
        unclaimed: list[Sighting],
        holding_at: Array | None = None,
    ) -> dict[Track, Sighting]:
        """Gives each sighting a track.

        `holding_at` is where the tool is, if it holds something.
        """
        pairs = claimed | self._split_off_remainders(unclaimed)
        for found in unclaimed:
            found.arrived |= self._takes_over_a_spot(found)
        loose = [track for track in self.tracks if track not in pairs]
        left = [found for found in unclaimed if found not in pairs.values()]
        if holding_at is not None:
            # What is in the hand is not some look-alike on the far side of the desk.
            held = (
                [self.load] if self.load else lifted(self._just_left(loose), holding_at, _NO_POINTS)
            )
            near = [found for found in left if found.footprint.beyond(holding_at) < _FALLS_WITHIN_M]
            if not match(held, near)[0]:
                loose = [track for track in loose if track not in held or not track.gone]
        moved, left = match(loose, left)
        pairs |= moved
        left = self._attach(pairs, left)
        if holding_at is not None and not self._holding:
            self._split_off_load(pairs, holding_at)
        self._holding = holding_at is not None
        self._recall_boxes(cloud, pairs, left)
        # A sliver that shows beside the hand says that it is near there, not where to grasp it.
        self.glimpsed = [found for found in left if found.behind_arm]
        for track, found in list(pairs.items()):
            if found.behind_arm and not found.remembered and misfit(track, found) > _SLIVER_MISFIT:
                self.glimpsed.append(pairs.pop(track))
        pairs |= {self._new_track(found): found for found in left if not found.behind_arm}
        self._record(pairs)
        kinship.note_distinct(cloud, list(pairs))
        return {track: pairs[track] for track in self.tracks if track in pairs}

    def let_go(self, tool_at: Array) -> None:
        """For a look in which the gripper is empty. The hand may have hidden parts of its load."""
        if load := self.load:
            self._unite([load, *(t for t in self.tracks if t is not load and came_along(t, load))])
            load.released_at, self.load = tool_at, None

    def weigh_load(self, seen: Sequence[Track], tool_at: Array, in_hand: Array) -> None:
        """For a look in which the gripper holds something. What rose as one thing is one thing."""
        lost = [track for track in self.tracks if track not in seen]
        for track in lost:
            track.carried = True
        if self.load in lost:
            return
        body = lifted(self._just_left(lost), tool_at, in_hand)
        self.load = body[0] if body else None
        self._unite(body)
        if self.load and self.load.gone:
            self.vacated.append(self.load.probes())

    def account_for_rest(self, cloud: Cloud, pairs: dict[Track, Sighting]) -> list[MissingObject]:
        self._in_view = set(pairs)
        if not (lost := [track for track in self.tracks if track not in pairs]):
            return []
        owners = [None, *pairs]
        image = segment_image([found.segment for found in pairs.values()], cloud.valid.shape)
        missing = []
        for track in lost:
            sight = cloud.sight(track.probes())
            met = image[sight.pixels] * (sight.surface | sight.screened)
            cover = owners[np.bincount(met).argmax()]
            replaced = cover is not None and sight.surface.mean() > _REPLACED_SHARE
            # Its surface is still there, in an older thing never seen apart from it: they are one.
            kin = cover and cover.looks > track.looks and cover.seen.id not in track.distinct
            if cover and kin and replaced and not track.gone and cover.unmoved:
                self._merge(track, cover)
            elif not track.ever_rested:
                self.tracks.remove(track)
            else:
                hidden = not track.gone and not replaced
                covered_by = cover.seen.id if cover and hidden else None
                missing.append(MissingObject(track.seen, hidden, covered_by))
        return missing

    def _unite(self, body: list[Track]) -> None:
        if not body[1:]:
            return
        whole, surface = body[0], np.vstack([track.probes() for track in body]).astype(np.float32)
        bottom_z = min(track.seen.bottom for track in body)
        whole.reshape(kinship.with_surface(whole.seen, surface, bottom_z), surface)
        for part in body[1:]:
            self._merge(part, whole)

    def _just_left(self, lost: list[Track]) -> list[Track]:
        return [track for track in lost if track in self._in_view or not track.gone]

    def _takes_over_a_spot(self, found: Sighting) -> bool:
        """The map has it as occupied, by what has left or by this very thing, half seen."""
        boxes = [each.footprint for each in self.glimpsed if each.arrived]
        boxes += [footprint_of(track.seen) for track in self._in_view if not track.stands]
        return any(np.mean(box.beyond(found.points) < 0) > _IN_SPOT_SHARE for box in boxes)

    def _split_off_remainders(self, unclaimed: list[Sighting]) -> dict[Track, Sighting]:
        """If half of an object leaves and half stays, it was two. The id goes with what left."""
        stayed = {}
        for track in [track for track in self.tracks if track in self._in_view and track.stirred]:
            if rest := kinship.remainder_of(track, unclaimed):
                stayed[self._split(track, rest)] = rest
        return stayed

    def _split_off_load(self, pairs: dict[Track, Sighting], tool_at: Array) -> None:
        """The hand holds something, yet all seems to be there: it has the part that it hides."""
        if self.load or lifted([t for t in self._in_view if t not in pairs], tool_at, _NO_POINTS):
            return
        for track in lifted(list(pairs), tool_at, _NO_POINTS)[:1]:
            if kinship.parted_at(track, pairs[track], tool_at):
                rest = pairs.pop(track)
                pairs[self._split(track, rest)] = rest

    def _split(self, track: Track, rest: Sighting) -> Track:
        """The track of the part that stays."""
        surface = kinship.without(track, rest)
        track.reshape(kinship.with_surface(track.seen, surface, track.seen.bottom), surface)
        track.gone = True
        new = self._new_track(rest)
        new.distinct = {track.seen.id, *track.distinct}
        track.distinct.add(new.seen.id)
        return new

    def _attach(self, pairs: dict[Track, Sighting], left: list[Sighting]) -> list[Sighting]:
        """Adds to each object the pieces that are more of it, and returns the others."""
        others = []
        for piece in sorted(left, key=lambda found: -found.piece.area_m2):
            owners = [t for t, body in pairs.items() if kinship.belongs_to(t, body, piece)]
            if not owners:
                others.append(piece)
                continue
            owner = max(owners, key=lambda t: pairs[t].appearance.likeness(piece.appearance))
            bridged = [
                track
                for track in owners
                if track is not owner
                and not piece.arrived
                and track.seen.id not in owner.distinct
                and track.seen.color == owner.seen.color == piece.color
                and track.seen.support == owner.seen.support
            ]
            pairs[owner] = joined([pairs[owner], piece, *map(pairs.pop, bridged)])
            for track in bridged:
                self._merge(track, owner)
        return others

    def _recall_boxes(
        self, cloud: Cloud, pairs: dict[Track, Sighting], left: list[Sighting]
    ) -> None:
        """Where less shows of an object than once did, what is known of it fills in."""
        sightings = [*pairs.values(), *left]
        for found in sightings:
            bulky = found.sides[2] > _BULKY_M and not found.screened
            if (bulky or not found.regular) and not found.remembered:
                add_far_side(cloud, found)
        settle(cloud, sightings)
        fitted = {track: found for track, found in pairs.items() if not found.remembered}
        for track, found in fitted.items():
            if track.stands and _less_shows(track, found, sightings):
                found.footprint, found.remembered = footprint_of(track.seen), True
            elif found.behind_arm or (found.screened and not track.screened):
                found.footprint = completed(cloud, found.footprint, track.sides[0])
        if any(found.remembered for found in fitted.values()):
            settle(cloud, sightings)

    def _record(self, pairs: dict[Track, Sighting]) -> None:
        ids = {sighting: track.seen.id for track, sighting in pairs.items()}
        unseen = [footprint_of(t.seen) for t in self.tracks if t.stands and t not in pairs]
        for track, sighting in pairs.items():
            support = ids.get(sighting.rests_on) if sighting.rests_on else DESK
            # A block that juts out toward the camera can hide all of the one that bears it.
            tops = [box.top for box in unseen if carries(box, sighting)]
            if not sighting.floating and max(tops, default=-math.inf) > sighting.base + CONTACT_M:
                sighting.base, support = max(tops), None
            if not track.stands and track is not self.load and track.released_at is None:
                self.vacated.append(track.probes())
            if sighting.arrived and not (track.looks and track.stands) and not sighting.regular:
                self.arrivals.append(sighting.points)
            track.unmoved = not track.gone and share_in_box(track, sighting) > _IN_SPOT_SHARE
            track.record(sighting, support)

    def _new_track(self, sighting: Sighting) -> Track:
        name = f"{sighting.color} {sighting.footprint.shape}"
        names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
        name = next(name for name in names if name not in self._used_ids)
        self._used_ids.add(name)
        self.tracks.append(Track(sighting.seen_as(name)))
        return self.tracks[-1]

    def _merge(self, part: Track, whole: Track) -> None:
        self.tracks.remove(part)
        self.merged = {
            old: whole.seen.id if new == part.seen.id else new for old, new in self.merged.items()
        } | {part.seen.id: whole.seen.id}


def _less_shows(track: Track, sighting: Sighting, sightings: list[Sighting]) -> bool:
    box, (length, width, _) = sighting.footprint, track.seen.size
    smaller = max(length - box.length, width - box.width, track.seen.top - box.top) > _SHRUNK_M
    loaded = not track.screened and any(other.rests_on is sighting for other in sightings)
    reshaped = sighting.screened and box.shape != track.seen.shape
    smaller &= sighting.screened or len(sighting.segment.rows) < _FULL_VIEW_SHARE * track.pixels
    settled = track.shape_agreed >= AGREEING_LOOKS or not track.screened
    return (
        settled
        and (smaller or loaded or reshaped)
        and share_in_box(track, sighting) > _WITHIN_SHARE
    )
