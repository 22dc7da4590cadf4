"""A language model behind an OpenAI-compatible endpoint, as planner and as reader of tasks."""
