# One object as perception saw it. Metres and radians, in the arm's base frame.
string id
string color
string shape
string label
float64[3] center
float64[3] size   # length (along yaw), width, height
float64 yaw
string support    # "desk", an object's id, or empty if none was seen
bool still        # the look before saw it at the same spot
float32[] points  # x, y, z of a sample of its surface
string[] recalled # which of color, shape and label this look only repeats
