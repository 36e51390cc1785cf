"""`crlmrad maps`: feature maps as NIfTI files, which a viewer lays over the CT."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import SimpleITK as sitk

import crlmrad
from crlmrad.errors import InputError, Problem, stop_on_errors
from crlmrad.extraction.livers import with_livers
from crlmrad.extraction.patients import refusal, usable_engine
from crlmrad.extraction.provenance import extraction_record
from crlmrad.extraction.region_files import patient_folder
from crlmrad.features.maps.choice import map_names, matching, needs_pyradiomics, without_shape
from crlmrad.features.maps.volumes import each_map
from crlmrad.features.sets import IN_THE_LIVER
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import Case, find_cases
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.regions import Regions, load_regions
from crlmrad.messages import suggestion
from crlmrad.results.csv_files import write_problems
from crlmrad.results.folder import ResultsFolder, open_results
from crlmrad.results.record import write_record
from crlmrad.results.schema import FORMAT_VERSION
from crlmrad.study.measurement import LiverDrawing
from crlmrad.study.structures import Structures
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.stopwatch import Stopwatch

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """Which maps to make: those of `extraction` that fit any of `patterns`, or else all."""

    extraction: Extraction
    patterns: Sequence[str] = ()
    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.engine == "fast":
            matching(self.patterns, map_names(without_shape(self.extraction)))
        else:
            usable_engine(self.extraction, self.engine)

    @property
    def engine(self) -> str:
        return "pyradiomics" if needs_pyradiomics(without_shape(self.extraction)) else "fast"

    def write(self, image: sitk.Image, mask: sitk.Image | Mask, folder: Path) -> int:
        """Write one region's maps as `<feature>.nii.gz`, and return how many they are."""
        written = 0
        for name, made in each_map(image, mask, self.extraction, self.patterns, self.jobs):
            folder.mkdir(parents=True, exist_ok=True)
            sitk.WriteImage(made, folder / f"{name}.nii.gz")
            written += 1
        return written


def map_mask(image: sitk.Image, mask: sitk.Image, out: Path, request: Request) -> int:
    """Write the maps of one mask to `out`, and return their number."""
    clock = Stopwatch()
    with open_results(out, "maps") as folder, Runner(folder.cache, request.jobs, None) as runner:
        with clock.stage("maps"):
            written = request.write(image, mask, folder.staging)
        _publish(folder, request, clock, runner)
    return written


def map_patients(
    images: Path,
    out: Path,
    request: Request,
    *,
    region: str = "lmax",
    patients: Sequence[str] = (),
    structures: Structures | None = None,
    drawing: LiverDrawing | None = None,
) -> tuple[int, list[Problem]]:
    """Write the maps of `region` to `out/patient-<id>/<region>/`. Returns their number too."""
    structures = structures or Structures()
    known = ["lmax", "lesions", *IN_THE_LIVER, *structures.others]
    if region not in known:
        raise InputError(f"--region: no region is called {region!r}. {suggestion(region, known)}")
    cases, problems = _chosen(*find_cases(images.absolute(), structures), patients)
    written, clock = 0, Stopwatch()
    with open_results(out, "maps") as folder, Runner(folder.cache, request.jobs, None) as runner:
        cases = with_livers({"": cases}, drawing or LiverDrawing(), runner)[""]
        runner.release_workers()
        for number, case in enumerate(cases, start=1):
            log.info("Mapping patient %d of %d", number, len(cases))
            place = folder.staging / patient_folder(case.patient)
            try:
                with clock.stage("maps"):
                    written += _map_case(case, region, request, place, problems)
            except InputError as error:
                shutil.rmtree(place, ignore_errors=True)
                problems.append(refusal(case, error))
        if not written:
            raise InputError("\n- ".join([f"No map was made from {images}.", *map(str, problems)]))
        write_problems(problems, folder.staging / "problems.csv")
        _publish(folder, request, clock, runner)
    return written, problems


def _chosen(
    cases: list[Case], problems: list[Problem], patients: Sequence[str]
) -> tuple[list[Case], list[Problem]]:
    """The cases and problems of `patients`, or of everyone."""
    stop_on_errors(problems)
    found = [one.patient for one in cases] + [one.patient for one in problems]
    if absent := [patient for patient in patients if patient not in found]:
        raise InputError(
            f"--patient: nobody is called {absent[0]!r}. {suggestion(absent[0], found)}"
        )
    kept = {*(patients or found), ""}
    return [c for c in cases if c.patient in kept], [p for p in problems if p.patient in kept]


def _map_case(
    case: Case, region: str, request: Request, place: Path, problems: list[Problem]
) -> int:
    regions, written = load_regions(case, [region]), 0
    warnings = list(regions.warnings)
    for name, mask in _masks(regions, region):
        try:
            written += request.write(regions.image, mask, place / name)
        except InputError as error:
            if region != "lesions":
                raise
            shutil.rmtree(place / name, ignore_errors=True)
            warnings.append(f"{name} has no maps. {error}")
    problems += [Problem(patient=case.patient, severity="warning", problem=w) for w in warnings]
    return written


def _masks(regions: Regions, region: str) -> Iterator[tuple[str, Mask]]:
    if region == "lesions":
        yield from ((f"lesion-{n}", mask) for n, mask in enumerate(regions.lesions, start=1))
    elif region in regions.masks and regions.masks[region].count:
        yield region, regions.masks[region]
    elif region in IN_THE_LIVER and regions.liver is None:
        raise InputError(f"The {region} needs a liver. Give --liver NAME or --segment-liver.")
    else:
        raise InputError(f"The patient has no {region}.")


def _publish(folder: ResultsFolder, request: Request, clock: Stopwatch, runner: Runner) -> None:
    record = {
        "format_version": FORMAT_VERSION,
        "versions": {"crlmrad": crlmrad.__version__},
        "extraction": extraction_record(request.extraction, request.engine, agreement=None),
        "voxelSetting": request.extraction.parameters.voxelSetting.model_dump(),
    }
    write_record(record, folder.staging, clock, runner)
    folder.publish()
    folder.drop_unreached(runner)
