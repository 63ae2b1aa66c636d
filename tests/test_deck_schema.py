"""Decks against the OOXML schemas. PowerPoint offers to repair a file that LibreOffice forgives."""

import re
import zipfile

import pytest
from lxml import etree

from riskdesk.core import api
from tests.support import COHORTS

pytestmark = pytest.mark.ooxml

SCHEMA_OF_FOLDER = {"slides": "pml", "notesSlides": "pml", "charts": "dml-chart"}


@pytest.fixture(scope="module")
def schemas(ooxml_folder):
    return {folder: etree.XMLSchema(file=ooxml_folder / f"{name}.xsd") for folder, name in SCHEMA_OF_FOLDER.items()}


def faults(schema, content):
    part = etree.fromstring(content)
    # python-pptx's templates give axes negative ids, as PowerPoint itself does.
    for axis in part.iter("{*}axId", "{*}crossAx"):
        axis.set("val", axis.get("val").removeprefix("-"))
    schema.validate(part)
    return [error.message for error in schema.error_log]


@pytest.mark.parametrize("study, cohort", COHORTS)
def test_every_slide_notes_slide_and_chart_is_valid(schemas, tmp_path, study, cohort):
    calculator = api.model(study, cohort)
    patient = next(iter(calculator.study.examples.values()))
    api.export(calculator, tmp_path / "talk.pptx", patient=patient, notes={"Outcome": "Two lines,\n<one> & another"})
    with zipfile.ZipFile(tmp_path / "talk.pptx") as deck:
        parts = [(name, found[1]) for name in deck.namelist() if (found := re.fullmatch(r"ppt/(\w+)/\w+\.xml", name))]
        assert {folder for _, folder in parts} >= schemas.keys()
        assert [
            (name, fault)
            for name, folder in parts
            if folder in schemas
            for fault in faults(schemas[folder], deck.read(name))
        ] == []
