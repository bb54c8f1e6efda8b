"""A command in a process of its own, forked from one that has already loaded the package."""

import ctypes
import multiprocessing
import os
import signal
import sys
from contextlib import chdir
from subprocess import CompletedProcess

from tests.support import ON_WINDOWS, ROOT, run

_PROCESSES = multiprocessing.get_context("spawn" if ON_WINDOWS else "forkserver")


def run_forked(prepare, *command):
    """`run`, in a process that calls `prepare` first. The exit code is not checked."""
    if not ON_WINDOWS:
        _start_the_server()
    ours, theirs = _PROCESSES.Pipe(duplex=False)
    process = _PROCESSES.Process(target=_child, args=(prepare, command, dict(os.environ), theirs))
    process.start()
    theirs.close()
    try:
        streams = ours.recv()
    except EOFError:  # it was killed
        streams = "", ""
    process.join()
    return CompletedProcess(command, process.exitcode, *streams)


def _start_the_server():
    from multiprocessing import forkserver

    _PROCESSES.set_forkserver_preload(["tests.cli.warmed_up"])
    with chdir(ROOT):  # where it finds tests/
        forkserver.ensure_running()


def _child(prepare, command, environment, pipe):
    os.environ.clear()
    os.environ.update(environment)
    prepare()
    done = run(*command, code=None)
    pipe.send((done.stdout, done.stderr))
    sys.exit(done.returncode)


def signal_at(how, event, part, count):
    """Send this process a signal at the nth system call of a kind on a kind of file."""
    seen = []

    def watch(name, arguments):
        if name == event and part in str(arguments[0]).replace(os.sep, "/"):
            seen.append(name)
            if len(seen) == count:
                signal.raise_signal(signal.SIGINT) if how == "ctrl-c" else os.kill(os.getpid(), 9)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(watch)


def heed_permissions():
    """Root ignores them until it gives up its capabilities."""
    if os.geteuid() == 0:
        version_3, none = (ctypes.c_uint32 * 2)(0x20080522), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(version_3, none) == 0


def limit_file_size(room):
    import resource

    sys.dont_write_bytecode = True  # Python would keep a truncated .pyc
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
