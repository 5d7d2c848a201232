"""Reports from results folders or CSV files of scores. See docs/reports.md."""

from gbmlbench.report.writing import Report, write_report

__all__ = ["Report", "write_report"]
