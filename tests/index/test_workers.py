import subprocess
import sys
from operator import neg

import pytest

from jp_enterprise_query import CompanyError
from jp_enterprise_query.index import workers
from tests.support import write_labelled


@pytest.mark.parametrize("lanes", [0, 2])
def test_results_come_in_the_order_of_the_jobs(lanes):
    jobs = ((n % 2, n) for n in range(50))
    assert list(workers.run(neg, jobs, lanes)) == [-n for n in range(50)]


def test_a_bug_in_a_worker_is_reported_as_what_it_is():
    with pytest.raises(CompanyError, match=r"fault in this program: TypeError") as raised:
        list(workers.run(neg, [(0, "text")], 1))
    assert "memory" not in str(raised.value)


def test_a_script_needs_no_main_guard(tmp_path):
    write_labelled(tmp_path / "list.md", [{"備考": "x" * 1000}] * 300)
    script = "import jp_enterprise_query as q\nprint(q.import_files('data', 'list.md').written)\n"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b"300"], done.stderr
