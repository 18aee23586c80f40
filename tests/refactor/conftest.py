import pytest
from shed import files


@pytest.fixture
def renamed(cli):
    """Renames, and gives what was said."""

    def call(*args):
        done = cli("rename", *args, "--write")
        assert done.status == 0, done.err
        return done.err

    return call


@pytest.fixture
def refusal(cli):
    """Gives the reason why a rename changed nothing."""

    def call(*args):
        before = files()
        done = cli("rename", *args, "--write")
        assert done.status == 2, done.err
        assert files() == before
        return done.err

    return call
