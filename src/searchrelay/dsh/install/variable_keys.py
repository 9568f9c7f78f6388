"""Keys that exist only in variables. The child gets no such variable, so they must be stored."""

from searchrelay.settings import AppPaths, key_edits
from searchrelay.settings.keys import FROM_FILE
from searchrelay.settings.loader import load_config

COPY_COMMAND = "dsh install --copy-keys"


class VariableKeys:
    """Only for engines in use, so that the model's DEEPSEEK_API_KEY is not copied."""

    def __init__(self, paths: AppPaths) -> None:
        self._paths = paths
        in_use = (each for each in load_config(paths)[0].instances if each.in_use)
        self._keys = [(i.id, key) for i in in_use for key in i.keys if key.origin != FROM_FILE]
        self.variables = list(dict.fromkeys(key.origin for _, key in self._keys))
        self.warning = f"In dsh, searchrelay will not see the keys in {', '.join(self.variables)}."

    def store_keys(self) -> None:
        for engine, key in self._keys:
            key_edits.add_keys(self._paths, engine, key.secret)
