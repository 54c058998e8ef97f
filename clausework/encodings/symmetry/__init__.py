"""Breaking symmetry in any formula."""
