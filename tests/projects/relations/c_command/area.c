#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    if (count != 3)
        return 2;
    int width = atoi(words[1]);
    int height = atoi(words[2]);
    printf("%d\n", width * width);
    return 0;
}
