"""Cut the demo study down to a few patients, one endpoint and the default models."""

import sys
from pathlib import Path

from ruamel.yaml import YAML

path, yaml = Path(sys.argv[1]), YAML(typ="safe")
study = yaml.load(path)
study |= {"protocol": "sound", "feature_sets": ["ratio"]}
study["endpoints"] = {"recurrence": study["endpoints"]["recurrence"]}
for key in ("models", "stability"):
    study.pop(key, None)
for name, cohort in study["cohorts"].items():
    letter, count = ("D", 28) if cohort["role"] == "discovery" else ("V", 10)
    cohort["patients"] = f"{name}.txt"
    ids = [f"SYNTHETIC-{letter}{number + 1:03}" for number in range(count)]
    path.with_name(cohort["patients"]).write_text("\n".join(ids))
yaml.dump(study, path)
