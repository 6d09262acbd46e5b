def run(text: str) -> str:
    """A line without its comment."""
    for index, char in enumerate(text):
        if char == "#":
            return text[:index]
    return text
