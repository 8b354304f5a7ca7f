import pytest

from mistakebound.files import plain, table


@pytest.fixture(scope="module", params=["rows", "numpy", "pandas"])
def either_reader(request):
    """Run each test as it is, and again with every table parsed by each library."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "rows":
            patch.setattr(table, "_LARGE", 0)
            patch.setattr(plain, "_VAST", 0)
            patch.setattr(plain, "_call_pandas", getattr(plain, f"_call_{request.param}"))
        yield
