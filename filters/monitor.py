"""Score the models of a TOML file on its gold corpora, for cron. Prints nothing when all is well."""

import argparse
from datetime import UTC, datetime

from genepipe.core.atomic import atomic_write
from genepipe.core.receipts import replacing_own
from genepipe.errors import GenepipeError
from genepipe.filters.cli import FAILED, GATE_FAILED, describe, say
from genepipe.filters.progress import progress
from genepipe.monitoring import config, report
from genepipe.monitoring.history import ACCEPTED, History, locked
from genepipe.monitoring.run import Failure, Result
from genepipe.monitoring.run import run as run_checks


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="FILE.toml", help="the models, the corpora and their floors")
    parser.add_argument("--accept", action="store_true", help="take a significant drop as the new standard")


def run(args: argparse.Namespace) -> int:
    settings = config.load(args.config)
    results: list[Result] = []
    failures: list[str] = []
    with locked(settings.history), progress(" scores") as advance:
        history = History(settings.history)
        for outcome in run_checks(settings, history, accept=args.accept):
            if isinstance(outcome, Failure):
                failures.append(f"{outcome.subject}: {describe(outcome.error)}")
                say("monitor", failures[-1])
            else:
                results.append(outcome)
                for message in outcome.messages:
                    say("monitor", f"{outcome.model} on {outcome.corpus}: {message}")
            advance(1)
        history.save()
        page = report.render(results, failures, history, datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"))
        try:
            with replacing_own(settings.report, report.HEAD.encode()), atomic_write(settings.report) as stream:
                stream.write(page.encode(errors="backslashreplace"))
        except (GenepipeError, OSError) as error:  # an alarm keeps its status
            failures.append(describe(error))
            say("monitor", failures[-1])
    if any(result.verdict != ACCEPTED for result in results):
        return GATE_FAILED
    return FAILED if failures else 0
