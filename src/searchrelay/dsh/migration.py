"""The card's access to the importer and the installer, which the bridge does not import."""

from searchrelay.admin import Admin
from searchrelay.dsh import importer
from searchrelay.dsh.install import installer
from searchrelay.dsh.install.profiles import get_dsh_home


class DshMigration:
    """Implements the bridge's `Migration` protocol on the files under DSH_HOME."""

    def list_pending_plugins(self, admin: Admin) -> tuple[str, ...]:
        legacy = importer.discover_legacy_config(get_dsh_home())
        return legacy.plugins if legacy and importer.is_import_pending(legacy, admin) else ()

    def import_config(self, admin: Admin) -> importer.ImportReport:
        return importer.import_config(importer.discover_legacy_config(get_dsh_home()), admin)

    def restore_routing(self) -> tuple[str, ...]:
        return installer.restore_routing(get_dsh_home()).changes
