def gcd(a, b):
    while b > 0:
        rest = a % b
        a = b
        b = rest
    return a


def clamp(value, low, high):
    if value < low:
        return low
    if value > high:
        return high
    return value


def fibonacci(count):
    current = 0
    following = 1
    for _ in range(count):
        total = current + following
        current = following
        following = total
    return current


def divisors(number):
    found = 0
    divisor = 1
    while divisor <= number:
        if number % divisor == 0:
            found += 1
        divisor += 1
    return found


def power(base, exponent):
    product = 1
    for _ in range(exponent):
        product = product * base
    return product


def february(year):
    if year % 400 == 0:
        return 29
    if year % 100 == 0:
        return 28
    return 29 if year % 4 == 0 else 28


def days(year, month):
    if month == 2:
        return february(year)
    if month >= 8:
        return 31 - month % 2
    return 30 + month % 2


def distance(first, second):
    if first > second:
        return first - second
    return second - first


def overlap(start, end, left, right):
    return distance(clamp(start, left, right), clamp(end, left, right))


def fare(age, zones):
    price = 20 + zones * 5
    if age < 6:
        return 0
    if age >= 65:
        return price - 10
    return price
