// Runs commands on a stack: a number is pushed, and "pop" drops the top, if there is one.
// Then prints the stack from the top down.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node {
    int value;
    struct node *below;
};

static struct node *top;

static void push(int value) {
    struct node *node = malloc(sizeof *node);
    if (!node)
        exit(1);
    node->value = value;
    node->below = top;
    top = node;
}

static void pop(void) {
    struct node *old = top;
    top = old->below;
    free(old);
}

int main(void) {
    char word[16];
    while (scanf("%15s", word) == 1) {
        if (strcmp(word, "pop") == 0)
            pop();
        else
            push(atoi(word));
    }
    for (const struct node *node = top; node; node = node->below)
        printf("%d ", node->value);
    puts("end");
    return 0;
}
