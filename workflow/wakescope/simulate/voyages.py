"""What one ship does in one day, as timed waypoints."""

import numpy as np

from wakescope.geo.earth import KNOT_M_S
from wakescope.simulate import chart
from wakescope.simulate.chart import Place

LANE_OFFSET_M, LANE_SPREAD_M = 220.0, 70.0
WAYPOINT_SPACING_M = 250.0
SLOW_ZONE_Y_M = 3000.0
MOTION_ANOMALIES = ("wrong_way", "loitering", "drifting")


class Plan:
    """Call one duty (`transit`, `ferry`, ...), then read the waypoints and `legs`."""

    def __init__(self, speed_kn: float, wind_from_north: bool, rng: np.random.Generator) -> None:
        self.speed_kn, self.wind_from_north, self.rng = speed_kn, wind_from_north, rng
        self.xy_m, self.time_s = np.empty((0, 2)), np.empty(0)
        self.legs: list[tuple[float, float, str, str | None]] = []  # start_s, end_s, behaviour, anomaly

    def transit(self, anomaly: str | None = None) -> None:
        """Between a quay and the sea, on the starboard side of the fairway."""
        outbound = self.rng.random() < 0.5
        quay = self._pick(chart.QUAYS)
        side = (1 if outbound else -1) * (-1 if anomaly == "wrong_way" else 1)
        y_m = np.arange(quay[1] + 700, chart.SEA_Y_M + 500, 500)
        offset_m = side * LANE_OFFSET_M + self.rng.normal(0, LANE_SPREAD_M)
        lane = [quay, *zip(offset_m / chart.half_width_m(y_m), y_m, strict=True)][:: 1 if outbound else -1]
        if outbound:
            self.rest(quay, 900)
        if anomaly in ("loitering", "drifting"):
            at = int(self.rng.integers(8, len(lane) - 8))
            self._go(lane[: at + 1], "transit")
            self._loiter(lane[at]) if anomaly == "loitering" else self._drift(lane[at])
            self._go(lane[at + 1 :], "transit")
        elif not outbound and not anomaly and self.rng.random() < 0.15:
            anchorage = (self.rng.uniform(-0.6, -0.3), self.rng.uniform(12_000, 13_000))
            self._go([*lane[:4], anchorage], "transit")
            self.rest(anchorage, self.rng.uniform(4000, 7000), "anchored")
            self._go(lane[10:], "transit")
        else:
            self._go(lane, "transit", anomaly)
        if not outbound:
            self.rest(quay, 900)

    def ferry(self) -> None:
        line = chart.FERRY_LINES[self.rng.integers(len(chart.FERRY_LINES))]
        self.rest(line[0], 600)
        for pier in [*line[1:], *line[-2::-1]]:
            self._sail_through(chart.to_metres([pier]), self.speed_kn, "ferry")
            self.rest(pier, 150)

    def sail(self) -> None:
        """Out and home: tacking against the wind, and running before it."""
        marina = self._pick(chart.MARINAS)
        near_y_m = marina[1] + 400
        far_y_m = near_y_m + self.rng.uniform(3500, 6500)
        middle, reach = self.rng.uniform(-0.3, 0.3), self.rng.uniform(0.15, 0.45)
        tacks = int((far_y_m - near_y_m) / (2 * reach * chart.half_width_m(near_y_m + 2500))) + 3
        across = middle + reach * (-1) ** np.arange(tacks) * self.rng.uniform(0.7, 1, tacks)
        beat = list(zip(across, np.linspace(near_y_m, far_y_m, tacks), strict=True))
        run = [(self.rng.uniform(-0.6, 0.6), (near_y_m + far_y_m) / 2)]
        self.rest(marina, 600)
        if self.wind_from_north:
            self._go(beat, "tacking", pace=0.85)
            self._go([*run, marina], "running")
        else:
            self._go([*run, beat[-1]], "running")
            self._go([*beat[-2::-1], marina], "tacking", pace=0.85)
        self.rest(marina, 600)

    def cruise(self) -> None:
        self._round_trip(self._pick(chart.MARINAS), self._places(3, 2500, 13_000), "cruising")

    def harbour_work(self) -> None:
        self._round_trip(self._pick(chart.QUAYS), self._places(4, 800, 6000), "harbour_work")

    def pilot(self) -> None:
        """A dash to the boarding ground, a few minutes slowly alongside, and back."""
        across, y_m = self.rng.uniform(-0.15, 0.05), self.rng.uniform(13_000, 14_300)
        self.rest(chart.PILOT_STATION, 600)
        self._go([(across, y_m)], "piloting")
        self._go([(across, y_m - 1000)], "piloting", pace=0.45)
        self._go([chart.PILOT_STATION], "piloting")
        self.rest(chart.PILOT_STATION, 600)

    def fish(self) -> None:
        home, (first, *others) = self._pick(chart.MARINAS), self._places(3, 10_500, 14_000)
        self.rest(home, 600)
        self._go([first], "cruising")
        self._go(others, "fishing", pace=0.45)
        self._go([home], "cruising")
        self.rest(home, 600)

    def rest(self, place: Place, duration_s: float, behaviour: str = "moored") -> None:
        self._add(chart.to_metres([place, place]), np.array([0, duration_s]), behaviour, None)

    def _loiter(self, place: Place) -> None:
        speed_kn, radius_m = self.rng.uniform(2, 4), self.rng.uniform(180, 350)
        turned = np.arange(0, self.rng.uniform(1800, 2700) * speed_kn * KNOT_M_S / radius_m, 0.3)
        circle_m = radius_m * np.column_stack([np.sin(turned), 1 - np.cos(turned)]) * self.rng.choice([-1, 1], 2)
        self._sail_through(chart.to_metres([place]) + circle_m, speed_kn, "loitering", "loitering")

    def _drift(self, place: Place) -> None:
        speed_kn = self.rng.uniform(1.2, 2)
        drift_m = self.rng.uniform(1500, 2400) * speed_kn * KNOT_M_S
        towards = self.rng.normal(np.pi if self.wind_from_north else 0, 0.7)
        across = np.clip(place[0] + drift_m * np.sin(towards) / chart.half_width_m(place[1]), -0.75, 0.75)
        end_m = chart.to_metres([(across, place[1] + drift_m * np.cos(towards))])
        self._sail_through(end_m, speed_kn, "drifting", "drifting")

    def _round_trip(self, home: Place, places: list[Place], behaviour: str) -> None:
        self.rest(home, 600)
        self._go([*places, home], behaviour)
        self.rest(home, 600)

    def _go(self, places: list[Place], behaviour: str, anomaly: str | None = None, pace: float = 1) -> None:
        self._sail_through(chart.to_metres(places), pace * self.speed_kn, behaviour, anomaly)

    def _sail_through(self, marks_m: np.ndarray, speed_kn: float, behaviour: str, anomaly: str | None = None) -> None:
        marks_m = np.vstack([self.xy_m[-1:], marks_m])
        along_m = np.concatenate([[0], np.hypot(*np.diff(marks_m, axis=0).T).cumsum()])
        at_m = np.union1d(along_m, np.arange(0, along_m[-1], WAYPOINT_SPACING_M))
        x_m, y_m = (np.interp(at_m, along_m, coordinate) for coordinate in marks_m.T)
        x_m[1:-1] += np.convolve(self.rng.normal(0, 4, len(at_m)), np.ones(3))[2:-2]  # nobody steers a perfect line
        room_m = chart.half_width_m(y_m) - 60
        x_m = x_m.clip(chart.axis_x_m(y_m) - room_m, chart.axis_x_m(y_m) + room_m)
        speeds_kn = np.minimum(speed_kn, np.where(y_m < SLOW_ZONE_Y_M, 8, np.inf))
        speeds_kn *= self.rng.lognormal(0, 0.04, len(at_m))
        takes_s = np.hypot(np.diff(x_m, prepend=x_m[0]), np.diff(y_m, prepend=y_m[0])) / (speeds_kn * KNOT_M_S)
        self._add(np.column_stack([x_m, y_m]), takes_s.cumsum(), behaviour, anomaly)

    def _add(self, xy_m: np.ndarray, after_s: np.ndarray, behaviour: str, anomaly: str | None) -> None:
        now_s = self.time_s[-1] if self.legs else 0.0
        self.xy_m, self.time_s = np.vstack([self.xy_m, xy_m]), np.concatenate([self.time_s, now_s + after_s])
        self.legs.append((now_s, self.time_s[-1], behaviour, anomaly))

    def _pick(self, places: list[Place]) -> Place:
        return places[self.rng.integers(len(places))]

    def _places(self, count: int, south_m: float, north_m: float) -> list[Place]:
        across, y_m = self.rng.uniform(-0.7, 0.7, count), self.rng.uniform(south_m, north_m, count)
        return list(zip(across, y_m, strict=True))
