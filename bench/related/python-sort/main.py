items = [int(word) for word in input().split()]
for i in range(1, len(items)):
    j = i
    while j > 1 and items[j - 1] > items[j]:
        items[j - 1], items[j] = items[j], items[j - 1]
        j -= 1
print(*items)
