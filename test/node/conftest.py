import pytest

from camfrn_ros.node.session import ros_session
from support.bundles import mirror_bundle
from support.ros import Rig


@pytest.fixture(scope="session")
def ros():
    with ros_session([]):
        yield


@pytest.fixture(scope="session")
def mirror(tmp_path_factory):
    """A bundle that returns its input, so that a test sees what the node decoded."""
    return mirror_bundle(tmp_path_factory.mktemp("bundle"))


@pytest.fixture
def new_rig(ros, tmp_path):
    rigs = []
    yield lambda: rigs.append(Rig(tmp_path)) or rigs[-1]
    for each in rigs:
        each.close()


@pytest.fixture
def rig(new_rig):
    return new_rig()
