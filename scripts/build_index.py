#!/usr/bin/env python3
"""The same as `company build`."""

from jp_enterprise_query.cli.app import new_app, run
from jp_enterprise_query.cli.loading import build

if __name__ == "__main__":
    app = new_app()
    app.command()(build)
    run(app, "build_index.py")
