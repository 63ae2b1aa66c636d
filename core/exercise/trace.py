"""A breath-by-breath export to oxygen uptake for each kilogram, RER, heart rate and load against time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..clinical.catalog import CATALOG
from ..clinical.catalog.declare import OXYGEN, PER_MINUTE, number
from ..clinical.values import Array
from ..clinical.variable import Unit, plain
from ..errors import InputError, Remedy
from ..intake.cells import CellReader, clock_seconds, is_missing
from ..intake.columns import column_meant
from ..intake.headers import Glossary, Meaning
from ..intake.patients import read_column, read_distinct
from ..intake.questions import decimal_mark
from ..intake.table import Table

_ML, _LITRES = Unit("mL/min"), Unit("L/min", 0.001)
_MINUTES = Unit("min", 1 / 60, spellings=("minutes",))
# The limits of the gas signals are those of a test's highest values.
SIGNALS = {
    signal.key: signal
    for signal in (
        number(
            "time",
            "Time",
            (Unit("s", spellings=("sec", "seconds")), _MINUTES),
            0,
            1e6,
            aliases=("t", "tid", "zeit", "tiempo", "temps", "elapsed", "elapsed time", "test time"),
        ),
        number("vo2", "VO2", (_ML, _LITRES, OXYGEN), 250, 8000, aliases=("vo2 i", "oxygen uptake", "vo2 abs")),
        number("vo2_kg", "VO2/kg", OXYGEN, 3, 100, aliases=("vo2 rel", "relative vo2", "vo2/w", "vo2/bw")),
        number("vco2", "VCO2", (_ML, _LITRES), 200, 10000, aliases=("vco2 i", "vco2 abs")),
        number("rer", "RER", Unit(""), 0.5, 2.5, aliases=("r", "rq")),
        number("hr", "Heart rate", PER_MINUTE, 25, 250, aliases=("hr i", "hf", "pulse", "fc")),
        number(
            "load",
            "Load",
            Unit("W", spellings=("watt", "watts")),
            0,
            700,
            aliases=(
                "w",
                "load1",
                "power",
                "work",
                "wr",
                "work rate",
                "workload",
                "watts",
                "watt",
                "last",
                "p",
                "leistung",
            ),
        ),
        number("speed", "Speed", (Unit("km/h"), Unit("mph"), Unit("m/s")), 0, 30),
        replace(CATALOG["weight"], aliases=(*CATALOG["weight"].aliases, "gewicht", "vikt", "poids", "peso")),
    )
}
# What one breath or beat can be. Zero is a lost one.
_ONE_READING = {"vo2": 8000, "vo2_kg": 120, "vco2": 9000, "rer": 3, "hr": 250, "load": 700, "speed": 30}
_SAME_WEIGHT = 0.1
_GLOSSARY = Glossary(SIGNALS.values())
# Gas conditions, and the number that R or pandas adds to a repeated header.
_DECORATION = re.compile(r"(?i)[\s._]*\(?(stpd|btps)\)?|\.\d$")
_LONGEST_TEST_S = 3 * 3600
_FEWEST_BREATHS = 20


@dataclass(frozen=True)
class Trace:
    seconds: Array
    # mL/kg/min.
    vo2: Array
    # Either VCO2 in the same unit, or the device's own ratio.
    vco2: Array | None
    rer: Array | None
    heart_rate: Array | None
    load: Array | None
    # Load or treadmill speed, which shows when exercise began and ended.
    effort: Array | None
    weight: float | None
    # The column that each signal was read from.
    columns: Mapping[str, str]
    # Rows without a readable time or VO2.
    skipped: int = 0
    # Readings that no person gives, by their signal's label.
    impossible: Mapping[str, int] = field(default_factory=dict)


def _meaning(header: str) -> Meaning | None:
    return _GLOSSARY(_DECORATION.sub("", header))


def is_signal(header: str) -> bool:
    return _meaning(header) is not None


def _numbers(table: Table, name: str, unit: str | None) -> Array:
    """As written, with or without the column's unit. A cell that is not a number is a lost reading."""
    column = table.column(name)
    used, other = ",." if column.str.contains(",", regex=False).any() else ".,"
    # In 1,007 beside 957, the mark parts thousands.
    mark = decimal_mark([column]) or (other if column.str.fullmatch(r"\s*\d{3}\s*").any() else used)
    reading = number("reading", "Reading", Unit(unit or ""), -1e9, 1e9)
    return read_column(column, CellReader(reading, reading.unit, decimal=mark))[0]


def _clock(text: str) -> float:
    return np.nan if (seconds := clock_seconds(text)) is None else seconds


