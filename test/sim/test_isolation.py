import socket

import pytest

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.sim.isolation import DOMAINS, private_environment, require_private

# These environments are only inspected; no process is started in one.
ROBOT_SHELL = {
    "PATH": "/bin",
    "ROS_DOMAIN_ID": str(DOMAINS[0]),
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
    "ROS_STATIC_PEERS": "robot",
    "ROS_DISCOVERY_SERVER": "robot",
    "RMW_IMPLEMENTATION": "robot",
    "FASTRTPS_DEFAULT_PROFILES_FILE": "robot",
    "FASTDDS_ENVIRONMENT_FILE": "robot",
    "CYCLONEDDS_URI": "robot",
    "GZ_IP": "robot",
}


def test_nothing_of_a_robot_shell_survives():
    with private_environment(ROBOT_SHELL) as environment:
        require_private(environment)
        assert "robot" not in environment.values()
        assert environment["ROS_DOMAIN_ID"] not in ("0", ROBOT_SHELL["ROS_DOMAIN_ID"])
        assert environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        assert environment["PATH"] == "/bin"


def test_concurrent_simulations_get_different_domains():
    with private_environment({}) as first, private_environment({}) as second:
        assert first["ROS_DOMAIN_ID"] != second["ROS_DOMAIN_ID"]


def test_a_domain_whose_ports_are_in_use_is_passed_over():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as driver:
        with private_environment({}) as environment:
            domain = int(environment["ROS_DOMAIN_ID"])
            driver.bind(("127.0.0.1", 7400 + 250 * domain + 10))
        with pytest.raises(BadInput, match="in use"), private_environment({}, domain):
            pass


@pytest.mark.parametrize("domain", [0, DOMAINS[0], 233])
def test_a_chosen_domain_is_never_the_users(domain):
    with pytest.raises(BadInput, match="cannot use"), private_environment(ROBOT_SHELL, domain):
        pass


@pytest.mark.parametrize("name", sorted(set(ROBOT_SHELL) - {"PATH"}))
def test_a_tampered_environment_is_refused(name):
    with private_environment(ROBOT_SHELL) as environment, pytest.raises(BadInput, match=name):
        require_private(environment | {name: ROBOT_SHELL[name]})
