"""A solver's work in the names that an encoding gave to its variables, and what to try next."""