def _seconds(table: Table, name: str, unit: str | None) -> Array:
    column = table.column(name)
    if column.str.contains(":").mean() > 0.5:
        seconds = read_distinct(column, _clock)[0]
    else:
        seconds = _numbers(table, name, unit)
        # No exercise test is over within a minute.
        in_minutes = SIGNALS["time"].find_unit(unit) is _MINUTES if unit else np.nanmax(seconds, initial=0) < 60
        seconds = seconds * (60 if in_minutes else 1)
    known = seconds[~np.isnan(seconds)]
    if len(known) < _FEWEST_BREATHS:
        raise InputError(f'Column "{name}" has {len(known)} readable times. A test needs at least {_FEWEST_BREATHS}.')
    if len(back := np.flatnonzero(np.diff(known) < 0)):
        row = column.index[~np.isnan(seconds)][back[0] + 1]
        raise InputError(
            f'Time goes backwards at row {row} of column "{name}". The file must hold one test, on one clock.'
        )
    if not 60 <= known[-1] - known[0] <= _LONGEST_TEST_S:
        raise InputError(
            f'Column "{name}" spans {known[-1] - known[0]:,.0f} s, which is not an exercise test. Check its unit.'
        )
    # Only a time of day is restarted, so that typed times mean what the file's own do.
    return seconds - (known[0] if known[0] > _LONGEST_TEST_S else 0)


def _gas_unit(name: str, key: str, stated: str | None, values: Array) -> Unit:
    """The stated unit; or else the one in which the highest values are humanly possible."""
    signal, top = SIGNALS[key], float(np.nanquantile(values, 0.95))
    fitting = [
        unit
        for unit in signal.units
        if (SIGNALS["vo2_kg"] if unit is OXYGEN else signal).possible(unit.to_canonical(top))
    ]
    if stated and signal.find_unit(stated) not in fitting:
        raise InputError(f'Column "{name}" reaches {top:g}, which does not fit its unit, {stated}.')
    if stated:
        return next(unit for unit in fitting if unit is signal.find_unit(stated))
    if len(fitting) == 2 and top < 5:
        # A peak under 5 mL/kg/min is barely above rest.
        return _LITRES
    if len(fitting) != 1:
        raise InputError(
            f'The unit of column "{name}" is unclear. Put it in the header, as in "{signal.label} (mL/min)".'
        )
    return fitting[0]


def _candidates(table: Table, chosen: Mapping[str, str]) -> dict[str, list[tuple[str, str | None]]]:
    """Each signal's possible columns, with their stated units."""
    if unknown := chosen.keys() - SIGNALS.keys():
        raise InputError(f"There is no signal {', '.join(map(str, unknown))}. Choose from: {', '.join(SIGNALS)}.")
    told = {column_meant(table, name): key for key, name in chosen.items()}
    found: dict[str, list[tuple[str, str | None]]] = {}
    for name, (header, unit_row, *_) in table.by_name.items():
        meaning = _meaning(header)
        key = told.get(name) or (meaning.variable.key if meaning and meaning.variable.key not in chosen else None)
        unit = (meaning and meaning.unit) or (unit_row.strip("()[] ") if plain(unit_row) else None)
        # One device's "W" is work in kcal.
        foreign = key == "load" and name not in told and unit and not SIGNALS[key].find_unit(unit)
        if key and not foreign and not table.column(name).map(is_missing).all():
            found.setdefault(key, []).append((name, unit))
    return found


def _only(key: str, names: list[str]) -> str:
    if len(names) > 1:
        listed = " and ".join(f'"{name}"' for name in names)
        raise InputError(
            f"Columns {listed} could each be {SIGNALS[key].label}. Say which.", Remedy("column", f"{names[0]}={key}")
        )
    return names[0]


def _weight_unit(name: str, stated: str | None) -> Unit:
    if unit := SIGNALS["weight"].find_unit(stated or "kg"):
        return unit
    raise InputError(
        f'"{name}" is in "{stated}", which is not kg or lb. Give the weight in kg.', Remedy("weight", "KG")
    )


def _stated_weight(table: Table) -> float | None:
    """From a label and the cell beside it, in the panel that some devices print."""
    for row in table.top:
        cells = [cell for cell in row if cell.strip()]
        for label, value, after in zip(cells, cells[1:], [*cells[2:], ""], strict=False):
            meaning = _GLOSSARY(label.strip(": "))
            if meaning and meaning.variable.key == "weight" and value.strip()[:1].isdigit():
                beside = after.strip() if meaning.variable.find_unit(after) else None
                return CellReader(meaning.variable, _weight_unit(label, meaning.unit or beside))(value)
    return None


