"""`python -m dashboards` writes `provisioning/` anew."""

import shutil
from pathlib import Path

from dashboards.source.provisioning import provisioning_files
from dashboards.source.runbook import runbook_page

_FOLDER = Path(__file__).parent / "provisioning"

files = {_FOLDER / name: text for name, text in provisioning_files().items()}
files[_FOLDER.parents[1] / "docs" / "runbook.md"] = runbook_page()
shutil.rmtree(_FOLDER, ignore_errors=True)
for path, text in files.items():
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
