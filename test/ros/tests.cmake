# What `colcon test` runs. Each test gets a private ROS graph, so that it cannot reach a robot.
find_package(ament_cmake_test REQUIRED)

function(add_private_test name)
  set(results "${AMENT_TEST_RESULTS_DIR}/${PROJECT_NAME}/${name}.xunit.xml")
  set(python "${Python3_EXECUTABLE}" -P -m)
  ament_add_test(${name}
    COMMAND ${python} planner_loop_ros.sim.isolation ${python} ${ARGN} "--junit-xml=${results}"
    RESULT_FILE "${results}"
    ENV OMP_NUM_THREADS=1
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    TIMEOUT 1500)
endfunction()

set(pytest pytest -q -p no:cacheprovider -o addopts=--import-mode=importlib)
# The layers that need neither ROS nor MuJoCo, on this distribution's Python and numpy.
# What is left out needs the pip install's simulator.
add_private_test(unit ${pytest} test/core test/journal test/planning
  --ignore=test/planning/llm --ignore=test/journal/test_format_1.py)
add_private_test(ros ${pytest} test/ros test/motion/test_contract.py)
add_private_test(robot_launch launch_testing.launch_test test/ros/launch_robot.py)
add_private_test(gazebo_launch launch_testing.launch_test test/ros/launch_gazebo.py)
