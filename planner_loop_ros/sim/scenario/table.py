"""The table of every scenario, and the floor under it."""

from planner_loop_ros.core.world.layout import Area
from planner_loop_ros.sim.scenario.rigid_body import Primitive

TABLE = Area(at=(0.35, 0.0), size=(1.2, 1.2))
TABLE_TOP = Primitive("box", (*TABLE.size, 0.05), (*TABLE.at, -0.025))
FLOOR_Z = -0.75
FLOOR = "floor"
TABLE_TEXT = "the table spans x -0.25 to 0.95 and y -0.6 to 0.6"
