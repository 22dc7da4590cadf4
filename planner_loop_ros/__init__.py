"""A closed planning loop for tabletop tasks on a robot arm."""

from pkgutil import extend_path

# In a checkout, the generated `msg`, `srv` and `action` modules live in the installed copy.
__path__ = extend_path(__path__, __name__)
