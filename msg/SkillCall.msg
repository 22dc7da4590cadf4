string id           # a repeated id returns the stored result and moves nothing
uint32 attempt      # earlier tries of this step; selects another grasp, spot or viewpoint
SeenObject[<=1] held  # what is in the gripper, as seen before its pick
Scene scene
bool supervised     # stop if the planner's heartbeat stops
