"""The variables that restrict a child process to loopback. Installers must run without them."""

import json
from pathlib import Path

_HERE = Path(__file__).parent

GUARDS = {
    "PYTHONPATH": str(_HERE),
    "NODE_OPTIONS": f"--require {json.dumps(str(_HERE / 'loopback-only.cjs'), ensure_ascii=False)}",
}


def remove_guards(environ):
    return {name: value for name, value in environ.items() if name not in GUARDS}
