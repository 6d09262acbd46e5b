#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int runs;

static void say_runs(void) {
    printf("%d\n", ++runs);
}

int main(void) {
    char *line = calloc(1 << 20, 1);
    int count = 1;
    atexit(say_runs);
    fgets(line, 99, stdin);
    for (char *word = strtok(line, " \n"); word; word = strtok(NULL, " \n"))
        count++;
    printf("%d %d\n", count, getenv("SEEN") != NULL);
    setenv("SEEN", "1", 1);
    fclose(stdin);
    return 0;
}
