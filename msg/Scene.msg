# The look that a skill call rests on.
std_msgs/Header header  # the frame's capture time, and the arm's base frame
SeenObject[] objects
SeenObject[] hidden     # out of view now; obstacles where they were last seen
SeenObject[] intruders  # reaching in from outside the desk region
bool gripper_holds      # false lets a pick open the gripper
