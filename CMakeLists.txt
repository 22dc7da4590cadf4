cmake_minimum_required(VERSION 3.20)
project(planner_loop_ros)

include(cmake/interfaces.cmake)
generate_interfaces(builtin_interfaces geometry_msgs std_msgs)

# setup.py drives this file for the interfaces alone, and installs the rest itself.
if(NOT INTERFACES_ONLY)
  install(DIRECTORY planner_loop_ros/ DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}"
    PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY scripts/ DESTINATION lib/${PROJECT_NAME} USE_SOURCE_PERMISSIONS)
  install(PROGRAMS scripts/planner-loop DESTINATION bin)
  install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
  if(BUILD_TESTING)
    include(test/ros/tests.cmake)
  endif()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
