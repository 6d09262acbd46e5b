def convert(encodes: bool, codes: list[int]) -> list[int]:
    if encodes:
        return [(code + 3) % 26 for code in codes]
    return [(code - 3) % 25 for code in codes]
