"""For the fork server: one small import loads the modules and tables that every child needs."""

import gc
import tempfile
from pathlib import Path

from tests.support import home_at, run, write_labelled

with tempfile.TemporaryDirectory() as folder:
    rows = write_labelled(Path(folder, "a.md"), [{"住所": "東京都港区芝1-1", "事業内容": "部品"}])
    run("company", "import", rows, "--data", folder, "--packed", env=home_at(folder))
    run("company", "unpack", "--data", folder, env=home_at(folder))
gc.freeze()  # or each child's collector would copy all these pages
