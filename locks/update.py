"""Write this platform's locks, and renv.lock, from the environment that runs this script."""

import json
import subprocess
import sys
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# `run` installs these two itself, after the rest.
UNLOCKED = {"crlmrad", "pyradiomics"}
SNAPSHOT = """
options(renv.lockfile.version = 1, repos = character())
lock <- renv::lockfile_create(type = "explicit", libpaths = .Library, prompt = FALSE, force = TRUE)
lock$R$Repositories <- NULL
lock$Packages <- lapply(lock$Packages, function(record) {
  c(record[c("Package", "Version")], Source = "Repository", Repository = "CRAN")
})
renv::lockfile_write(lock, "renv.lock")
"""


def main() -> None:
    records = [json.loads(file.read_bytes()) for file in Path(sys.prefix).glob("conda-meta/*.json")]
    [platform] = {record["subdir"] for record in records} - {"noarch"}
    from_conda = {Path(file).parent.name for record in records for file in record["files"]}
    from_pip = [
        metadata.Distribution.at(folder)
        for folder in Path(sys.prefix).glob("lib/python3.??/site-packages/*.dist-info")
        if folder.name not in from_conda
    ]
    locks = {
        "conda.txt": [f"{r['name']}={r['version']}={r['build']}" for r in records],
        "pip.txt": [f"{d.name}=={d.version}" for d in from_pip if d.name not in UNLOCKED],
    }
    (ROOT / "locks" / platform).mkdir(exist_ok=True)
    for name, lines in locks.items():
        (ROOT / "locks" / platform / name).write_text(
            "\n".join(sorted(lines, key=str.lower)) + "\n"
        )
    subprocess.run(["Rscript", "-e", SNAPSHOT], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
