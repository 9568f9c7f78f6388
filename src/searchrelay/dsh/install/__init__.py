"""Installs, checks and uninstalls the dsh plugin."""

from searchrelay.dsh.install.checks import check_profiles

__all__ = ["check_profiles"]
