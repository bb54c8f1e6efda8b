#!/usr/bin/env python3
"""The same as `company convert`."""

from jp_enterprise_query.cli.app import App, run
from jp_enterprise_query.cli.loading import convert

if __name__ == "__main__":
    app = App()
    app.add()(convert)
    run(app, "convert_raw.py")
