values = [int(word) for word in input().split()]
low = values[0]
high = 0
for value in values:
    if value < low:
        low = value
    if value > high:
        high = value
print(high - low)
