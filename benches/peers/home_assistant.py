"""Puts exported automations to Home Assistant itself, which runs in this process with no server.

Each automation must pass Home Assistant's validation, and so must each action that it calls.
Then the entities are given the states of many rows, among them each bound and the numbers next to
it, and the automation must do what `autex run` concludes. While an entity is
unavailable, unknown or in a new state, it must call nothing.
"""

import argparse
import asyncio
import csv
import itertools
import json
import logging
import math
import random
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from unittest.mock import patch
from zoneinfo import ZoneInfo

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.components.automation.config import async_validate_config_item
from homeassistant.const import EVENT_CALL_SERVICE, __version__
from homeassistant.setup import async_setup_component
from homeassistant.util.dt import parse_time_expression
from homeassistant.util.yaml import load_yaml

ZONE = "Europe/Paris"
MONDAY = datetime(2026, 3, 23, tzinfo=UTC)  # Summer time starts at the end of this week.
NEW_STATE = "Work"
OTHER_AUTOMATION = "- alias: Another\n  triggers: []\n  actions: []  # Not ours.\n"

Row = dict[str, str]
Call = tuple[str, dict[str, Any]]


@dataclass
class Case:
    """A controller, and for each target's values the action that Home Assistant should see."""

    name: str
    inputs: Mapping[str, Callable[[], object]]
    decide: Callable[[Row], Sequence[str]]
    actions: Mapping[str, Mapping[str, Call]]
    flags: Sequence[str] = ()


def lighting(row: Row) -> tuple[str, str]:
    if row["input_select.inhabitant"] not in ("working", "yes: no # {{ 1 }}"):
        return "0", "closed"
    lux = float(row["sensor.outdoor"])
    return ("3", "closed") if lux < 250 else ("1", "50") if lux < 450 else ("0", "open")


def heating(row: Row) -> tuple[str, str]:
    if row["binary_sensor.window"] == "on":
        return "off", "on"
    return ("21.5" if float(row["sensor.outside"]) < 0 else "heat"), "off"


def locking(row: Row) -> tuple[str]:
    moment = datetime.fromisoformat(row["time"])
    return ("unlocked" if moment.weekday() < 5 and 7 <= moment.hour < 19 else "locked",)


def night_heating(row: Row) -> tuple[str]:
    """A set point that follows the weather by day, and is low from 22:30 until 06:30."""
    clock = datetime.fromisoformat(row["time"]).astimezone(ZoneInfo(ZONE)).strftime("%H:%M")
    return (f"{22 - float(row['sensor.outside']) / 7:.2f}" if "06:30" <= clock < "22:30" else "16",)


def porch(row: Row) -> tuple[str]:
    clock = datetime.fromisoformat(row["time"]).strftime("%H:%M")
    is_lit = row["binary_sensor.motion"] == "on" and not "05:40" <= clock < "21:30"
    return ("on" if is_lit else "off",)


class SetPoints(dict[str, Call]):
    def __missing__(self, degrees: str) -> Call:
        return "set_temperature", {"temperature": float(degrees)}


def moment() -> str:
    return (MONDAY + timedelta(minutes=random.randrange(7 * 24 * 60))).isoformat()


def one_target(entity: str, low: tuple[str, Call], high: tuple[str, Call]) -> Case:
    def decide(row: Row) -> tuple[str]:
        return (low[0] if float(row["sensor.level"]) < 2e-7 else high[0],)

    inputs = {"sensor.level": lambda: random.uniform(0, 4e-7)}
    return Case(entity, inputs, decide, {entity: dict([low, high])})


