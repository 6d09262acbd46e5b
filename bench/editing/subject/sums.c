#include "sums.h"

int gcd(int a, int b) {
    while (b > 0) {
        int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

int clamp(int value, int low, int high) {
    if (value < low) return low;
    if (value > high) return high;
    return value;
}

int fibonacci(int count) {
    int current = 0;
    int following = 1;
    for (int i = 0; i < count; i++) {
        int total = current + following;
        current = following;
        following = total;
    }
    return current;
}

int divisors(int number) {
    int found = 0;
    int divisor = 1;
    while (divisor <= number) {
        if (number % divisor == 0) found += 1;
        divisor += 1;
    }
    return found;
}

int power(int base, int exponent) {
    int product = 1;
    for (int i = 0; i < exponent; i++) product = product * base;
    return product;
}

int february(int year) {
    if (year % 400 == 0) return 29;
    if (year % 100 == 0) return 28;
    return year % 4 == 0 ? 29 : 28;
}

int days(int year, int month) {
    if (month == 2) return february(year);
    if (month >= 8) return 31 - (month % 2);
    return 30 + (month % 2);
}

int distance(int first, int second) {
    if (first > second) return first - second;
    return second - first;
}

int overlap(int start, int end, int left, int right) {
    return distance(clamp(start, left, right), clamp(end, left, right));
}

int fare(int age, int zones) {
    int price = 20 + zones * 5;
    if (age < 6) return 0;
    if (age >= 65) return price - 10;
    return price;
}
