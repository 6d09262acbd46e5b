"""The parts of score.py."""


class ScoringError(Exception):
    """The set or the machine is at fault, so nothing is learnt about a patch."""
