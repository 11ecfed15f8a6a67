"""The training code, on generated stills. Skipped without PyTorch."""

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from surprisecli.models.learned.cues import IS_STILL, PLANES
from surprisecli.models.learned.network import Readout
from tests.clips import rows
from tests.models.learned.scenes import pasted, texture

torch = pytest.importorskip("torch")

from training.__main__ import cli  # noqa: E402
from training.network import Network  # noqa: E402


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Stills in which everyone looks at a red square."""
    folder, random = tmp_path_factory.mktemp("squares"), np.random.default_rng(0)
    for index in range(6):
        x, y = random.integers(80, 400, 2)
        size = (640, 480) if index else (480, 640)
        red = np.full((40, 40, 3), (0, 0, 200), np.uint8)
        cv2.imwrite(str(folder / f"{index}.png"), pasted(texture(index, size), red, x, y))
        points = random.normal((x, y), 8, (30, 2))
        np.savetxt(folder / f"{index}.csv", points, "%.1f", ",", header="x,y", comments="")
    return folder


def train(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(("grid", "still"), [((30, 40), 0), ((40, 30), 1)])
def test_the_readout_computes_what_pytorch_does(grid, still):
    torch.manual_seed(0)
    network = Network(torch.randn(PLANES), torch.rand(PLANES) + 0.5, 0.1).eval()
    network.prior.data.normal_(0, 0.1)
    cues = torch.randn(1, PLANES, *grid)
    cues[:, IS_STILL] = still
    ours = Readout(grid, network.export())(cues[0].numpy())
    np.testing.assert_allclose(ours, network(cues)[0].exp().detach(), rtol=1e-4)


def test_a_seed_gives_the_same_weights(folder, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        (tmp_path / name).mkdir()
        train("fit", folder, "--steps", 30, "--seed", seed, "-o", tmp_path / name)
    a, b, c = ((tmp_path / name / "still.npz").read_bytes() for name in "abc")
    assert a == b != c


def test_it_learns_what_holds_for_stills_left_out(folder):
    mean = rows(train("validate", folder, "--steps", 30).stdout)[-1]
    assert float(mean["auc"]) > 0.97


def test_a_folder_without_gaze_is_refused(tmp_path):
    result = train("fit", tmp_path)
    assert (result.exit_code, "has no stimulus with gaze" in result.stderr) == (1, True)
