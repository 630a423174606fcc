"""The fresh process in which a worker runs a job, and then any siblings that need the same model."""

import functools
import os
import sys
import threading

import django

from voxloom.jobs.processes import MARK, kill_tree


def main() -> None:
    end = functools.partial(kill_tree, os.environ[MARK])
    # The worker holds the other end of this pipe, so it closes however the worker ends.
    lifeline = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    def follow_the_worker() -> None:
        os.read(lifeline, 1)
        end()

    threading.Thread(target=follow_the_worker, daemon=True).start()
    django.setup()
    from voxloom.jobs.claiming import claim
    from voxloom.jobs.models import Run, Worker
    from voxloom.jobs.running import run_claimed
    from voxloom.jobs.wording import EXPECTED, explain

    try:
        run = Run.objects.running().filter(process=os.environ[MARK]).first()
        while run:
            run_claimed(run, on_lost=end)
            worker = Worker.objects.filter(pk=str(run.worker)).first()
            run = claim(worker, run.queue, sibling=run) if worker and run.model else None
    except EXPECTED as error:
        sys.exit(explain(error))


if __name__ == "__main__":
    main()
