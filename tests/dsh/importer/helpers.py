import json

from searchrelay.dsh.importer import discover_legacy_config, import_config

# Every made-up key holds this, so one search tells whether any has leaked.
MARK = "zq9"
A, B, C, D = (f"key-{MARK}-{letter}" for letter in "abcd")

WEB = "profiles/web/cordis.patch.yml"
KEYS = "plugins/sousuo/keys"
STATE = "plugins/sousuo/state.json"
SETTINGS = "storages/sousuo/settings.json"


class LegacyHome:
    """A dsh directory with the legacy plugins' files, and the searchrelay to import it into."""

    def __init__(self, directory, admin):
        self.directory = directory
        self.admin = admin

    def write_file(self, name, content):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write_free_patch(self, file=WEB, **config):
        return self.write_file(file, [{"id": "web-search-free", "config": config}])

    def write_sousuo_patch(self, file=WEB, **config):
        return self.write_file(file, [{"insert": [{"id": "sousuo", "config": config}]}])

    def run_import(self, profile=None):
        """Import, and check what holds of every import: no key shown, no old file changed."""
        before = self._snapshot_files()
        legacy = discover_legacy_config(self.directory, profile)
        report = import_config(legacy, self.admin)
        assert MARK not in f"{legacy!r} {legacy.errors} {report}".lower()
        assert self._snapshot_files() == before
        return report

    def get_keys(self, engine):
        return [
            key.secret for key in self.admin.runtime.loader.get_current().get_instance(engine).keys
        ]

    def _snapshot_files(self):
        files = (path for path in self.directory.rglob("*") if path.is_file())
        return {p: (p.read_bytes(), p.stat().st_mode, p.stat().st_mtime_ns) for p in files}


def has_line_with(lines, *words):
    return any(all(word in line for word in words) for line in lines)
