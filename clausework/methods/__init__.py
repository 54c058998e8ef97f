"""Methods by name, and the tasks that they answer."""
