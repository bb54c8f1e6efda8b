"""The real Claude Code client, with a home of its own, talking to a scripted model."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.client.model import Model
from tests.support import ROOT

PREFIX = ROOT / ".client"  # `make test-client` installs the client, uv and uv's cache here
CLAUDE = PREFIX / "node_modules/.bin/claude"
_FLAGS = (
    *("-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"),
    *("--include-hook-events", "--permission-prompt-tool", "stdio", "--permission-mode", "default"),
)


@dataclass
class Turn:
    results: list = field(default_factory=list)  # the text of each tool call's result
    questions: list = field(default_factory=list)  # what the user was asked to permit
    hook_errors: list = field(default_factory=list)
    seen: str = ""  # by the model, in the end


class Client:
    def __init__(self, home, path=(), **variables):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "run: make test-client"
        self.home, self.model = home, Model()
        self.env = {
            "HOME": str(home),
            "PATH": os.pathsep.join([*map(str, path), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **{name: str(value) for name, value in variables.items()},
        }

    def run(self, *command, cwd):
        done = subprocess.run(command, cwd=cwd, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def session(self, project, *flags):
        """Yields a function that sends a prompt, and has the model take some steps."""
        self._trust(project)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen([CLAUDE, *_FLAGS, *flags], cwd=project, env=self.env, **pipes) as run:
            yield lambda prompt, *steps, allow=False: self._turn(run, prompt, steps, allow)
            run.communicate(timeout=60)

    def _trust(self, project):
        folder = self.env.get("CLAUDE_CONFIG_DIR", self.home)
        path = self.home / folder / ".claude.json"
        saved = json.loads(path.read_text("utf-8")) if path.exists() else {}
        saved.setdefault("projects", {}).setdefault(str(project), {})["hasTrustDialogAccepted"] = (
            True
        )
        path.write_text(json.dumps(saved), "utf-8")

    def _turn(self, process, prompt, steps, allow):
        def send(message):
            print(json.dumps(message), file=process.stdin, flush=True)

        turn, self.model.steps = Turn(), list(steps)
        send({"type": "user", "message": {"role": "user", "content": prompt}})
        for event in map(json.loads, process.stdout):
            if event["type"] == "result":
                turn.seen = self.model.seen()
                return turn
            if event["type"] == "control_request":
                turn.questions.append(json.dumps(event["request"], ensure_ascii=False))
                yes = {"behavior": "allow", "updatedInput": event["request"].get("input")}
                answer = yes if allow else {"behavior": "deny", "message": "The user said no."}
                response = {"subtype": "success", "request_id": event["request_id"]}
                send({"type": "control_response", "response": response | {"response": answer}})
            elif event["type"] == "user":
                turn.results += _results(event["message"]["content"])
            elif event.get("subtype") == "hook_response" and (
                event.get("exit_code") or event["stderr"]
            ):
                turn.hook_errors.append(event)
        raise AssertionError("the client ended in the middle of a turn")


def _results(content):
    blocks = [block for block in content if isinstance(block, dict) and "tool_use_id" in block]
    texts = (block["content"] for block in blocks)
    return [t if isinstance(t, str) else "".join(b.get("text", "") for b in t) for t in texts]
