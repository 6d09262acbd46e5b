// Prints how many of some sorted numbers are below a key.
#include <stdio.h>

static int count_below(const int *numbers, int count, int key) {
    int low = 0, high = count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (numbers[middle] < key)
            low = middle;
        else
            high = middle;
    }
    return low;
}

int main(void) {
    int numbers[100], count = 0, key;
    if (scanf("%d", &key) != 1)
        return 1;
    while (count < 100 && scanf("%d", &numbers[count]) == 1)
        count++;
    printf("%d\n", count_below(numbers, count, key));
    return 0;
}