LOCK: dict[str, Call] = {"locked": ("lock", {}), "unlocked": ("unlock", {})}
CASES = [
    Case(
        "a person's lock",
        {"person.me": lambda: random.choice(["home", "home", "not_home"])},
        lambda row: ("unlocked" if row["person.me"] == "home" else "locked",),
        {"lock.door": LOCK},
    ),
    Case(
        "booleans",
        {"binary_sensor.motion": lambda: random.choice([True, False])},
        lambda row: (row["binary_sensor.motion"],),
        {"switch.lamp": {"True": ("turn_on", {}), "False": ("turn_off", {})}},
    ),
    Case(
        "lighting",
        {
            "input_select.inhabitant": lambda: random.choice(
                ["absent", "working", "yes: no # {{ 1 }}", "off", "12:30"]
            ),
            "sensor.outdoor": lambda: round(random.uniform(0, 700), 1),
        },
        lighting,
        {
            "light.desk": {
                "0": ("turn_off", {}),
                "1": ("turn_on", {"brightness_pct": 25}),
                "3": ("turn_on", {"brightness_pct": 75}),
            },
            "cover.curtain": {
                "closed": ("close_cover", {}),
                "50": ("set_cover_position", {"position": 50}),
                "open": ("open_cover", {}),
            },
        },
        ["--entity", "light.desk=light.desk*25"],
    ),
    Case(
        "heating",
        {
            "binary_sensor.window": lambda: random.choice(["on", "off"]),
            "sensor.outside": lambda: random.choice([-1, 1]) * random.randint(1, 20),
        },
        heating,
        {
            "climate.room": {
                "off": ("set_hvac_mode", {"hvac_mode": "off"}),
                "heat": ("set_hvac_mode", {"hvac_mode": "heat"}),
                "21.5": ("set_temperature", {"temperature": 21.5}),
            },
            "switch.alarm": {"on": ("turn_on", {}), "off": ("turn_off", {})},
        },
    ),
    Case("hours in UTC", {"time": moment}, locking, {"lock.door": LOCK}),
    Case("local hours", {"time": moment}, locking, {"lock.door": LOCK}, ["--time-zone", ZONE]),
    Case(
        "half hours and a set point",
        {"time": moment, "sensor.outside": lambda: round(random.uniform(-10, 20), 1)},
        night_heating,
        {"climate.room": SetPoints()},
        ["--time-zone", ZONE],
    ),
    Case(
        "across midnight",
        {"time": moment, "binary_sensor.motion": lambda: random.choice(["on", "off"])},
        porch,
        {"light.porch": {"on": ("turn_on", {}), "off": ("turn_off", {})}},
    ),
    one_target(
        "fan.attic", ("0", ("turn_off", {})), ("60", ("set_percentage", {"percentage": 60}))
    ),
    one_target(
        "select.mode",
        ("on", ("select_option", {"option": "on"})),
        ("1_0", ("select_option", {"option": "1_0"})),
    ),
    one_target(
        "number.limit", ("-2.5", ("set_value", {"value": -2.5})), ("0", ("set_value", {"value": 0}))
    ),
    one_target(
        "text.note",
        ("~", ("set_value", {"value": "~"})),
        ('a: "b" # c', ("set_value", {"value": 'a: "b" # c'})),
    ),
]


def autex(binary: Path, arguments: Sequence[str | Path], rows: list[Row], folder: Path) -> str:
    with (table := folder / "table.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return subprocess.check_output(
        [binary, *arguments, table], text=True, stderr=subprocess.DEVNULL
    )


def trials(log: list[Row], rules: dict[str, Any]) -> list[Row]:
    """Rows of the log with one input changed: to a bound, a number next to it, or an odd state."""
    changes = {(it["name"], state) for it in rules["features"] for state in odd_states(it)}
    for condition in itertools.chain.from_iterable(rule["if"] for rule in rules["rules"]):
        bound = condition.get("at_least", condition.get("below"))
        if bound is not None and condition["feature"] in log[0]:
            near = [math.nextafter(bound, -math.inf), bound, math.nextafter(bound, math.inf)]
            changes |= {(condition["feature"], repr(number)) for number in near}
    if "time" in log[0]:
        moments = [MONDAY + timedelta(minutes=30 * step) for step in range(8 * 48)]
        moments += [MONDAY + timedelta(minutes=5 * step) for step in range(24 * 12)]
        return [
            random.choice(log) | {"time": (it - timedelta(seconds=seconds)).isoformat()}
            for it in moments
            for seconds in (0, 1)
        ]
    return log[:40] + [row | {name: value} for row in log[:40] for name, value in sorted(changes)]


def odd_states(feature: dict[str, Any]) -> list[str]:
    return ["unavailable", "unknown", *([NEW_STATE] if feature["kind"] == "text" else [])]


def set_states(hass: core.HomeAssistant, row: Row) -> None:
    for entity, state in row.items():
        if entity != "time":
            hass.states.async_set(entity, {"True": "on", "False": "off"}.get(state, state))


