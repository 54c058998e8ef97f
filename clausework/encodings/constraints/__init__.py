"""The kinds of constraint, and their encodings: a kind a file. `kinds` has what they share."""
