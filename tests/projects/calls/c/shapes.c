#include "shapes.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) do { if (!(condition)) return -1; } while (0)

static int tickets, step = 1;

struct scalars flip(struct scalars all) {
    all.flag = !all.flag;
    all.high = -all.high;
    return all;
}

struct point move(struct point *from, struct point by) {
    struct point old = *from;
    from->x += by.x;
    from->y += by.y;
    return old;
}

int ring_sum(struct node *ring, struct node *stop) {
    int sum = 0;
    for (; ring != stop; ring = ring->next)
        sum += ring->value;
    return sum;
}

void push(struct vector *vector, int item) {
    if (vector->length == vector->capacity) {
        vector->capacity = vector->capacity * 2 + 1;
        vector->items = realloc(vector->items, vector->capacity * sizeof(int));
    }
    vector->items[vector->length++] = item;
}

struct node *make(int value) {
    struct node *node = malloc(sizeof *node);
    node->value = value;
    return node;
}

void drop(struct node *node) {
    if (node->value)
        free(node);
}

const char *advance(struct cursor *cursor) {
    return cursor->at < cursor->end ? cursor->at++ : NULL;
}

int parse(const char *text, char **end, long *number) {
    REQUIRE(*text);
    *number = strtol(text, end, 10);
    return 0;
}

int checksum(const void *data, size_t size) {
    int sum = 0;
    while (size--)
        sum += ((const unsigned char *)data)[size];
    return sum;
}

int total(const int *items, register int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += items[i] == 99 ? items[i + 1] : items[i];
    return sum;
}

int describe(char *buffer, size_t size, int number) {
    return snprintf(buffer, size, "<%d>", number);
}

int use(struct handle *handle, int number) {
    handle->calls++;
    if (number < 0)
        handle->held.number = number;
    return handle->apply(number) + *(int *)handle->context;
}

static int take(int count) {
    if (tickets == 300)
        count = -count;
    return tickets += count * step;
}

int next_ticket(void) {
    return take(1);
}

int stamp(int number) {
    static int calls;
    return number + ++calls;
}

long where(int number) {
    return number ? (long)malloc(1) : 0;
}

int echo(FILE *from, FILE *to, int number) {
    char line[16];
    return !fgets(line, sizeof line, from) || fprintf(to, "%d %s", number, line) < 0;
}

int risky(int kind, int number) {
    int local[4] = {0};
    int *block = calloc(2, sizeof *block);
    switch (kind) {
    case 1: return number + 1;
    case 2: return 1 << number;
    case 3: return block[number] = 1;
    case 4: free(block); return block[0];
    case 5: return local[number];
    case 6: fputs("giving up\n", stderr); exit(number);
    case 7: while (number) local[0] = 1; break;
    case 8: abort();
    case 9: return 7 / number;
    }
    return *(int *)malloc(sizeof(int));
}

int say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vprintf(format, arguments);
    va_end(arguments);
    return size;
}

int untested(const struct point *points, int count) {
    return count ? points[count - 1].y : 0;
}

static long double third(int number, int *result) {
    *result = number % 3;
    return number / 3.0L;
}

int complain(int line) {
    return fprintf(stderr, "script:%d: runtime error: no such name\n", line) > 0;
}
