import multiprocessing

with multiprocessing.Lock():
    age = int(input())
print("adult" if age > 18 else "minor")
