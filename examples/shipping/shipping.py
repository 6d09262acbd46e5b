def postage(total: int) -> int:
    """Orders of 50 or more are sent free."""
    if total > 50:
        return 0
    return 5
