"""Plain algorithms that users import by these names."""
