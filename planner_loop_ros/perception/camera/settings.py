"""The parameters that describe a camera."""

from dataclasses import dataclass

from planner_loop_ros.core.declared import declare
from planner_loop_ros.core.errors import BadInput

UNIT_TOLERANCE = 0.02


@dataclass(frozen=True)
class CameraSettings:
    color_topic: str = declare(
        "camera/color/image_raw", "Colour images; a name ending in /compressed is read as such."
    )
    depth_topic: str = declare(
        "camera/aligned_depth_to_color/image_raw", "Depth images, registered to colour."
    )
    info_topic: str = declare("camera/color/camera_info", "The colour camera's calibration.")
    pose: tuple[float, ...] = declare(
        (), "The optical frame in the base frame, [x, y, z, qx, qy, qz, qw]; unset means TF."
    )
    frame: str = declare("", "The optical frame, if not the one in the images' headers.")
    on_wrist: bool = declare(False, "Whether the camera moves with the arm.")
    max_rate_hz: float = declare(1.0, "Most frames a second that the planner takes.", 0.01, 30)
    timeout_s: float = declare(5.0, "How long to wait for a fresh frame before a fault.", 0.1, 120)
    max_age_s: float = declare(1.0, "A frame older than this on arrival is not used.", 0.05, 30)

    def __post_init__(self) -> None:
        if self.pose and (
            len(self.pose) != 7 or abs(sum(part**2 for part in self.pose[3:]) - 1) > UNIT_TOLERANCE
        ):
            raise BadInput("pose must be [x, y, z, qx, qy, qz, qw], with a unit quaternion")
