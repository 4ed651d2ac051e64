"""Starting an agent from the command line."""

import argparse
import importlib
import logging
import os
import signal
import socket
import threading
from urllib.parse import urlsplit

from app.agent.client import Client
from app.core.errors import StartupError


def run(arguments: argparse.Namespace) -> int:
    key = os.environ.get("SANDOOK_TOKEN", "").strip().strip("\"'")
    if not key.isascii() or not key.isalnum():
        raise StartupError("Put the agent's key in SANDOOK_TOKEN. Admin > Agents makes one.")
    if urlsplit(arguments.url).scheme not in ("http", "https"):
        raise StartupError("The --url must begin with http:// or https://.")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From another thread, since the one that is interrupted may hold the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
    # Two agents on one computer must not be taken for one.
    name = f"{(arguments.name or socket.gethostname())[:100]} ({os.getpid()})"
    agent = importlib.import_module(f"app.agent.{arguments.kind}")
    agent.run(Client(arguments.url, key, stopping), name, arguments)
    return 0
