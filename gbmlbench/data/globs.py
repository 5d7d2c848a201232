"""Turn an entry whose `path` is a pattern into one entry for each file."""

import glob
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gbmlbench.errors import SettingError


def expand(label: str, settings: Mapping[str, Any], base: Path) -> dict[str, Mapping[str, Any]]:
    """Settings by label. In the label, `folds` and `test`, a `*` stands for the name of each file."""
    path = settings.get("path")
    if not isinstance(path, str | Path) or not glob.has_magic(str(path)) or (base / path).exists():
        return {label: settings}
    pattern = os.path.expanduser(path)  # noqa: PTH111 (Path's raises on a name like ~$data.csv)
    files = sorted(glob.glob(pattern, root_dir=base, recursive=True))  # noqa: PTH207 (it may be absolute)
    if not files:
        raise SettingError("path", f"no file matches {base / pattern}")
    entries: dict[str, Mapping[str, Any]] = {}
    for file in files:
        name = _name(pattern, file)
        own_label = label.replace("*", name) if "*" in label else f"{label}-{name}"
        if own_label in entries:
            raise SettingError("path", f"{entries[own_label]['path']} and {file} would both be {own_label!r}")
        beside = {
            key: value for key in ("folds", "test") if isinstance(value := settings.get(key), str | Path)
        }
        entries[own_label] = {
            **settings,
            **{key: str(value).replace("*", name) for key, value in beside.items()},
            "path": file,
        }
    return entries


def _name(pattern: str, file: str) -> str:
    """What a pattern's only `*` matched, or else the file's stem."""
    before, star, after = pattern.partition("*")
    matched = re.fullmatch(f"{re.escape(before)}(.+){re.escape(after)}", file) if star and after else None
    return matched[1] if matched else Path(file).stem
