from tests.drill import jobs
from voxloom.jobs.commands import JobCommand


class Command(JobCommand):
    job = jobs.drill
