"""Patient lists as people save them: the clean file's result, or a message that names the cause."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskdesk.core import api
from riskdesk.core.errors import InputError
from riskdesk.core.intake.formats import read_sheets
from riskdesk.core.intake.grid import COMMAND_LIMITS
from riskdesk.core.intake.headers import patient_glossary
from riskdesk.core.intake.table import table_in, usual_sheet
from riskdesk.core.render.spreadsheet import csv_bytes, xlsx_bytes

CLEAN = """id,name,age,sex,sbp,creatinine,uacr,smoker
007,Zoë,67,male,146,1.05,22.5,no
008,Müller,52,female,116,0.75,6.5,yes
009,José,76,female,158,1.4,180.5,
010,Ann,61,male,131,0.9,9.5,no
011,Bo,80,female,149,1.1,31.5,no
"""
FRAME = pd.read_csv(io.StringIO(CLEAN), dtype={"id": str})
KNOWS = patient_glossary().knows


def read_table(data, name, recognise, limits=COMMAND_LIMITS):
    sheets = read_sheets(data, name, limits)
    return table_in(sheets, usual_sheet(sheets, recognise))


@pytest.fixture
def score(tmp_path):
    def scored(content, name="list.csv", **answers):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return api.score("ckm-cvd", tmp_path / name, answers=api.Answers(**answers))

    return scored


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Sheet{number}")
        for row in rows:
            sheet.append([None if pd.isna(cell) else cell for cell in row])
    book.save(file)
    return file.getvalue()


ROWS = [list(FRAME.columns), *FRAME.to_numpy().tolist()]
VARIANTS = {
    "semicolons.csv": CLEAN.replace(",", ";").replace(".", ","),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "title.csv": "Clinic list, March\n\n" + CLEAN,
    "padded-title.csv": "Clinic list,,,,,,,\n,,,,,,,\n" + CLEAN,
    "hint.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank-rows.csv": CLEAN.replace("\n", "\n\n") + ",,,,,,,\n",
    "bom.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "windows.csv": CLEAN.encode("cp1252"),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "case.CSV": CLEAN.replace("age,sex,sbp", " AGE ,Gender,Systolic BP"),
    "letters.csv": CLEAN.replace("female", "F").replace("male", "m").replace("yes", "1").replace("no\n", "N\n"),
    "missing.csv": CLEAN.replace("180.5,", "180.5,NA"),
    "quoted.csv": FRAME.to_csv(index=False, quoting=1, decimal=","),
    "header-units.csv": FRAME.assign(creatinine=FRAME["creatinine"] * 88.4)
    .to_csv(index=False)
    .replace("creatinine,uacr", "Creatinine (µmol/L),ACR (mg/g)"),
    "windows-units.csv": FRAME.assign(creatinine=FRAME["creatinine"] * 88.4)
    .to_csv(index=False)
    .replace("creatinine,uacr", "Creatinine (µmol/L),ACR (mg/g)")
    .encode("cp1252"),
    "suffix-units.csv": FRAME.assign(uacr=FRAME["uacr"] * 0.113).to_csv(index=False).replace("uacr", "uacr_mg_mmol"),
    "unit-row.csv": CLEAN.replace("smoker\n", "smoker\n,,years,,mmHg,mg/dL,mg/g,\n"),
    "header-codes.csv": CLEAN.replace("female", "2").replace("male", "1").replace("sex", "sex (1=male; 2=female)"),
    "book.xlsx": workbook([["Read me"], ["Exported in March"]], [["Clinic list"], [], *ROWS]),
    "table.parquet": FRAME.astype({"creatinine": "float32"}).to_parquet(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_give_the_clean_result(score, name):
    clean, found = score(CLEAN), score(VARIANTS[name], name)
    assert clean["risk"].notna().all()
    assert found["risk"].tolist() == pytest.approx(clean["risk"].tolist(), abs=1e-9)
    assert found[["id", "name", "status"]].equals(clean[["id", "name", "status"]])


@pytest.mark.parametrize(
    "suffix, write", [("dta", pyreadstat.write_dta), ("sav", pyreadstat.write_sav), ("xpt", pyreadstat.write_xport)]
)
def test_statistical_formats(score, tmp_path, suffix, write):
    path, frame = tmp_path / f"written.{suffix}", FRAME.drop(columns="name").fillna({"smoker": ""})
    if suffix == "xpt":
        write(frame, path)
    else:
        write(
            frame.assign(sex=(frame["sex"] == "female") + 1),
            path,
            variable_value_labels={"sex": {1: "Male", 2: "Female"}},
        )
    assert score(path.read_bytes(), f"list.{suffix}")["risk"].tolist() == pytest.approx(score(CLEAN)["risk"].tolist())


CODED = CLEAN.replace("female", "2").replace("male", "1")
QUESTIONS = [
    (CODED, "coded as 1, 2", {"codes": {"sex": {"1": "male", "2": "female"}}}),
    (CLEAN.replace("yes", "1").replace("no\n", "2\n"), "coded as 1, 2", {"codes": {"smoker": {"1": "yes", "2": "no"}}}),
    (
        FRAME.assign(creatinine=FRAME["creatinine"] * 88.4).to_csv(index=False),
        "fit µmol/L",
        {"units": {"creatinine": "umol/L"}},
    ),
    (CLEAN.replace("creatinine", "creatinine (g/L)"), 'is in "g/L"', {"units": {"creatinine": "mg/dL"}}),
    (FRAME.assign(systolic=99).to_csv(index=False), "both look like Systolic BP", {"columns": {"sbp": "sbp"}}),
    (FRAME.assign(other=99).to_csv(index=False).replace("other", "sbp"), "both look like", {"columns": {"sbp #2": ""}}),
    (CLEAN.replace("age", "alter"), "no column for: Age", {"columns": {"alter": "age"}}),
]


@pytest.mark.parametrize("content, question, answers", QUESTIONS)
def test_ambiguity_is_asked_about_and_can_be_answered(score, content, question, answers):
    with pytest.raises(InputError, match=question):
        score(content)
    assert score(content, **answers)["risk"].tolist() == pytest.approx(score(CLEAN)["risk"].tolist())


def test_pounds_are_noticed_even_though_each_value_is_a_possible_weight(score):
    with pytest.raises(InputError, match="fit lb"):
        score(FRAME.assign(weight=[180, 140, 165, 200, 150]).to_csv(index=False))


def test_a_lone_comma_before_three_digits_needs_evidence(score):
    content = 'age,sex,sbp,uacr\n70,male,140,"1,234"\n70,male,140,1234\n'
    assert "could be 1234 or 1.234" in score(content)["notes"][0]
    answered = score(content, decimal=".")
    assert answered["risk"][0] == answered["risk"][1] and "thousands" in answered["notes"][0]


def test_a_limit_can_be_read_by_a_stated_rule(score):
    content = "age,sex,sbp,uacr\n70,male,140,<6\n70,male,140,3\n"
    answered = score(content, below_limit="half")
    assert answered["risk"][0] == answered["risk"][1] and "limit" in answered["notes"][0]


def test_bad_rows_keep_their_place_and_stop_nothing(score):
    lines = CLEAN.splitlines()
    lines[2], lines[3] = lines[2].replace("116", "high"), lines[3].replace("1.4", "1,4") + "no"
    found = score("\n".join(lines))
    assert found["id"].tolist() == FRAME["id"].tolist()
    assert found["risk"].isna().tolist() == [False, True, True, False, False]
    assert "more cells than the header" in found["notes"][2]
    assert found["risk"][4] == score(CLEAN)["risk"][4]


def test_an_unclosed_quote_cannot_swallow_rows_silently(score):
    with pytest.raises(InputError, match="quot"):
        score(CLEAN.replace("Müller", '"Müller').replace("Ann", '"Ann'))


def test_charls_names_carry_their_units_and_codes():
    charls = pd.DataFrame(
        {
            "r1agey": [75],
            "ragender": [2],
            "r1mheight": [1.55],
            "r1mweight": [52],
            "r1wspeed": [3.125],
            "r1lgrip": [15],
            "r1rgrip": [17],
        }
    )
    plain = pd.DataFrame(
        {"age": [75], "sex": ["female"], "height": [155], "weight": [52], "gait_speed": [0.8], "grip": [17]}
    )
    said = []
    found, expected = api.score("sarcopenia-severity", charls, say=said.append), api.score("sarcopenia-severity", plain)
    assert (found["risk"][0], found["awgs2019"][0]) == (expected["risk"][0], "possible")
    assert "not tried on the real files" in said[0]


def test_short_chns_names_count_only_in_a_chns_file():
    assert patient_glossary(["IDind"])("u10").variable.key == "waist"
    assert patient_glossary(["id"])("U10") is None


def test_clashing_names_are_kept(score):
    found = score(FRAME.assign(risk="mine", risk_input="also mine", Status="seen").to_csv(index=False))
    assert found.loc[0, ["risk_input_input", "risk_input", "Status_input"]].tolist() == ["mine", "also mine", "seen"]


@pytest.mark.parametrize(
    "content, name, reason",
    [
        (b"", "a.csv", "empty"),
        (b"age,sex\n", "a.csv", "no rows"),
        (bytes(range(256)) * 4, "a.csv", "not text"),
        (b"PK\x03\x04broken", "a.xlsx", "cannot be read"),
        (b"not parquet", "a.parquet", "cannot be read"),
        (b"\x1f\x8b", "a.csv.gz", "Unpack"),
        (workbook(ROWS, ROWS), "a.xlsx", "Several sheets"),
    ],
    ids=range(7),
)
def test_unusable_files(content, name, reason):
    with pytest.raises(InputError, match=reason):
        read_table(content, name, KNOWS)


def test_limits_count_what_a_compressed_file_unpacks_to():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b"0" * 3_000_000)
    small = replace(COMMAND_LIMITS, megabytes=1, rows=1000)
    with pytest.raises(InputError, match="unpacks to 3 MB"):
        read_table(file.getvalue(), "a.xlsx", KNOWS, small)
    with pytest.raises(InputError, match="5,000 rows"):
        read_table(pd.DataFrame({"age": np.zeros(5000)}).to_parquet(), "a.parquet", KNOWS, small)
    with pytest.raises(InputError, match="limit is 1,000"):
        read_table(b"age\n" + b"70\n" * 5000, "a.csv", KNOWS, small)


def test_a_stray_value_in_a_far_corner_is_refused_before_the_sheet_is_built():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "age", 1
    book.save(file)
    with pytest.raises(InputError, match="cells. The limit"):
        read_table(file.getvalue(), "a.xlsx", KNOWS)


@given(st.lists(st.text('ab1 ,;"=<é\t', max_size=8), min_size=2, max_size=6), st.sampled_from(",;\t"))
def test_any_text_passes_through_untouched(texts, delimiter):
    content = pd.DataFrame({"age": 70, "comment": texts, "sex": "male"}).to_csv(index=False, sep=delimiter)
    assert read_table(content.encode(), "a.csv", KNOWS).column("comment").tolist() == texts


RISKY = pd.DataFrame({"=head": ["=1+1", "+cmd", "@sum", "-2+3", "-5.5", "007", "72"], "risk": 0.25})


def test_formulas_stay_text_in_csv():
    saved = pd.read_csv(io.BytesIO(csv_bytes(RISKY)), dtype=str)
    assert saved["'=head"].tolist() == ["'=1+1", "'+cmd", "'@sum", "'-2+3", "-5.5", "007", "72"]


@given(st.lists(st.text('ab1 ,;"é\n', max_size=6), min_size=1, max_size=5))
def test_a_saved_csv_is_what_pandas_would_write(texts):
    frame = pd.DataFrame({"a, b": texts, "risk": [1 / 3e7, 1.0, None, -0.25, 2e22][: len(texts)], "n": 3, "yes": True})
    assert csv_bytes(frame) == frame.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")


def test_formulas_stay_text_in_excel():
    column = openpyxl.load_workbook(io.BytesIO(xlsx_bytes(RISKY))).active["A"]
    assert [cell.value for cell in column] == ["=head", "=1+1", "+cmd", "@sum", "-2+3", -5.5, "007", 72]
    assert "f" not in {cell.data_type for cell in column}
