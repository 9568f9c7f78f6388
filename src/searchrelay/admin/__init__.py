"""Keys, settings, status and doctor, for the command line and the dsh card alike."""

from searchrelay.admin.api import Admin
from searchrelay.settings.errors import ConfigError

__all__ = ["Admin", "ConfigError"]
