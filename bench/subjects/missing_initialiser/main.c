// Prints each word with the number of vowels in it.
#include <stdio.h>
#include <string.h>

static int count_vowels(const char *word) {
    int vowels;
    for (size_t i = 0; word[i] != '\0'; i++)
        if (strchr("aeiou", word[i]))
            vowels++;
    return vowels;
}

int main(void) {
    char word[64];
    while (scanf("%63s", word) == 1)
        printf("%s %d\n", word, count_vowels(word));
    return 0;
}
