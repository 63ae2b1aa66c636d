"""One exercise test's traces, as exhibits."""

import numpy as np
import pandas as pd

from ...exercise.analysis import ExerciseTest
from ..exhibit import OTHER_MODELS, REFERENCE, Axis, Chart, Exhibit, Line, Mark, Points


def exercise_trace(test: ExerciseTest) -> list[Exhibit]:
    found, table = test.measurements, pd.DataFrame({"seconds": test.seconds, "vo2": test.vo2, "rer": test.rer})

    def limits(values: np.ndarray) -> list[Mark]:
        ends = (("End of rest", test.rest_end, "dot"), ("End of exercise", test.exercise_end, "dash"))
        return [Line(name, (at, at), (values.min(), values.max()), REFERENCE, dash, 1.5) for name, at, dash in ends]

    landmarks = (
        ("Rest", test.rest_end / 2, "vo2_rest", "square"),
        ("R1", test.r1_at, "vo2_r1", "diamond"),
        ("Peak", test.peak_at, "peak_vo2", "circle"),
    )
    points = [
        Points(f"{name} {found[key]:.1f}", [at], [found[key]], OTHER_MODELS[0], 12, symbol)
        for name, at, key, symbol in landmarks
        if found[key] is not None
    ]
    one = Line("", test.seconds[[0, -1]], (1, 1), REFERENCE, width=1)
    r1 = [] if test.r1_at is None else [Points("R1", [test.r1_at], [1], OTHER_MODELS[0], 12, "diamond")]
    units = "Seconds; VO2, mL/kg/min; RER, a ratio"
    caption, source, time = (
        "Interpolated to 3 s, then a centred mean of nine points.",
        "This exercise test",
        Axis("Seconds"),
    )
    return [
        Exhibit(
            "exercise-vo2",
            f"VO2 reaches {found['peak_vo2']:.1f} mL/kg/min",
            caption,
            source,
            table,
            Chart([Line("", test.seconds, test.vo2), *limits(test.vo2), *points], time, Axis("VO2, mL/kg/min")),
            units=units,
        ),
        Exhibit(
            "exercise-rer",
            f"RER reaches {found['peak_rer']:.2f} in the last minute of exercise",
            "R1 is the last point of exercise with RER at or below 1.00.",
            source,
            table,
            Chart([one, Line("", test.seconds, test.rer), *limits(test.rer), *r1], time, Axis("RER")),
            units=units,
        ),
    ]
