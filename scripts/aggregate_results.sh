#!/bin/sh
# Merges saved results by corporate number: aggregate_results.sh union|intersection|difference FILE...
root=$(dirname "$(readlink -f "$0")")/..
python="$root/.venv/bin/python"
[ -x "$python" ] || python=python3
PYTHONPATH="$root/tools" exec "$python" -P -c 'from jp_enterprise_query.cli.aggregate import main; main()' "$@"
