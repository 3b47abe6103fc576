"""Makes a manifest for a folder that has none, from a manifest of format 1 and from the files themselves."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reportgen.publish.cache.digests import file_digest
from reportgen.publish.cache.store import Cache
from reportgen.publish.names import MANIFEST
from reportgen.publish.output.manifest import Manifest, ManifestEntry, folder_hashes, name_hash
from reportgen.publish.output.recognition import recognised_in


def adopted(folder: Path, cache: Cache) -> Manifest:
    manifest, recognised = Manifest(folder, {}), recognised_in(folder)
    if (folder / MANIFEST).is_file():
        manifest.entries = _format_1((folder / MANIFEST).read_bytes(), folder)
    elif text := cache.load(("ledger", os.path.realpath(folder))):
        # Format 1 was cached for a folder of plain documents, which may since have been emptied and refilled.
        for stem, entry in _format_1(text, folder).items():
            ours = {
                name_hash(name): entry.files[name_hash(name)]
                for name in manifest.present(entry)
                if name in recognised or file_digest(folder / name) == entry.files[name_hash(name)]
            }
            manifest.entries[stem] = replace(entry, files=ours)
    listed = {stem for stem, entry in manifest.entries.items() if entry.files}
    for name, origin in recognised.items():
        stem = name_hash(origin.stem)
        if stem not in listed and not manifest.owner(name) and (seen := file_digest(folder / name)):
            entry = manifest.entries.get(stem, ManifestEntry(origin.kind, origin.solutions, "", {}))
            files, folders = entry.files | {name_hash(name): seen}, {*entry.folders, *folder_hashes([name])}
            manifest.entries[stem] = ManifestEntry(origin.kind, origin.solutions, "", files, sorted(folders))
    return manifest


def _format_1(text: str | bytes, folder: Path) -> dict[str, ManifestEntry]:
    """Read a manifest of format 1. It names no sources, and any of its files may be one subfolder down."""
    folders = sorted(name_hash(path.name) for path in folder.glob("*_files"))
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        return {
            stem: ManifestEntry(
                entry["kind"], entry["solutions"], entry["edition"], dict(entry["files"]), folders
            )
            for stem, entry in json.loads(text).items()
        }
    return {}
