"""Forward-only migrations: migrations/NNNN_name.sql sets user_version to NNNN."""

import sqlite3
from pathlib import Path

from peewee import DatabaseError

from app.core import clock
from app.core.errors import StartupError
from app.store import blobs, room
from app.store.db import db
from app.store.folder import folder

MIGRATIONS = Path(__file__).with_name("migrations")


def _scripts() -> dict[int, Path]:
    return {int(path.name[:4]): path for path in sorted(MIGRATIONS.glob("*.sql"))}


def expected_version() -> int:
    return max(_scripts())


def current_version() -> int:
    return int(db.execute_sql("PRAGMA user_version").fetchone()[0])


def migrate() -> None:
    try:
        with folder.lock("migration"):
            _apply_missing(current_version())
    except (DatabaseError, sqlite3.DatabaseError) as error:
        reason = "its disk is full" if room.is_exhausted() else error
        raise StartupError(f"The database {folder.database} cannot be opened: {reason}.") from error


def _apply_missing(version: int) -> None:
    if version > expected_version():
        raise StartupError(
            f"The archive in {folder.root} was written by a newer Sandook (format {version}, "
            f"this one knows {expected_version()}); upgrade Sandook to open it."
        )
    if version == 0 and blobs.any_stored():
        raise StartupError(
            f"{folder.root} holds documents but its database is missing or empty; "
            f"put {folder.database.name} back from a backup."
        )
    missing = {number: path for number, path in _scripts().items() if number > version}
    if missing and version > 0:
        snapshot = folder.backups / f"before-upgrade-from-{version}-{clock.now()}.db"
        snapshot.unlink(missing_ok=True)
        db.execute_sql("VACUUM INTO ?", (str(snapshot),))
    connection = db.connection()
    for number, path in missing.items():
        script = path.read_text(encoding="utf-8")
        try:
            connection.executescript(
                f"BEGIN IMMEDIATE;\n{script}\nPRAGMA user_version = {number};\nCOMMIT;"
            )
        except sqlite3.DatabaseError:
            connection.rollback()
            raise
