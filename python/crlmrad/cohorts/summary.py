"""The cohorts in a few lines, so that the user sees how the study was understood."""

from collections.abc import Iterator, Sequence

from crlmrad.cohorts.cohort import Cohort


def cohort_lines(cohorts: Sequence[Cohort]) -> Iterator[str]:
    """Each cohort's size, and each endpoint's events, competing events and horizon."""
    for cohort in cohorts:
        role = "internal test" if cohort.internal else cohort.role
        hospitals = cohort.groups["hospital"].nunique() if "hospital" in cohort.groups else 1
        yield f"{cohort.name} ({role}): {len(cohort.table)} patients" + (
            f" of {hospitals} hospitals" if hospitals > 1 else ""
        )
        for name, horizon in cohort.horizons.items():
            parts = [f"{cohort.table[f'{name}_event'].sum():.0f} events"]
            if f"{name}_competing" in cohort.table:
                parts.append(f"{cohort.table[f'{name}_competing'].sum():.0f} competing events")
            if horizon and cohort.role == "discovery":
                parts.append(f"risks are for {horizon:g} months")
            yield f"  {name}: {', '.join(parts)}"
