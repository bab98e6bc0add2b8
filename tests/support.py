"""Running genepipe as a user does."""

import subprocess
import sys

GENEPIPE = [sys.executable, "-m", "genepipe"]


def run(*arguments, stdin=b"", **options):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    return subprocess.run([*GENEPIPE, *map(str, arguments)], input=data, capture_output=True, timeout=300, **options)


def output(*arguments, stdin=b"", **options):
    """The bytes that a command prints, which must succeed."""
    done = run(*arguments, stdin=stdin, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def failure(*arguments, stdin=b"", status=1, **options):
    """The one line that a command prints as it fails with `status`."""
    done = run(*arguments, stdin=stdin, **options)
    message = done.stderr.decode()
    assert done.returncode == status, message
    assert message.count("\n") == 1, message
    return message
