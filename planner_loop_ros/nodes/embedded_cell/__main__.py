"""`python -m planner_loop_ros.nodes.embedded_cell`."""

import sys

from planner_loop_ros.nodes.embedded_cell.node import main

sys.exit(main())
