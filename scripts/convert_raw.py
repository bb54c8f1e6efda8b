#!/usr/bin/env python3
"""The same as `company convert`."""

from jp_enterprise_query.cli.app import new_app, run
from jp_enterprise_query.cli.loading import convert

if __name__ == "__main__":
    app = new_app()
    app.command()(convert)
    run(app, "convert_raw.py")
