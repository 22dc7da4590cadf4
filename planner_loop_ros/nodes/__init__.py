"""Thin rclpy adapters."""
