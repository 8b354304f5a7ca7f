"""What a learner's weights predict. Floats propose each sign, and exact arithmetic decides it."""
