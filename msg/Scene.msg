# The look that a skill call rests on.
std_msgs/Header header  # the frame's capture time, and the arm's base frame
SeenObject[] objects
SeenObject[] hidden     # out of view now; obstacles where they were last seen
SeenObject[] intruders  # reaching in from outside the desk region
bool gripper_holds      # false lets a pick open the gripper
string[] covered_by     # for each of hidden, the object that hides it or empty; optional
SeenObject[] gone       # seen to have left their spots, as what is held has
Area[] unseen           # patches of the desk that could hide an object
Region[] regions
Space space
string load             # the id of what the lift took off the desk
float32[] load_points   # x, y, z of what shows of it in the hand
string[] merged_parts   # ids that turned out to be parts of other objects
string[] merged_wholes  # for each of them, that object's id
float64 gripper_width_m
float64[3] tool_at
float64[<=3] camera_at
