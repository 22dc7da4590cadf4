uint8 OK=0
uint8 GRASP_MISSED=1
uint8 DROPPED=2
uint8 UNREACHABLE=3
uint8 TOO_WIDE=4
uint8 TOO_FLAT=5
uint8 OBSTRUCTED=6
uint8 NO_SPOT=7
uint8 NO_PATH=8
uint8 NOT_HOLDING=9
uint8 ALREADY_HOLDING=10
uint8 REFUSED=11
uint8 CANCELED=12
uint8 FAULT=13
uint8 UNKNOWN=14

uint8 reason
string message            # what the skill believes is true now
bool holding
string blocker            # with OBSTRUCTED, the object in the way
float64 motion_started_s  # ROS time; 0 if nothing moved
float64 motion_ended_s
