"""Mends what one frame shows of objects with what is remembered of them."""

import numpy as np
from scipy.spatial import cKDTree

from planner_loop_ros.perception.camera.cloud import Cloud
from planner_loop_ros.perception.segmentation.patch import MIN_PIXELS
from planner_loop_ros.perception.segmentation.piece import Piece
from planner_loop_ros.perception.segmentation.segment import Segment, unite
from planner_loop_ros.perception.segmentation.shapes import Footprint, deepened
from planner_loop_ros.perception.tracking.matching import could_be, share_in_box
from planner_loop_ros.perception.tracking.sightings import Sighting, measure
from planner_loop_ros.perception.tracking.track import Track


def part_lumps(
    cloud: Cloud,
    sightings: list[Sighting],
    pairs: dict[Track, Sighting],
    standing: list[Track],
    tracks: list[Track],
) -> list[Sighting] | None:
    """The box of one that stayed cuts it from a flush look-alike, or from what covers it."""
    lost = [track for track in tracks if track not in pairs]
    parted = list(sightings)
    for track in standing if lost else ():
        for lump in [found for found in parted if share_in_box(track, found) > 0.02]:
            own = track.encloses(lump.segment.points, 0.003)
            least = 0.15 * len(own) if lump.color == track.seen.color else 0
            if min(own.sum(), (~own).sum()) < max(MIN_PIXELS, least):
                continue
            rest = _remeasured(cloud, lump.segment.only(~own), [lump])
            if rest.footprint.lowest > track.seen.top - 0.005:
                rest.base = track.seen.top
            owners = [*lost, *(t for t, found in pairs.items() if found is lump)]
            if track in owners and any(
                other.seen.id in track.distinct
                and other.seen.color == rest.color
                and (other.gone or share_in_box(other, rest) > 0.5)
                and could_be(other, rest)
                for other in owners
            ):
                parted.remove(lump)
                parted += [_remeasured(cloud, lump.segment.only(own), [lump]), rest]
    return parted if len(parted) > len(sightings) else None


def completed(cloud: Cloud, box: Footprint, width: float) -> Footprint:
    """Widened to what is known of it, on the side where the camera has seen least empty space."""
    camera = cloud.pose[:2, 3]
    options = [deepened(box, width, away) for away in (camera, 2 * box.center - camera)]

    def seen_empty(option: Footprint) -> float:
        grid = np.mgrid[-0.4:0.4:4j, -0.4:0.4:4j].reshape(2, -1).T * (option.length, option.width)
        xy = grid @ option.axes + option.center
        return cloud.sight(np.column_stack([xy, np.full(len(xy), box.top - 0.005)])).empty.mean()

    return min(options, key=seen_empty)


def _remeasured(cloud: Cloud, segment: Segment, sources: list[Sighting]) -> Sighting:
    found = measure(Piece(cloud, segment))
    found.behind_arm = any(source.behind_arm for source in sources)
    found.screened |= found.behind_arm
    return found


def join_fragments(
    cloud: Cloud, sightings: list[Sighting], standing: list[Track], tracks: list[Track]
) -> list[Sighting]:
    """Pieces of one colour in the box of an object that has not moved are that object."""
    for track in standing:
        pieces = [
            s for s in sightings if s.color == track.seen.color and share_in_box(track, s) > 0.85
        ]
        pieces = [
            piece
            for piece in pieces
            if not any(t is not track and share_in_box(t, piece) > 0.5 for t in standing)
        ]
        # If a look-alike has left its spot, a piece with a new surface may be it, put inside.
        if len(pieces) > 1 and any(t.gone and t.seen.color == track.seen.color for t in tracks):
            surface = cKDTree(track.probes())
            pieces = [p for p in pieces if np.mean(surface.query(p.points)[0] < 0.008) > 0.7]
        if len(pieces) > 1:
            whole = unite([piece.segment for piece in pieces])
            sightings = [found for found in sightings if found not in pieces]
            sightings.append(_remeasured(cloud, whole, pieces))
    return sightings


def partly_hidden(track: Track, sighting: Sighting, sightings: list[Sighting]) -> bool:
    """Whether less shows of an object that has not moved, so that the earlier box is better."""
    box, (length, width, _) = sighting.footprint, track.seen.size
    smaller = max(length - box.length, width - box.width, track.seen.top - box.top) > 0.003
    loaded = not track.screened and any(other.rests_on is sighting for other in sightings)
    return (
        (smaller or loaded or (sighting.screened and box.shape != track.seen.shape))
        and share_in_box(track, sighting) > 0.95
        and not any(
            other is not sighting
            and other.rests_on is not sighting
            and share_in_box(track, other) > 0.7
            for other in sightings
        )
    )
