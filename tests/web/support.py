"""A running `company serve`, and requests to it without a browser."""

import os
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import requests

from tests.support import BIN


class Served(requests.Session):
    def __init__(self, process, address):
        super().__init__()
        self.process, self.address, self.trust_env = process, address, False
        self.home, _, self.key = address.partition("/?key=")
        self.port = urlsplit(address).port
        self.get(f"/?key={self.key}")

    def request(self, method, url, **options):
        return super().request(method, self.home + url, **{"timeout": 120, **options})

    def stop(self):
        """Returns all that it printed after its address."""
        self.process.kill()
        return "".join(self.process.communicate())


@contextmanager
def serving(*arguments, env=None):
    command = [BIN / "company", "serve", "--port", "0", "--no-browser", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    variables = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    with subprocess.Popen(command, env=variables, **streams) as process:
        try:
            with Served(process, process.stdout.readline().strip()) as served:
                yield served
        finally:
            process.kill()
