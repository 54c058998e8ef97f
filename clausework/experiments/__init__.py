"""From a spec to a paper's tables.

Each imports only those before it: `journal`, `planning`, `reporting` (with the public `tables` and
`plots`), `running`, `tuning`.
"""
