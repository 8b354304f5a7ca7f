"""The learners, a file each. A file added here is found by the commands and the shared tests."""

import importlib
import pkgutil
from functools import cache

from mistakebound.learner import Learner


@cache
def catalogue() -> dict[str, type[Learner]]:
    """Every learner in this folder, by its name."""
    modules = [
        importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
        if not module.name.startswith(("_", "custom"))  # they name none, and are slow to import
    ]
    return {
        value.name: value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Learner) and "name" in vars(value)
    }
