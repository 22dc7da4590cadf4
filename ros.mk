ROS_SETUP ?= /opt/ros/jazzy/setup.bash
ROS_BUILD := build/ros
COLCON_FOLDERS := --build-base $(ROS_BUILD)/build --install-base $(ROS_BUILD)/install

.PHONY: test-ros

test-ros: SHELL := bash
test-ros: export COLCON_LOG_PATH := $(ROS_BUILD)/log
test-ros:
	mkdir -p $(ROS_BUILD)
	source $(ROS_SETUP) && colcon build --paths . $(COLCON_FOLDERS)
	source $(ROS_SETUP) && colcon test --paths . $(COLCON_FOLDERS) --return-code-on-test-failure \
		--event-handlers console_direct+ --ctest-args $(CTEST_ARGS)
