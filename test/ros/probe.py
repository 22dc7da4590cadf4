"""A user's own node, for the launch tests."""

import time

import numpy as np
import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

PATIENCE_S = 240


class Probe:
    def __init__(self, namespace, domain=None):
        self._context = rclpy.Context()
        rclpy.init(context=self._context, domain_id=domain)
        self.node = rclpy.create_node("probe", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.states = []
        self.node.create_subscription(
            JointState, "joint_states", self.states.append, qos_profile_sensor_data
        )

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def until(self, condition):
        deadline_s = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline_s, "timed out"
            self._executor.spin_once(0.05)

    def watch(self, count):
        """Forget the joint states so far, and collect that many more."""
        self.states.clear()
        self.until(lambda: len(self.states) >= count)

    def positions(self, *joints):
        return np.array([[s.position[s.name.index(j)] for j in joints] for s in self.states])

    def travel(self):
        """How far any joint has moved in the collected states."""
        return np.ptp([state.position for state in self.states], axis=0).max()

    def send(self, kind, name, goal):
        client = ActionClient(self.node, kind, name)
        self.until(client.server_is_ready)
        sent = client.send_goal_async(goal)
        self.until(sent.done)
        return sent.result()

    def result(self, handle):
        result = handle.get_result_async()
        self.until(result.done)
        return result.result().result
