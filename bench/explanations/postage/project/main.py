def run(text: str) -> int:
    zone, grams = text.split()
    price = 2 if zone == "home" else 5
    if int(grams) > 500:
        price *= 2
    return price
