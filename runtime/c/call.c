// What the driver of a `function:` subject calls: its arguments come from stdin, already in the
// machine's own form (see call.h), and its result goes to stdout as JSON.
#include "call.h"
#include "runtime.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// An array lies between two margins with a pattern, so that reading past its ends goes wrong in the
// same way in every build. A string is followed by zeros instead, and so has room to grow.
enum { MARGIN = 64, PATTERN = 0x55, STRING_ROOM = 4096 };

static CallArgument arguments[CALL_MAX_ARGUMENTS];
static char *contents[CALL_MAX_ARGUMENTS];
static uint64_t given[CALL_MAX_ARGUMENTS]; // the hashes of the contents before the call
static int real_output;
static int heard_output = -1;

static void read_exactly(void *bytes, size_t size) {
    if (size && fread(bytes, size, 1, stdin) != 1)
        abort();
}

static char *read_content(const CallArgument *argument) {
    size_t after = argument->kind == CALL_TEXT ? STRING_ROOM : MARGIN;
    char *block = malloc(MARGIN + argument->size + after);
    if (!block)
        abort();
    char *content = block + MARGIN;
    memset(block, PATTERN, MARGIN);
    read_exactly(content, argument->size);
    memset(content + argument->size, argument->kind == CALL_TEXT ? 0 : PATTERN, after);
    return content; // NOLINT(clang-analyzer-unix.Malloc): it lasts as long as the process
}

uint64_t darn_hash(const char *bytes, size_t size) {
    uint64_t hash = 14695981039346656037U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 1099511628211U;
    return hash;
}

static uint64_t hash_content(int index) {
    return darn_hash(contents[index], arguments[index].size + 1);
}

void darn_call_begin(int count) {
    for (int i = 0; i < count; i++) {
        read_exactly(&arguments[i], sizeof arguments[i]);
        if (arguments[i].kind < CALL_TEXT)
            continue;
        contents[i] = read_content(&arguments[i]);
        given[i] = hash_content(i);
    }
    // What the function prints is no part of its result.
    real_output = dup(STDOUT_FILENO);
    if (darn_trial->request.flags & WIRE_HEAR)
        heard_output = memfd_create("printed", MFD_CLOEXEC);
    dup2(heard_output < 0 ? STDERR_FILENO : heard_output, STDOUT_FILENO);
}

long darn_call_integer(int index) {
    return arguments[index].value.integer;
}

double darn_call_real(int index) {
    return arguments[index].value.real;
}

void *darn_call_pointer(int index) {
    return contents[index];
}

static void begin_result(void) {
    fflush(stdout);
    dup2(real_output, STDOUT_FILENO);
}

// With the fewest digits that mean the same float, so that 0.1f is 0.1.
static void print_real(FILE *out, double real, bool is_float) {
    enum { FLOAT_DIGITS = 9, DOUBLE_DIGITS = 17 };
    if (!isfinite(real)) {
        fputs(isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity", out);
        return;
    }
    char text[32];
    for (int digits = is_float ? 1 : DOUBLE_DIGITS;; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (digits >= FLOAT_DIGITS || (double)strtof(text, NULL) == real)
            break;
    }
    fputs(text, out);
}

void darn_print_text(FILE *out, const char *text, size_t size) {
    fputc('"', out);
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)text[i];
        fprintf(out, byte < ' ' ? "\\u%04x" : byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
    }
    fputc('"', out);
}

void darn_print_number(FILE *out, WireValue value, Scalar scalar) {
    if (scalar == SCALAR_BOOL)
        fputs(value.bits ? "true" : "false", out);
    else if (term_is_real(value))
        print_real(out, value.real, value.kind == WIRE_FLOAT32);
    else
        fprintf(out, term_is_unsigned(value.kind) ? "%lu" : "%ld", value.integer);
}

static void print_argument(const CallArgument *argument, const char *content) {
    if (argument->kind == CALL_NULL) {
        fputs("null", stdout);
    } else if (argument->kind == CALL_TEXT) {
        darn_print_text(stdout, content, strnlen(content, argument->size + STRING_ROOM));
    } else {
        putchar('[');
        for (size_t at = 0; at < argument->size; at += argument->stride) {
            fputs(at ? "," : "", stdout);
            darn_print_number(stdout, term_load(content + at, argument->scalar), argument->scalar);
        }
        putchar(']');
    }
}

// A pointer is often how a function gives more than one result.
static void end_result(void) {
    for (int i = 0; heard_output >= 0 && i < CALL_MAX_ARGUMENTS; i++) {
        if (!contents[i] || hash_content(i) == given[i])
            continue;
        fputs("\nleaves ", stdout);
        print_argument(&arguments[i], contents[i]);
    }
    putchar('\n');
}

void darn_call_put_integer(long integer, int scalar) {
    begin_result();
    darn_print_number(
        stdout, term_integer(scalar == SCALAR_UINT64 ? WIRE_UINT64 : WIRE_INT64, (uint64_t)integer),
        (Scalar)scalar);
    end_result();
}

void darn_call_put_real(double real, int is_float) {
    begin_result();
    print_real(stdout, real, is_float);
    end_result();
}

void darn_call_put_character(char character) {
    begin_result();
    darn_print_text(stdout, &character, 1);
    end_result();
}

void darn_call_put_text(const char *text) {
    begin_result();
    if (text)
        darn_print_text(stdout, text, strlen(text));
    fputs(text ? "" : "null", stdout);
    end_result();
}

static void print_heard(void) {
    char printed[WIRE_MAX_ERRORS];
    ssize_t size = heard_output < 0 ? 0 : pread(heard_output, printed, sizeof printed, 0);
    if (size <= 0)
        return;
    fputs("prints ", stdout);
    darn_print_text(stdout, printed, (size_t)size);
    putchar('\n');
}

void darn_call_put_arguments(void) {
    begin_result();
    int count = 0;
    for (int i = 0; i < CALL_MAX_ARGUMENTS; i++)
        count += arguments[i].kind != CALL_NUMBER;
    fputs(count == 0 ? "null" : count > 1 ? "[" : "", stdout);
    for (int i = 0, printed = 0; i < CALL_MAX_ARGUMENTS; i++) {
        if (arguments[i].kind == CALL_NUMBER)
            continue;
        fputs(printed++ ? "," : "", stdout);
        print_argument(&arguments[i], contents[i]);
    }
    puts(count > 1 ? "]" : "");
    print_heard();
}
