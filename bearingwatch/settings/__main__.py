"""`python -m bearingwatch.settings`, run in the checkout, brings `docs/settings.md` up to date."""

from pathlib import Path

from bearingwatch.settings.reference import with_current_tables

if __name__ == "__main__":
    page = Path("docs/settings.md")
    page.write_text(with_current_tables(page.read_text(encoding="utf-8")), encoding="utf-8")
