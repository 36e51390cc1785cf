"""What must never appear in a message or a result."""

import json

import SimpleITK as sitk

from crlmrad import read_image
from crlmrad.imaging.cases import find_cases, list_structures
from crlmrad.imaging.regions import load_regions
from crlmrad.study.structures import Structures
from imaging import phantoms as ph

TRUTH = ph.phantom()


def test_nothing_identifying_is_reported(tmp_path, capfd):
    masks = TRUTH.masks | {"Tumor SYNTHETICA_19510203": ph.like(TRUTH.ct, TRUTH["Liver"] & False)}
    for patient in ("good", "gap", "two", "unnamed", "cut", "unlinked"):
        slices = ph.ct_slices(TRUTH.ct, PatientID=patient, SeriesDescription="Exemplum portal")
        files = [ph.seg(masks, slices, SeriesDescription="Exemplum"), *slices]
        if patient == "gap":
            del files[5]
        if patient == "two":
            files.append(ph.rtstruct(masks, slices))
        if patient in ("unnamed", "unlinked"):
            files[0] = ph.seg(masks, ph.ct_slices(TRUTH.ct, PatientID=patient))
            files[0].SegmentSequence[0].SegmentLabel = "Liver" + "s" * (patient == "unnamed")
        folder = tmp_path / f"Synthetica_Exemplum_{patient}"
        for number, path in enumerate(ph.save(folder, *files)):
            if patient == "cut" and number == 3:
                path.write_bytes(path.read_bytes()[:-2000])
            path.rename(folder / (f"Exemplum{number}.dcm" if number else "19510203.dcm"))
    cases, problems = find_cases(tmp_path, Structures())
    assert {problem.patient for problem in problems} == {"gap", "two", "unnamed", "unlinked"}
    said = [*problems, list_structures(tmp_path)]
    for case in cases:
        said += [json.dumps(case.recipe), case.acquisition]
        try:
            regions = load_regions(case)
            said += [regions.warnings, regions.image]
        except ValueError as error:
            said.append(error)
    text = " ".join(map(str, [*said, *capfd.readouterr()])).lower()
    assert "damaged" in text
    assert "'tumor *_*' is empty" in text
    for secret in ("synthetica", "exemplum", "19510203", "acc998877", "1.2.3.4", "1.2.826"):
        assert secret not in text


def test_names_and_dates_in_listed_paths_are_hidden(tmp_path):
    name = "SYNTHETICA^exemplum_19510203_03.02.1951_Liver"
    masks = TRUTH.masks | {name: TRUTH.masks["Liver"][:, :, 2]}
    table = ph.write_table(tmp_path / "synthetica", TRUTH.ct, masks, lesions=name)
    assert ph.refusal_of(table).startswith("P1, *^*_*_*_Liver.nrrd: It has 2 dimensions")
    (table.parent / f"{name}.nrrd").unlink()
    assert ph.refusal_of(table).startswith("P1, *^*_*_*_Liver.nrrd: No mask file")


def test_fields_that_a_converter_copied_are_dropped(tmp_path):
    ct = sitk.Image(TRUTH.ct)
    ct.SetMetaData("0010|0010", "Synthetica^Exemplum")
    sitk.WriteImage(ct, tmp_path / "ct.nrrd")
    assert read_image(tmp_path / "ct.nrrd").GetMetaDataKeys() == ()
