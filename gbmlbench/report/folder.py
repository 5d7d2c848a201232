"""Write a report over the last one: none of its old numbers stay, and nobody else's file is touched."""

import re
from collections.abc import Iterable
from pathlib import Path

from gbmlbench.errors import InputError
from gbmlbench.report.wording import listing

MANIFEST = ".report-files"
_OURS = re.compile(r"(tables/|figures/)?[\w-]+\.(html|json|md|tex|csv|svg|pdf)")


def replace_files(folder: Path, files: dict[str, bytes], keep: Iterable[Path]) -> None:
    """`keep` are the report's sources."""
    try:
        _replace(folder, files, {path.resolve() for path in keep})
    except OSError as error:
        raise InputError(f"{error.filename or folder}: cannot write the report: {error.strerror}") from None


def _replace(folder: Path, files: dict[str, bytes], sources: set[Path]) -> None:
    manifest = folder / MANIFEST
    listed = manifest.read_text(encoding="utf-8").split() if manifest.is_file() else []
    old = {name for name in listed if _OURS.fullmatch(name) and (folder / name).resolve() not in sources}
    if foreign := [name for name in files if name not in old and (folder / name).exists()]:
        raise InputError(f"{folder}: the report would overwrite {listing(foreign, 3)}; choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    _record(manifest, {*old, *files})  # First, so that an interrupted report can be written again.
    for name in old:
        (folder / name).unlink(missing_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    _record(manifest, files)


def _record(manifest: Path, names: Iterable[str]) -> None:
    draft = manifest.with_name(f"{MANIFEST}.new")
    draft.write_text("".join(f"{name}\n" for name in sorted(names)), encoding="utf-8")
    draft.replace(manifest)
