a, b = input().split()
row = list(range(len(b) + 1))
for i in range(len(a)):
    above = row
    row = [i]
    for j in range(len(b)):
        cost = 0 if a[i] == b[j] else 1
        row.append(min(above[j + 1] + 1, row[j] + 1, above[j] + cost))
print(row[-1])
