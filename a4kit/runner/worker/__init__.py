"""Run a student's functions in another process. Inputs go in, and only plain data comes out."""

from a4kit.runner.worker.launcher import Launcher, local_launcher
from a4kit.runner.worker.outcomes import Failed, Frame, Limits, Opaque, Returned, WorkerFault
from a4kit.runner.worker.plan import Mending
from a4kit.runner.worker.session import Call, Worker

__all__ = [
    "Call",
    "Failed",
    "Frame",
    "Launcher",
    "Limits",
    "Mending",
    "Opaque",
    "Returned",
    "Worker",
    "WorkerFault",
    "local_launcher",
]
