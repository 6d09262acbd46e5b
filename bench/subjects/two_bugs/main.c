// Converts a number: "b N" prints N in binary, and "d BITS" prints BITS in decimal.
#include <stdio.h>
#include <stdlib.h>

static void print_binary(int number) {
    char digits[32];
    int count = 0;
    do {
        digits[count++] = (char)('0' + number % 2);
        number /= 2;
    } while (number > 1);
    while (count > 0)
        putchar(digits[--count]);
    putchar('\n');
}

static void print_decimal(const char *bits) {
    int number = 0;
    for (int i = 0; bits[i] != '\0'; i++)
        number = number * 2 - (bits[i] - '0');
    printf("%d\n", number);
}

int main(void) {
    char mode, word[32];
    if (scanf(" %c %30s", &mode, word) != 2)
        return 1;
    if (mode == 'b')
        print_binary(atoi(word));
    else
        print_decimal(word);
    return 0;
}
