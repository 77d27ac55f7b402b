"""Where models and downloaded data are kept."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """$DIALOGKIT_HOME, else the platform's user data folder. It may not exist yet."""
    chosen = os.environ.get("DIALOGKIT_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("dialogkit", appauthor=False)
