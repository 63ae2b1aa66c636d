"""A breath-by-breath export to oxygen uptake for each kilogram, RER, heart rate and load against time."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..clinical.catalog import CATALOG
from ..clinical.catalog.declare import OXYGEN, PER_MINUTE, number
from ..clinical.values import Array
from ..clinical.variable import Unit, plain
from ..errors import InputError, Remedy
from ..intake.cells import CellReader, is_missing, parse_number
from ..intake.headers import Glossary, Meaning
from ..intake.matching import column_meant
from ..intake.patients import read_distinct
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
            aliases=("t", "zeit", "tiempo", "temps", "elapsed", "elapsed time", "test time"),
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
            aliases=("w", "load1", "power", "work", "wr", "work rate", "workload", "watts", "watt", "last"),
        ),
        number("speed", "Speed", (Unit("km/h"), Unit("mph"), Unit("m/s")), 0, 30),
        CATALOG["weight"],
    )
}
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


def _meaning(header: str) -> Meaning | None:
    return _GLOSSARY(_DECORATION.sub("", header))


def is_signal(header: str) -> bool:
    return _meaning(header) is not None


def _numbers(table: Table, name: str) -> Array:
    def read(text: str) -> float:
        # Devices do not group thousands, so a lone comma or point is the decimal mark.
        digits = unicodedata.normalize("NFKC", text).strip()
        mark = "," if "," in digits and "." not in digits else "."
        return np.nan if is_missing(digits) else parse_number(digits, mark)

    return read_distinct(table.column(name), read, np.asarray)[0]


def _clock(text: str) -> float:
    parts = text.strip().rpartition(" ")[2].split(":")
    if not 2 <= len(parts) <= 3:
        return np.nan
    return sum(
        parse_number(part, "," if "," in part else ".") * 60**place for place, part in enumerate(reversed(parts))
    )


def _seconds(table: Table, name: str, unit: str | None) -> Array:
    column = table.column(name)
    if column.str.contains(":").mean() > 0.5:
        seconds = read_distinct(column, _clock)[0]
    else:
        seconds = _numbers(table, name)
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
    for name, header, unit_row in zip(table.names, table.headers, table.units, strict=True):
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


def _stated_weight(table: Table) -> float | None:
    """From a label and the cell beside it, in the panel that some devices print."""
    for row in table.top:
        for label, value, after in zip(row, row[1:], [*row[2:], ""], strict=False):
            meaning = _GLOSSARY(label.strip(": "))
            if meaning and meaning.variable.key == "weight" and value.strip()[:1].isdigit():
                unit = meaning.variable.find_unit(meaning.unit or after) or meaning.variable.unit
                return CellReader(meaning.variable, unit)(value)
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
    options: dict[str, dict[str, Array]] = {}
    for key, columns in found.items():
        for name, stated in columns:
            values, signal = _numbers(table, name)[timed], key
            if not np.nanmax(values, initial=0) > 0:
                continue
            if key in ("vo2", "vco2"):
                unit = _gas_unit(name, key, stated, values)
                values, signal = unit.to_canonical(values), "vo2_kg" if unit is OXYGEN else key
            elif key in ("load", "speed"):
                # Some devices write these only when they change.
                values = pd.Series(values).ffill().to_numpy()
            elif key == "weight":
                values = (SIGNALS[key].find_unit(stated or "kg") or Unit("kg")).to_canonical(values)
            same = any(
                np.allclose(values, other, rtol=0.02, atol=6 * (key[0] == "v"), equal_nan=True)
                for other in options.get(signal, {}).values()
            )
            if not same:
                options.setdefault(signal, {})[name] = values
    names = {key: _only(key, list(columns)) for key, columns in options.items()}
    trace = _per_kilogram(
        seconds[timed],
        {key: options[key][name] for key, name in names.items()},
        names | {"time": time_name},
        _stated_weight(table) if weight is None else weight,
    )
    return replace(trace, skipped=int((~timed).sum() + np.isnan(trace.vo2).sum()))


def _per_kilogram(seconds: Array, signals: dict[str, Array], names: dict[str, str], weight: float | None) -> Trace:
    if weight is None and "weight" in signals:
        weight = float(np.nanmedian(signals["weight"]))
    if weight is None and {"vo2", "vo2_kg"} <= signals.keys():
        # Some devices round VO2/kg to whole numbers, so the absolute signal is the finer one.
        both = ~np.isnan(signals["vo2"] + signals["vo2_kg"])
        weight = float(signals["vo2"][both].sum() / signals["vo2_kg"][both].sum())
    if weight is not None and not CATALOG["weight"].possible(weight):
        raise InputError(f"A weight of {weight:g} kg is outside {CATALOG['weight'].range_text(Unit('kg'))}.")
    if weight is None and not ("vo2_kg" in signals and "rer" in signals):
        raise InputError("The file does not give the patient's weight. Give it in kg.", Remedy("weight", "KG"))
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
