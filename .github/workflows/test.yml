name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  pip:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # Installs the system packages and runs `make test`; this runner has no ROS.
      - run: .ci/run

  ros:
    runs-on: ubuntu-24.04
    container: ros:jazzy
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - name: Install the dependencies
        env:
          DEBIAN_FRONTEND: noninteractive
          PLANNER_LOOP_GAZEBO: 1
        run: |
          apt-get update
          apt-get upgrade --yes
          apt-get install --yes libegl1 libegl-mesa0 libgl1-mesa-dri
          rosdep update --rosdistro jazzy
          rosdep install --from-paths . --ignore-src --rosdistro jazzy --default-yes
      - run: make test-ros
