"""The parts of real.py."""


class Unfit(Exception):
    """A commit cannot serve as a bug. The message says why."""

    def __init__(self, message: str, is_sound: bool = False):
        super().__init__(message)
        # Whether the project could be set up and passed its tests, so that only this commit is out.
        self.is_sound = is_sound
