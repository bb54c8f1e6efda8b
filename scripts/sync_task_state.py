#!/usr/bin/env python3
"""Apply a TaskCreated or TaskCompleted payload on stdin to its session's plan.md."""

from jp_enterprise_query.claude.hooks import apply_task
from jp_enterprise_query.cli.hook import serve

if __name__ == "__main__":
    serve(apply_task)
