import numpy as np
import pytest

from camfrn_ros.node.health import Health, Level, missing_share
from camfrn_ros.node.settings import Settings

PERIOD = 33_333_333


def test_gaps_in_stamps_are_frames_that_never_arrived():
    stamps = [n * PERIOD for n in range(61) if n % 3 != 2]
    assert missing_share(stamps) == pytest.approx(1 / 3)
    health = Health(lambda: 0.0)
    for stamp in stamps:
        health.received(stamp)
    ((level, text),) = health.faults(Settings(), str)
    assert (level, text[:26]) == (Level.WARN, "33% of frames never arrive")


@pytest.mark.parametrize(
    "stamps",
    [
        [0] * 60,
        [n % 20 * PERIOD for n in range(60)],
        np.arange(60) * PERIOD + np.random.default_rng(0).integers(-4e6, 4e6, 60),
    ],
    ids=["zero", "looping", "jittery"],
)
def test_other_stamps_are_no_loss(stamps):
    assert missing_share(list(stamps)) == 0


def test_a_warning_clears_when_its_cause_is_past():
    now = [0.0]
    health = Health(lambda: now[0])
    health.lost("bad", "step is 0")
    assert list(health.faults(Settings(), str)) == [(Level.ERROR, "bad frames: step is 0")]
    now[0] = 10
    health.received(0)
    assert list(health.faults(Settings(), str)) == []
    assert health.figures()["frames_bad"] == "1"
