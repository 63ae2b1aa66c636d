import json

import numpy as np
import pandas as pd
import pytest

from riskdesk.core import api
from riskdesk.core.errors import InputError
from riskdesk.core.exercise.analysis import invented_export

SECONDS = np.arange(0, 721, 2.0)


def ramp(rer=((0, 120, 420, 600, 720), (0.8, 0.8, 1.0, 1.06, 1.4))):
    """Rest at 3.5 until 120 s, a ramp to 13.1 at 600 s, then recovery. RER is 1.00 at 420 s and a VO2 of 9.5."""
    vo2 = 80 * np.interp(SECONDS, (0, 120, 600, 720), (3.5, 3.5, 13.1, 6))
    return pd.DataFrame({"time": SECONDS, "VO2": vo2, "VCO2": vo2 * np.interp(SECONDS, *rer), "HR": 70 + SECONDS / 10})


def test_a_known_ramp():
    found = api.cpx(ramp(), weight=80, rest_seconds=100)
    assert [found[key] for key in ("vo2_rest", "vo2_r1", "hr_r1")] == pytest.approx([3.5, 9.5, 112], abs=0.35)
    assert found["peak_vo2"] == pytest.approx(13.1, abs=0.25)
    assert found["load_r1"] is None


def test_recovery_does_not_make_a_test_maximal():
    assert api.cpx(ramp(), weight=80)["peak_rer"] < 1.10 < api.cpx(ramp(), weight=80, end_seconds=720)["peak_rer"]


def test_a_test_that_stops_early_has_no_r1_despite_hyperventilation_and_recovery():
    found = api.cpx(ramp(((0, 100, 160, 600, 720), (1.2, 1.2, 0.8, 0.95, 1.3))), weight=80)
    assert found["vo2_r1"] is None and found["peak_rer"] < 1
    assert "no R1" in " ".join(found["notes"])


def test_rer_above_one_throughout_takes_the_resting_values():
    found = api.cpx(ramp(((0, 720), (1.05, 1.3))), weight=80)
    assert found["vo2_r1"] == found["vo2_rest"]


