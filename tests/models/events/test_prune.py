"""Finding events. Source of the expected values: what was planted in generated scenes."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from surprisecli import find_events
from surprisecli.models.events.budget import choose_events
from surprisecli.models.events.moments import Moment, MomentLog
from surprisecli.models.video.channels import CHANNELS
from tests.clips import assert_refused, column, decode, encode, listen, rows
from tests.models.events.scenes import Scene


@pytest.fixture(scope="module")
def scene():
    return Scene(0, 90, 5, rate=10, cuts=(54,), exposures=(18, 72))


@pytest.fixture(scope="module")
def events(scene):
    return find_events(scene.frames(), scene.times, seconds=15)


def test_planted_events_come_first_with_their_time_and_place(scene, events):
    found = sorted(events[:5], key=lambda event: event.start)
    for event, planted in zip(found, scene.events, strict=True):
        assert event.kind == "local"
        assert planted.start - 0.3 < event.peak < planted.end + 0.6
        x, y = planted.at(min(event.peak, planted.end))
        assert event.x <= x <= event.x + event.width
        assert event.y <= y <= event.y + event.height
        assert event.width * event.height < 320 * 240 / 8


def test_cuts_and_exposure_changes_are_marked(events):
    changes = sorted((event.peak, event.kind) for event in events if event.kind != "local")
    assert [kind for _, kind in changes] == ["exposure", "cut", "exposure"]
    np.testing.assert_allclose([time for time, _ in changes], (18.25, 54, 72.25), atol=0.4)


def test_a_light_that_is_switched_on_is_no_cut():
    ground = Scene(1, 1, 1).grounds[0].clip(0, 255)
    frames = [(ground * gain).astype(np.uint8) for gain in [0.4] * 20 + [1] * 20]
    assert [(e.kind, e.peak) for e in find_events(frames, np.arange(40) / 10)] == [("exposure", 2)]


def test_every_moment_of_a_long_clip_is_scored_against_its_own_window():
    log, picture, odd = MomentLog(), np.zeros((8, 8, 3), np.uint8), [50, 599, 600, 1300, 2490]
    for i in range(2500):
        plane = np.zeros((6, 8), np.float32)
        plane[0, 0], plane[4, 5] = i % 8 == 0, i in odd
        log.add(i / 4, picture, dict.fromkeys(CHANNELS, plane))
    assert [i for i, moment in enumerate(log.finish()) if moment.score] == odd


@given(st.lists(st.floats(0, 3), min_size=1, max_size=200), st.floats(0.1, 30), st.integers(1, 9))
def test_the_choice_fits_its_budget_and_never_overlaps(scores, seconds, top):
    moments = [Moment(i / 4, (i + 1) / 4, i / 4, None, 0, score) for i, score in enumerate(scores)]
    events = choose_events(moments, (64, 48), top=top, seconds=seconds)
    assert len(events) <= top
    assert sum(event.end - event.start for event in events) <= seconds + 1e-9
    assert all(event.start <= event.peak <= event.end + 1e-9 for event in events)
    assert all(a.score >= b.score for a, b in itertools.pairwise(events))
    in_time = sorted(events, key=lambda event: event.start)
    assert all(a.end <= b.start + 1e-9 for a, b in itertools.pairwise(in_time))


def test_the_digest_holds_the_events_with_their_sound(surprise):
    frames = np.full((300, 96, 128, 3), 100)
    frames[60:70, 20:36, 20:36], frames[200:210, 60:76, 90:106] = (255, 0, 0), (0, 0, 255)
    beeps = "aevalsrc='sin(3000*t)*(between(t,6.1,6.9)+between(t,20.1,20.9))':d=30"
    encode("a.mp4", frames, "-f", "lavfi", "-i", beeps, "-g", 20, rate=10)
    result = surprise("prune", "a.mp4", "--top", 2, "-o", "d.mp4", "-o", "e.csv", "-o", "s.png")
    assert result.exit_code == 0
    table = Path("e.csv").read_text()
    assert table.startswith("file,rank,kind,start,peak,end,score,x,y,width,height\n")
    starts, ends = (np.sort(column(table, name)) for name in ("start", "end"))
    np.testing.assert_allclose(starts, (6, 20), atol=0.3)
    digest, times = decode("d.mp4")
    np.testing.assert_allclose(times, np.arange(round(10 * sum(ends - starts))) / 10, atol=1e-6)
    assert (digest[:, 28, 28, 0] > 200).sum() == (digest[:, 68, 98, 2] > 200).sum() == 10
    loud = (
        abs(listen("d.mp4")[(8000 * times).astype(int)[:, None] + np.arange(300, 500)]).max(1) > 0.3
    )
    shown = np.maximum(digest[:, 28, 28, 0], digest[:, 68, 98, 2]) > 200
    assert (loud & shown).sum() == loud.sum() == 16
    assert Image.open("s.png").width > 600
    kept = surprise("prune", "a.mp4", "--keep", "5%").stdout
    assert 0 < sum(column(kept, "end") - column(kept, "start")) <= 1.5 + 1e-6


def test_a_clip_in_which_nothing_happens(surprise):
    encode("a.mp4", np.full((30, 48, 64, 3), 100))
    result = surprise("prune", "a.mp4", "-o", "d.mp4", "-o", "e.csv", "-o", "s.png")
    assert (result.exit_code, rows(Path("e.csv").read_text())) == (0, [])
    assert "nothing happens" in result.stderr
    assert len(decode("d.mp4")[1]) == 1


@pytest.mark.parametrize("amount", ["10", "0%", "150%", "much"])
def test_an_unclear_amount_is_refused(surprise, amount):
    assert_refused(surprise("prune", "a.mp4", "--keep", amount), 2, "10%", "90s")
