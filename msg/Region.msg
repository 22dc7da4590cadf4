# A place, or the inside of a container that was found.
string name    # the place's name, or the container's id
Area area
float64 floor_z
float64 wall_m
bool absent    # the camera sees through where its walls should stand
Area[] unseen  # patches of it that could hide an object
