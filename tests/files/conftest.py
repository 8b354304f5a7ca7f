import pytest

from mistakebound.files import table


@pytest.fixture(scope="module", params=["small", "large"])
def either_reader(request):
    """Run each test as it is, and again with every table taking the way of large ones."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "large":
            patch.setattr(table, "_LARGE", 0)
        yield
