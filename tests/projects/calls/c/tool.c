#include "shapes.h"

#include <stdlib.h>

int main(int count, char **arguments) {
    return count != 2 || echo(stdin, stdout, atoi(arguments[1]));
}
