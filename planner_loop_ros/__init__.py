"""A closed planning loop for tabletop tasks on a robot arm."""