LAYOUTS = {
    "litres": lambda t: t.assign(VO2=t["VO2"] / 1000, VCO2=t["VCO2"] / 1000),
    "minutes": lambda t: t.assign(time=t["time"] / 60).rename(columns={"time": "Time (min)"}),
    "clock": lambda t: t.assign(time=[f"{s // 60:02.0f}:{s % 60:02.0f},0" for s in t["time"]]),
    "time of day": lambda t: t.assign(time=[f"09:{10 + s // 60:02.0f}:{s % 60:02.0f}" for s in t["time"]]),
    "device names": lambda t: t.rename(
        columns={"time": "Zeit", "VO2": "V'O2 (STPD)", "VCO2": "V̇CO₂ [ml/min]", "HR": "HF"}
    ),
    "per kilogram": lambda t: pd.DataFrame(
        {"t": t["time"], "VO2/kg": t["VO2"] / 80, "RQ": t["VCO2"] / t["VO2"], "HR": t["HR"]}
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_agree(tmp_path, layout):
    LAYOUTS[layout](ramp()).to_csv(tmp_path / "test.csv", sep=";", decimal=",", index=False)
    found, expected = api.cpx(tmp_path / "test.csv", weight=80), api.cpx(ramp(), weight=80)
    for key in ("vo2_rest", "vo2_r1", "peak_vo2", "peak_rer"):
        assert found[key] == pytest.approx(expected[key], abs=0.07)


@pytest.mark.parametrize(
    "table, options, reason",
    [
        (ramp(), {}, "weight"),
        (ramp().drop(columns="VCO2"), {"weight": 80}, "VCO2 or RER"),
        (ramp().assign(**{"oxygen uptake": lambda t: t["VO2"] * 1.3}), {"weight": 80}, "could each be VO2"),
        (ramp().rename(columns={"VO2": "VO2 (L/min)"}), {"weight": 80}, "does not fit its unit"),
        (pd.concat([ramp(), ramp()]), {"weight": 80}, "backwards"),
        (ramp(), {"weight": 80, "rest_seconds": 900}, "too little exercise"),
        (ramp(), {"weight": 8}, "outside"),
        (ramp(), {"weight": 0}, "outside"),
    ],
)
def test_unusable_tests(table, options, reason):
    with pytest.raises(InputError, match=reason):
        api.cpx(table, **options)


def test_the_invented_example_through_the_command(run, tmp_path):
    (tmp_path / "test.csv").write_bytes(invented_export())
    code, out, _ = run("cpx", tmp_path / "test.csv", "--json")
    found = json.loads(out)
    assert (
        code == 0
        and {"vo2_rest", "vo2_r1", "peak_vo2", "peak_rer", "hr_rest", "hr_r1", "load_r1", "notes"} <= found.keys()
    )
    assert found["rest_seconds"] == pytest.approx(120, abs=4) and 1 < found["peak_rer"] < 1.1


@pytest.mark.cohorts
@pytest.mark.parametrize(
    "name, expected, rer",
    [
        ("low_peak", (2.62, 10.64, 12.5), 1.16),
        ("preserved_peak", (5.63, 11.73, 18.2), 1.28),
        ("stops_before_rer_1", (2.67, None, 11.3), 0.85),
    ],
)
def test_tabulated_tests(sources_folder, name, expected, rer):
    found = api.cpx(sources_folder / "cpx" / f"{name}.csv", rest_seconds=60)
    assert (found["vo2_rest"], found["vo2_r1"], found["peak_vo2"]) == pytest.approx(expected, abs=0.15)
    assert found["peak_rer"] == pytest.approx(rer, abs=0.02)


@pytest.mark.cohorts
@pytest.mark.parametrize(
    "name, column", [("ramp_cosmed.xlsx", "VO2/Kg"), ("step_cortex.xlsx", "V'O2/kg"), ("treadmill.csv", "vo2")]
)
def test_device_exports_agree_with_the_devices_own_column(sources_folder, name, column):
    path = sources_folder / "cpx" / name
    raw = (
        pd.read_csv(path, header=None) if name.endswith("csv") else pd.read_excel(path, header=None, engine="openpyxl")
    )
    own = pd.to_numeric(raw.loc[:, raw.eq(column).any()].iloc[:, 0], errors="coerce").dropna()
    found = api.cpx(path)
    assert found["peak_vo2"] == pytest.approx(own.rolling(20).mean().max(), rel=0.03)
    # One device has a column "W" that is work in kcal, and another logs a load of zero throughout.
    assert found["load_r1"] is None and found["vo2_rest"] < found["vo2_r1"] < found["peak_vo2"]


def test_a_belt_that_keeps_its_speed_does_not_hide_recovery():
    found = api.cpx(ramp().assign(**{"Speed (km/h)": 3.2 * (SECONDS > 120)}), weight=80)
    assert found["end_seconds"] == pytest.approx(600, abs=12) and found["peak_rer"] < 1.10


def test_typed_times_are_on_the_files_own_clock():
    late = ramp()[SECONDS > 65]
    assert api.cpx(late, weight=80, rest_seconds=120, end_seconds=600)["peak_rer"] < 1.10
    with pytest.raises(InputError, match="the file ends at 720"):
        api.cpx(late, weight=80, end_seconds=5000)


def test_a_lost_signal_is_not_carried_on():
    assert api.cpx(ramp().assign(HR=np.where(SECONDS > 200, 0, 80)), weight=80)["hr_r1"] is None
    with pytest.raises(InputError, match="no reading"):
        api.cpx(ramp().assign(VCO2=ramp()["VCO2"] * (SECONDS < 350)), weight=80)


def test_a_load_written_only_when_it_changes():
    load = pd.Series(SECONDS).map({0: 0, 120: 20, 280: 40, 440: 60, 602: 0})
    assert api.cpx(ramp().assign(**{"Load (W)": load}), weight=80)["end_seconds"] == 600


def test_a_given_weight_does_not_change_the_devices_rer():
    table = ramp().assign(**{"VO2/kg": ramp()["VO2"] / 80, "RER": ramp()["VCO2"] / ramp()["VO2"]}).drop(columns="VO2")
    assert api.cpx(table, weight=70)["peak_rer"] == pytest.approx(1.06, abs=0.03)


def test_a_panel_with_the_weights_unit_in_its_own_cell(tmp_path):
    (tmp_path / "test.csv").write_text("Weight,176.4,lb,\n" + ramp().to_csv(index=False))
    assert api.cpx(tmp_path / "test.csv")["peak_vo2"] == pytest.approx(13.1, abs=0.25)