async def start(
    folder: Path, automations: list[Any], targets: Sequence[str], row: Row
) -> core.HomeAssistant:
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    await hass.config.async_set_time_zone(ZONE)
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.set_state(core.CoreState.running)
    set_states(hass, row)
    for automation in automations:
        await async_validate_config_item(hass, "", dict(automation))
    # With its domain set up, each action is checked against its real schema.
    for domain in [*(target.split(".")[0] for target in targets), "automation"]:
        if not await async_setup_component(hass, domain, {"automation": automations}):
            raise SystemExit(f"Home Assistant could not set up {domain}")
    await hass.async_block_till_done()
    return hass


async def enact(hass: core.HomeAssistant, row: Row) -> list[tuple[str, Call]]:
    """The actions called, with their entities, when the automation runs in the states of `row`."""
    set_states(hass, row)
    await hass.async_block_till_done()
    calls = []

    @core.callback
    def note(event: core.Event) -> None:
        if event.data["domain"] != "automation":
            data = dict(event.data["service_data"])
            calls.append((data.pop("entity_id")[0], (event.data["service"], data)))

    stop_noting = hass.bus.async_listen(EVENT_CALL_SERVICE, note)
    now = datetime.fromisoformat(row.get("time", MONDAY.isoformat()))
    with (
        patch("homeassistant.util.dt.utcnow", lambda: now),
        patch("homeassistant.util.dt.now", lambda: now.astimezone(ZoneInfo(ZONE))),
    ):
        await hass.services.async_call("automation", "trigger", {"entity_id": "all"}, blocking=True)
    stop_noting()
    return calls


def fires_at_each_bound(automation: Any, rules: dict[str, Any]) -> bool:
    """Whether Home Assistant's reading of the time trigger fires at each bound on the time of day."""
    conditions = [it for rule in rules["rules"] for it in rule["if"] if it["feature"] == "hour"]
    bounds = [it.get("outside") or [it.get("at_least", it.get("below"))] for it in conditions]
    patterns = [it["minutes"] for it in automation["triggers"] if "minutes" in it]
    minutes = {minute for it in patterns for minute in parse_time_expression(it, 0, 59)}
    return all(round(60 * hours) % 60 in minutes for hours in itertools.chain(*bounds))


async def check(binary: Path, case: Case, folder: Path) -> None:
    random.seed(0)
    log = [{name: str(draw()) for name, draw in case.inputs.items()} for _ in range(2000)]
    decided = [row | dict(zip(case.actions, case.decide(row), strict=True)) for row in log]
    stored, exported = folder / "rules.json", folder / "rules.yaml"
    targets = [f"--target={target}" for target in case.actions]
    exported.write_text(OTHER_AUTOMATION)
    autex(binary, ["rules", *targets, *case.flags, "-o", stored, "-o", exported], decided, folder)
    rows = trials(log, json.loads(stored.read_text()))
    conclusions = autex(binary, ["run", stored], rows, folder).splitlines()
    if len(set(conclusions) - {""}) < 2:
        raise SystemExit(f"{case.name}: the rules conclude the same in every row")

    if not exported.read_text().startswith(OTHER_AUTOMATION):
        raise SystemExit(f"{case.name}: the file's other automation is lost")

    if not fires_at_each_bound(load_yaml(exported)[-1], json.loads(stored.read_text())):
        raise SystemExit(f"{case.name}: no trigger fires at a bound on the time")

    hass = await start(folder, load_yaml(exported), list(case.actions), log[0])
    try:
        for row, conclusion in zip(rows, conclusions, strict=True):
            is_odd = not {"unavailable", "unknown", NEW_STATE}.isdisjoint(row.values())
            if is_odd == bool(conclusion):
                raise SystemExit(f"{case.name}: in {row}, `autex run` concludes {conclusion!r}")
            values = () if is_odd else zip(case.actions, conclusion.split("\t"), strict=True)
            expected = [(target, case.actions[target][value]) for target, value in values]
            if (calls := await enact(hass, row)) != expected:
                raise SystemExit(f"{case.name}: in {row}, expected {expected} but saw {calls}")
    finally:
        await hass.async_stop(force=True)
    print(f"{case.name}: valid, and decides as the rules do in {len(rows)} rows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    binary = parser.parse_args().autex
    # The targets have no devices behind them, which each action would warn of.
    logging.getLogger("homeassistant.helpers.service").setLevel(logging.ERROR)
    print(f"Home Assistant {__version__}")
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(check(binary, case, Path(folder)))


if __name__ == "__main__":
    main()
