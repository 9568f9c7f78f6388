"""Found through PYTHONPATH by the suite's child processes. pip alone may reach out, to install."""

import os
import sys

import loopback_only

if not any(os.path.basename(word).startswith(("pip", "__pip")) for word in sys.orig_argv[:5]):  # noqa: PTH119
    loopback_only.install_guard()
