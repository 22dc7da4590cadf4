"""The errors that cross layers."""


class BadInput(ValueError):
    """A file, parameter or task that cannot be used; the message names the cause and the fix."""


class Fault(RuntimeError):
    """A sensor, controller or node failed; the message names it."""


class Stopped(RuntimeError):
    """A wait was cut short because the task was canceled or ran out of time."""
