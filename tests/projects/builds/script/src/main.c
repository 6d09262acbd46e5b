#include "span.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    if (count == 2)
        printf("%d\n", span_holds(2, 4, atoi(arguments[1])));
    exit(0);
}
