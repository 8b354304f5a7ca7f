"""Pictures of runs and sweeps. Each plot draws on `ax=`, or a new figure, and returns the axes."""

from mistakebound.plot.boundaries import boundary
from mistakebound.plot.counts import cumulative, per_pass
from mistakebound.plot.figures import (
    REPORT_FILES,
    check_suffix,
    report_figures,
    run_figure,
    save_report,
    save_run,
)
from mistakebound.plot.proofs import proof
from mistakebound.plot.sweeps import against_bound, spread
from mistakebound.plot.weights import weight_path

__all__ = [
    "REPORT_FILES",
    "against_bound",
    "boundary",
    "check_suffix",
    "cumulative",
    "per_pass",
    "proof",
    "report_figures",
    "run_figure",
    "save_report",
    "save_run",
    "spread",
    "weight_path",
]
