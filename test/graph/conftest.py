import pytest

from test.graph.rig import Rig, private_graph


@pytest.fixture(scope="module")
def environment():
    with private_graph() as private:
        yield private


@pytest.fixture(scope="module")
def shared_rig(environment, tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("graph"), environment) as rig:
        rig.await_nodes()
        yield rig


@pytest.fixture
def rig(shared_rig):
    shared_rig.start_over()
    return shared_rig
