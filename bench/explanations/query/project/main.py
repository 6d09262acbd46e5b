def run(text: str) -> list[tuple[str, int]]:
    settings = []
    for pair in text.split("&"):
        key, value = pair.split("=")
        settings.append((key, int(value)))
    return settings
