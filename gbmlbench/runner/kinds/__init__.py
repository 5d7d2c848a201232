"""What one run does. Each kind of task has the module of its name; the other modules serve several."""
