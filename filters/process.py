"""What a process must cope with before any command can: signals, and closed standard streams."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_ENDINGS = (signal.SIGTERM, signal.SIGHUP)
_GRACE_SECONDS = 10  # a stalled pipe must not keep a stopped process alive


class _Stopped(KeyboardInterrupt):
    pass


def _stop(number: int, frame: object) -> None:
    _replace(_stop, signal.SIG_IGN)  # `timeout` and a closing terminal both send theirs twice
    signal.alarm(_GRACE_SECONDS)
    raise _Stopped(signal.Signals(number).name)


def _replace(old: "signal._HANDLER", new: "signal._HANDLER") -> None:
    for number in _ENDINGS:
        if signal.getsignal(number) == old:
            signal.signal(number, new)


os.register_at_fork(after_in_child=lambda: _replace(_stop, signal.SIG_DFL))


@contextmanager
def stopping_tidily() -> Iterator[None]:
    """SIGTERM and SIGHUP end the process only after its outputs are marked as cut or removed. `nohup` still holds."""
    _replace(signal.SIG_DFL, _stop)
    try:
        yield
    except _Stopped as stopped:
        number = signal.Signals[str(stopped)]
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        raise
    finally:
        _replace(_stop, signal.SIG_DFL)


def fill_closed_streams() -> None:
    """Otherwise the next files to be opened would take their numbers. Input and output still fail if they are used."""
    for name, mode, flags in (("stdin", "r", os.O_WRONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY)):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode, errors="backslashreplace"))
