"""How each colour name is drawn, in the simulators and in RViz."""

from planner_loop_ros.core.world.layout import Vec3

RGB: dict[str, Vec3] = {
    "red": (0.85, 0.1, 0.1),
    "orange": (0.95, 0.5, 0.08),
    "yellow": (0.95, 0.87, 0.1),
    "green": (0.12, 0.65, 0.18),
    "cyan": (0.1, 0.78, 0.82),
    "blue": (0.1, 0.25, 0.85),
    "purple": (0.52, 0.16, 0.72),
    "pink": (0.97, 0.55, 0.72),
    "brown": (0.42, 0.24, 0.1),
    "black": (0.07, 0.07, 0.07),
    "gray": (0.48, 0.48, 0.48),
    "white": (0.96, 0.96, 0.96),
}
