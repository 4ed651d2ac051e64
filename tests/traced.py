"""`sandook`, noting in a file what it is in the middle of, and with no patience for scanners.

Usage: traced.py TRACE PYTHON -I -m app.main ARGUMENTS
"""

import os
import sys
from functools import wraps

from app import main
from app.ops import (
    backup_writing,
    collecting,
    folder_files,
    folder_polling,
    ingest,
    page_tools,
    purging,
)
from app.reader import reading
from app.store import unused_blobs
from app.store.search import indexing

ACTIVITIES = {
    "upload": [(ingest, "ingest")],
    "intake": [(folder_files, "take"), (folder_files, "remove")],
    "ocr": [(reading, "_scan"), (reading, "_write_searchable")],
    "edit": [(page_tools, "rotate")],
    "deletion": [(purging, "delete_for_good"), (unused_blobs, "_remove"), (indexing, "scrub")],
    "backup": [(backup_writing, "write_to")],
    "gc": [(collecting, "collect")],
}


def traced(function, activity, trace):
    @wraps(function)
    def call(*arguments, **options):
        os.write(trace, f"+{activity}\n".encode())
        try:
            return function(*arguments, **options)
        finally:
            os.write(trace, f"-{activity}\n".encode())

    return call


if __name__ == "__main__":
    trace = os.open(sys.argv[1], os.O_WRONLY | os.O_APPEND)
    for activity, places in ACTIVITIES.items():
        for module, name in places:
            setattr(module, name, traced(getattr(module, name), activity, trace))
    folder_polling._STILL_SECONDS = folder_polling.SETTLED_SECONDS = 0
    del sys.argv[1 : sys.argv.index("app.main") + 1]
    main.main()
