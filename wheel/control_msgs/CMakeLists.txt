cmake_minimum_required(VERSION 3.20)
project(control_msgs)

include(../../cmake/interfaces.cmake)
generate_interfaces(builtin_interfaces sensor_msgs std_msgs trajectory_msgs)
ament_package()
