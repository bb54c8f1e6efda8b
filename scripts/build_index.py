#!/usr/bin/env python3
"""The same as `company build`."""

from jp_enterprise_query.cli.app import App, run
from jp_enterprise_query.cli.loading import build

if __name__ == "__main__":
    app = App()
    app.add()(build)
    run(app, "build_index.py")
