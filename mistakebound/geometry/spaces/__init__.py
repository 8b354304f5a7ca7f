"""A radius and a margin for each kind of learner. Every one is a `Measurement`."""
