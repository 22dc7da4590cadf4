"""The parameters of perception."""

from dataclasses import dataclass

from planner_loop_ros.core.declared import declare


@dataclass(frozen=True)
class PerceptionSettings:
    min_object_size_m: float = declare(
        0.02, "A hidden patch of desk that could hold a cube this big is unseen.", 0.005, 0.5
    )
    arm_padding_m: float = declare(
        0.012, "Readings this near the arm's collision shapes are the arm.", 0, 0.1
    )
    fixture_padding_m: float = declare(
        0.008, "How far a rim or fixed obstacle may be seen from where it is configured.", 0, 0.05
    )
    table_tolerance_m: float = declare(
        0.02, "A table seen farther than this from `desk.z` is a fault.", 0.002, 0.1
    )
    detector_model: str = declare(
        "", "A zero-shot detector's Hugging Face name or folder, or your own as `module:factory`."
    )
    checker_model: str = declare("", "The goal checker's detector, if not `detector_model`.")
    detections_topic: str = declare("", "Your own detector's `vision_msgs/Detection3DArray`.")

    def __post_init__(self) -> None:
        object.__setattr__(self, "checker_model", self.checker_model or self.detector_model)
