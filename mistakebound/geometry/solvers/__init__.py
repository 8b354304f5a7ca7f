"""Methods that propose a margin, and `search`, which chooses among them.

`active_set` does what SciPy's `nnls` could, without an import that outlasts most searches.
"""
