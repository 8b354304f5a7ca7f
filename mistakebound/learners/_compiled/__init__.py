"""Compiled kernels: faster ways to find a model's next update, each with its error bound."""
