import pytest


def pytest_addoption(parser):
    parser.addoption("--serving", action="store_true", help="the install has no TensorFlow")


@pytest.fixture
def is_serving(request):
    return request.config.getoption("--serving")
