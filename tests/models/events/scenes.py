"""A generated fixed-camera scene with planted events, for the tests and the benchmark."""

from typing import NamedTuple

import cv2
import numpy as np


class Planted(NamedTuple):
    start: float
    end: float
    place: np.ndarray
    velocity: np.ndarray
    radius: float
    contrast: np.ndarray

    def at(self, time):
        return self.place + self.velocity * (time - (self.start + self.end) / 2)


class Scene:
    """Foliage that waves in gusts, a blinking light, sensor noise, and small things that pass by
    or appear for a while. `cuts` and `exposures` are the times at which those happen."""

    def __init__(self, seed, seconds, events, *, size=(320, 240), rate=15, cuts=(), exposures=()):
        self.random = random = np.random.default_rng(seed)
        self.size, self.cuts, self.exposures = size, cuts, exposures
        self.times = np.arange(round(seconds * rate)) / rate
        self.grounds = [self._ground() for _ in range(len(cuts) + 1)]
        self.noise = random.normal(0, random.uniform(2, 6), (size[1] + 64, size[0] + 64, 3))
        self.noise = self.noise.astype(np.float32)
        self.blink = random.uniform(0.7, 5)
        self.events = [
            self._plant((i + random.uniform(0.2, 0.7)) * seconds / events) for i in range(events)
        ]

    def _ground(self):
        shape = (*self.size[::-1], 3)
        coarse, fine = (
            cv2.GaussianBlur(self.random.normal(size=shape), (0, 0), self.size[0] / n)
            for n in (25, 200)
        )
        ground = 120 + 12 * coarse / coarse.std() + 20 * coarse[..., :1] / coarse.std()
        leafy = np.where(np.arange(self.size[1]) < self.size[1] // 3, 30, 6)[:, None, None]
        return (ground + leafy * fine[..., :1] / fine.std()).astype(np.float32)

    def _plant(self, start):
        random, width = self.random, self.size[0]
        velocity = random.normal(0, width / 20, 2) * (random.random() < 0.7)
        direction = random.normal(size=3)
        contrast = random.uniform(30, 80) * direction / abs(direction).max()
        place, radius = (
            random.uniform(0.15, 0.85, 2) * self.size,
            random.uniform(0.015, 0.04) * width,
        )
        return Planted(start, start + random.uniform(1, 3), place, velocity, radius, contrast)

    def frames(self):
        width, height = self.size
        y, x = np.indices((height // 3, width), np.float32)
        for time in map(float, self.times):
            frame = self.grounds[sum(time >= cut for cut in self.cuts)].copy()
            gust = width / 120 * (1 + 0.6 * np.sin(time / 3.1) * np.sin(time / 7.3))
            sway = float(gust) * np.sin(x * (20 / width) + y * (9 / width) + 5 * time)
            frame[: len(y)] = cv2.remap(
                frame, x + sway, y + sway / 3, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
            )
            if time % self.blink < self.blink / 2:
                cv2.circle(
                    frame, (width * 9 // 10, height * 4 // 5), width // 35, (255, 60, 40), -1
                )
            for event in self.events:
                if event.start <= time < event.end:
                    shape = np.zeros((height, width, 1), np.float32)
                    cv2.circle(shape, np.int32(event.at(time)), round(event.radius), 1, -1)
                    frame += shape * event.contrast
            frame *= 1 + 0.25 * (
                sum(
                    np.clip((time - t) / 0.5, 0, 1) * (-1) ** i
                    for i, t in enumerate(self.exposures)
                )
            )
            top, left = self.random.integers(64, size=2)
            frame += self.noise[top : top + height, left : left + width]
            yield frame.clip(0, 255).astype(np.uint8)

    def held(self, spans):
        """How many planted events have at least half a second inside these (start, end) spans."""
        return sum(
            sum(max(min(end, event.end) - max(start, event.start), 0) for start, end in spans)
            >= 0.5
            for event in self.events
        )
