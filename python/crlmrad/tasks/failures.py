"""Failures of the machine, as against those of the input."""


class WorkerLostError(RuntimeError):
    """A task could not finish because its worker, or the scheduler, died."""


class RenderError(RuntimeError):
    """R or Quarto stopped with an error."""
