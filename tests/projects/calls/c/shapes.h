#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum colour { RED, GREEN = 5 };
struct point { int x, y; };
struct node { int value; struct node *next; };
struct vector { int *items; size_t length, capacity; };
struct cursor { const char *start, *at, *end; };
struct scalars {
    signed char small;
    unsigned long large;
    float single;
    long double extended;
    bool flag;
    enum colour colour;
    unsigned low : 3;
    int high : 9;
    char name[4];
    struct { short inner; };
};
struct handle {
    void *context;
    int (*apply)(int);
    union { long number; char letters[8]; } held;
    int calls;
};

struct scalars flip(struct scalars all);
struct point move(struct point *from, struct point by);
int ring_sum(struct node *ring, struct node *stop);
void push(struct vector *vector, int item);
struct node *make(int value);
void drop(struct node *node);
const char *advance(struct cursor *cursor);
int parse(const char *text, char **end, long *number);
int checksum(const void *data, size_t size);
int total(const int *items, int count);
int describe(char *buffer, size_t size, int number);
int use(struct handle *handle, int number);
int next_ticket(void);
int echo(FILE *from, FILE *to, int number);
int risky(int kind, int number);
int say(const char *format, ...);
int untested(const struct point *points, int count);
