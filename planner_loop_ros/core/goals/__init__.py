"""What a task asks for, and how it stands in one look."""
