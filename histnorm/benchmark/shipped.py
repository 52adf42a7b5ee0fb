"""Where the workflow, its default config and the reference results are, in this installation."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has them inside the package, and a checkout beside it.
ROOT = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent
REFERENCE = ROOT / "results" / "reference"
RULES = str(ROOT / "workflow" / "rules" / "main.smk")  # every working copy's Snakefile imports this
