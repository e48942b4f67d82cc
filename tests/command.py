"""The command in a process of its own, forked from one that has spent the seconds to import it."""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["cli.main", "builders.pipeline", "builders.evaluation.run"])


def forked(arguments, environment, cwd=None):
    with TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = _processes.Process(target=_main, args=[arguments, environment, cwd, outputs])
        process.start()
        process.join()
        return CompletedProcess(arguments, process.exitcode, *map(Path.read_text, outputs))


def _main(arguments, environment, cwd, outputs):
    from cli.main import main

    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd or ".")
    sys.argv = ["metaembed", *arguments]
    main()