def read_trace(table: Table, weight: float | None = None, chosen: Mapping[str, str] | None = None) -> Trace:
    """`chosen` names the column for a signal, where the headers do not settle it."""
    found = _candidates(table, chosen or {})
    if "time" not in found or not found.keys() & {"vo2", "vo2_kg"} or not found.keys() & {"vco2", "rer"}:
        raise InputError(
            "An exercise test needs columns for time, VO2, and VCO2 or RER. Name any that was not recognised. "
            f"The columns are: {', '.join(table.names[:40])}.",
            Remedy("column", "HEADER=vo2"),
        )
    # One timeline is enough where a device prints both a clock and seconds.
    time_name, time_unit = found.pop("time")[0]
    seconds = _seconds(table, time_name, time_unit)
    timed = ~np.isnan(seconds)
    options, impossible = dict[str, dict[str, Array]](), dict[str, int]()
    if weight is not None and found.keys() & {"vo2", "rer"}:
        found.pop("weight", None)
    for key, columns in found.items():
        for name, stated in columns:
            values, signal = _numbers(table, name, stated)[timed], key
            if not np.nanmax(values, initial=0) > 0:
                continue
            if key in ("vo2", "vco2"):
                unit = _gas_unit(name, key, stated, values)
                values, signal = unit.to_canonical(values), "vo2_kg" if unit is OXYGEN else key
            elif key == "weight":
                values = _weight_unit(name, stated).to_canonical(values)
            wrong = (values < 0) | (values > _ONE_READING.get(signal, np.inf))
            impossible[name], values = int(wrong.sum()), np.where(wrong, np.nan, values)
            if key in ("load", "speed"):
                # Some devices write these only when they change.
                values = pd.Series(values).ffill().to_numpy()
            same = any(
                np.allclose(values, other, rtol=0.02, atol=6 * (key[0] == "v"), equal_nan=True)
                for other in options.get(signal, {}).values()
            )
            if not same:
                options.setdefault(signal, {})[name] = values
    names = {key: _only(key, list(columns)) for key, columns in options.items()}
    signals = {key: options[key][name] for key, name in names.items()}
    # Without absolute VO2 or RER, RER rests on the weight that the device divided by, whatever the patient's true one.
    own = None if signals.keys() & {"vo2", "rer"} else _weight_in_file(table, signals)
    if weight and own and abs(own / weight - 1) > 0.01:
        raise InputError(
            f"The file has VO2 only per kg, for its own weight of {own:g} kg, and no RER. Another weight would make "
            "RER wrong: leave it out, or export absolute VO2 or RER too."
        )
    trace = _per_kilogram(
        seconds[timed],
        signals,
        names | {"time": time_name},
        _weight_in_file(table, signals) if weight is None else weight,
    )
    counted = {SIGNALS[key].label: impossible[name] for key, name in names.items() if impossible[name]}
    lost = np.isnan(trace.vo2).sum() - impossible[names.get("vo2") or names["vo2_kg"]]
    return replace(trace, skipped=int((~timed).sum() + lost), impossible=counted)


def _weight_in_file(table: Table, signals: Mapping[str, Array]) -> float | None:
    """As stated, or from the ratio of the two VO2 columns. Where it is both, they must agree."""
    stated = float(np.nanmedian(signals["weight"])) if "weight" in signals else None
    stated = _stated_weight(table) or stated
    if not {"vo2", "vo2_kg"} <= signals.keys():
        return stated
    both = ~np.isnan(signals["vo2"] + signals["vo2_kg"])
    used = float(signals["vo2"][both].sum() / signals["vo2_kg"][both].sum())
    if stated and abs(stated / used - 1) > _SAME_WEIGHT:
        raise InputError(
            f"The file gives a weight of {stated:.0f} kg, but its VO2/kg was worked out for {used:.0f} kg. Give the "
            "right weight in kg.",
            Remedy("weight", "KG"),
        )
    return stated or used


def _per_kilogram(seconds: Array, signals: dict[str, Array], names: dict[str, str], weight: float | None) -> Trace:
    if weight is not None and not CATALOG["weight"].possible(weight):
        raise InputError(f"A weight of {weight:g} kg is outside {CATALOG['weight'].range_text(Unit('kg'))}.")
    if weight is None and not ("vo2_kg" in signals and "rer" in signals):
        raise InputError("The file does not give the patient's weight. Give it in kg.", Remedy("weight", "KG"))
    # Some devices round VO2/kg to whole numbers, so the absolute signal is the finer one.
    vo2 = signals["vo2"] / weight if weight and "vo2" in signals else signals.get("vo2_kg")
    vco2 = signals["vco2"] / weight if weight and "vco2" in signals else None
    if "vo2" not in signals and "rer" in signals:
        vco2 = None  # the device's own RER does not depend on the weight given here
    if vo2 is None or (vco2 is None and "rer" not in signals):
        raise InputError("The VO2, VCO2 or RER column holds no readable numbers.")
    if not SIGNALS["vo2_kg"].possible(np.nanquantile(vo2, 0.95)):
        raise InputError(
            f"VO2 would reach {np.nanquantile(vo2, 0.95):.1f} mL/kg/min. Check the weight and the unit of VO2."
        )
    load = signals.get("load")
    return Trace(
        seconds,
        vo2,
        vco2,
        signals.get("rer"),
        signals.get("hr"),
        load,
        signals.get("speed") if load is None else load,
        weight,
        names,
    )
