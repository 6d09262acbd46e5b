// Calling a `function:` subject. Its stdin holds a CallArgument for each parameter, each followed
// by `size` bytes of content.
#pragma once

#include "term.h"

#include <stdio.h>

enum { CALL_MAX_ARGUMENTS = 32 };

typedef enum { CALL_NUMBER, CALL_NULL, CALL_TEXT, CALL_ARRAY } CallKind;

typedef struct {
    uint32_t kind;
    uint16_t scalar, stride; // of an array's elements
    uint64_t size;
    WireValue value; // of a number
} CallArgument;

// What the driver uses. run/runners/c/function.c declares the same.
void darn_call_begin(int count);
long darn_call_integer(int index);
double darn_call_real(int index);
void *darn_call_pointer(int index);

// Each prints the result as one line.
void darn_call_put_integer(long integer, int scalar);
void darn_call_put_real(double real, int is_float);
void darn_call_put_character(char character);
void darn_call_put_text(const char *text);
// The strings and arrays as they are now: one alone, several in an array, and null for none.
void darn_call_put_arguments(void);

// What the tracer uses too. The first two write JSON.
void darn_print_number(FILE *out, WireValue value, Scalar scalar);
void darn_print_text(FILE *out, const char *text, size_t size);
uint64_t darn_hash(const char *bytes, size_t size);
