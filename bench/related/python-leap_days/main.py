def is_leap(year):
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


start, end = (int(word) for word in input().split())
days = 0
for year in range(start, end + 1):
    days += 366 if is_leap(year) else 365
print(days)
