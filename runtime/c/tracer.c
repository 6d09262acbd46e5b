// The program's memory is only read through the kernel, so a wild pointer does no harm.
#include "tracer.h"

#include "term.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CALL_MAX_ARGUMENTS = 32,
    MOST_FUNCTIONS = 256,
    MOST_MARKS = 4096,
    SEEN_SLOTS = 1 << 16,
    SHARE = 4 << 20, // the bytes that one function may spend on showing its calls
    CALL_COST = 200, // and what each call counts as, at least
    BUDGET = 600,    // the parts of one value
    DEEPEST = 6,
    LONGEST_TEXT = 2048,
    PAGE = 4096,
};

typedef struct {
    uint64_t clock, hits[MOST_MARKS];
    uint64_t seen[SEEN_SLOTS];
    size_t spent[MOST_FUNCTIONS];
} Tally;

struct DarnCall {
    const char *log;
    const DarnLayout *layouts, *function;
    uint64_t began;
    char *start, *result;                // the fields that both lines have; what it gave
    char *arguments[CALL_MAX_ARGUMENTS]; // copies, since a function may change its parameters
};

typedef struct {
    const DarnLayout *layouts;
    FILE *out;
    char *text;
    size_t size;
    int scratch;
    bool is_exact;
} Writer;

static uint64_t darn_hash(const char *bytes, size_t size) {
    uint64_t hash = 14695981039346656037U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 1099511628211U;
    return hash;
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

static void darn_print_text(FILE *out, const char *text, size_t size) {
    fputc('"', out);
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)text[i];
        fprintf(out, byte < ' ' ? "\\u%04x" : byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
    }
    fputc('"', out);
}

static void darn_print_number(FILE *out, WireValue value, Scalar scalar) {
    if (scalar == SCALAR_BOOL)
        fputs(value.bits ? "true" : "false", out);
    else if (term_is_real(value))
        print_real(out, value.real, value.kind == WIRE_FLOAT32);
    else
        fprintf(out, term_is_unsigned(value.kind) ? "%lu" : "%ld", value.integer);
}

static Tally *the_tally(void) {
    static Tally *tally;
    if (!tally && !(tally = calloc(1, sizeof *tally)))
        abort();
    return tally;
}

static void open_writer(Writer *writer, const DarnLayout *layouts) {
    *writer = (Writer){layouts, .scratch = memfd_create("scratch", MFD_CLOEXEC), .is_exact = true};
    writer->out = open_memstream(&writer->text, &writer->size);
    if (!writer->out)
        abort();
}

static char *close_writer(Writer *writer) {
    close(writer->scratch);
    fclose(writer->out);
    return writer->text;
}

// Not by the library's functions, which a sanitizer would check.
static bool peek(const Writer *writer, const char *address, void *into, size_t size) {
    return syscall(SYS_pwrite64, writer->scratch, address, size, 0L) == (long)size &&
           pread(writer->scratch, into, size, 0) == (ssize_t)size;
}

static void show_text(Writer *writer, const char *address, size_t most) {
    char text[LONGEST_TEXT];
    size_t size = 0;
    bool is_bounded = most && most < sizeof text;
    most = is_bounded ? most : sizeof text;
    while (size < most && !memchr(text, 0, size)) {
        size_t part = PAGE - (uintptr_t)(address + size) % PAGE;
        part = part < most - size ? part : most - size;
        if (!peek(writer, address + size, text + size, part))
            break;
        size += part;
    }
    writer->is_exact &= is_bounded || memchr(text, 0, size) != NULL;
    darn_print_text(writer->out, text, strnlen(text, size));
}

static void show(Writer *writer, int layout, const char *address, int budget, int depth);

static void show_items(Writer *writer, int layout, const char *address, long count, int budget,
                       int depth) {
    long shown = count < budget ? count : budget;
    writer->is_exact &= shown == count && writer->layouts[layout].kind == LAYOUT_SCALAR;
    fputc('[', writer->out);
    for (long i = 0; i < shown; i++) {
        fputs(i ? "," : "", writer->out);
        show(writer, layout, address + i * writer->layouts[layout].size, (int)(budget / shown),
             depth);
    }
    fputc(']', writer->out);
}

// The members that lead elsewhere share the budget.
static void show_record(Writer *writer, const DarnLayout *record, const char *address, int budget,
                        int depth) {
    const DarnLayout *members = &writer->layouts[record->inner];
    int branches = 0;
    for (int i = 0; i < record->count; i++)
        branches += writer->layouts[members[i].inner].kind >= LAYOUT_POINTER;
    fputc('{', writer->out);
    for (int i = 0; i < record->count; i++) {
        fprintf(writer->out, "%s\"%s\":", i ? "," : "", members[i].name);
        show(writer, members[i].inner, address + members[i].size,
             (budget - record->count) / (branches ? branches : 1), depth + 1);
    }
    fputc('}', writer->out);
}

static void show(Writer *writer, int layout, const char *address, int budget, int depth) {
    const DarnLayout *type = &writer->layouts[layout];
    _Alignas(8) char bytes[8] = {0};
    bool is_pointer = type->kind == LAYOUT_POINTER || (type->kind == LAYOUT_TEXT && !type->count);
    bool is_read = (is_pointer || type->kind == LAYOUT_SCALAR) &&
                   peek(writer, address, bytes, (size_t)type->size);
    const char *target;
    memcpy(&target, bytes, sizeof target);
    bool goes_on = budget > 0 && depth < DEEPEST;
    writer->is_exact &= type->kind == LAYOUT_SCALAR || type->kind == LAYOUT_TEXT;
    if (is_read && type->kind == LAYOUT_SCALAR)
        darn_print_number(writer->out, term_load(bytes, (Scalar)type->inner), (Scalar)type->inner);
    else if (is_read && !target)
        fputs("null", writer->out);
    else if (type->kind == LAYOUT_TEXT)
        show_text(writer, is_pointer ? target : address, (size_t)type->count);
    else if (is_read && goes_on && type->inner >= 0)
        show(writer, type->inner, target, budget - 1, depth);
    else if (goes_on && type->kind == LAYOUT_ARRAY)
        show_items(writer, type->inner, address, type->count, budget, depth + 1);
    else if (goes_on && type->kind == LAYOUT_RECORD)
        show_record(writer, type, address, budget, depth);
    else
        fputs("\"...\"", writer->out);
}

static void show_arguments(Writer *writer, const DarnCall *call) {
    const DarnLayout *parameters = &call->layouts[call->function->inner];
    fputc('[', writer->out);
    for (int i = 0; i < call->function->count; i++) {
        const DarnLayout *type = &call->layouts[parameters[i].inner];
        int length = parameters[i].count - 1;
        const char *items = NULL;
        if (length >= 0 &&
            (type->kind == LAYOUT_TEXT || (type->kind == LAYOUT_POINTER && type->inner >= 0)))
            peek(writer, call->arguments[i], (void *)&items, sizeof items);
        Scalar scalar = items ? (Scalar)call->layouts[parameters[length].inner].inner : SCALAR_NONE;
        long count = items ? term_load(call->arguments[length], scalar).integer : 0;
        fputs(i ? "," : "", writer->out);
        if (!items || (type->kind == LAYOUT_TEXT && count <= 0))
            show(writer, parameters[i].inner, call->arguments[i], BUDGET, 0);
        else if (type->kind == LAYOUT_TEXT)
            show_text(writer, items, (size_t)count);
        else
            show_items(writer, type->inner, items, count, BUDGET, 1);
    }
    fputs("]\tnull", writer->out);
}

static void append(const char *log, char kind, const char *start, const char *rest) {
    char *line;
    int size = asprintf(&line, "%c\t%s%s\n", kind, start, rest);
    int file = open(log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (size < 0 || write(file, line, (size_t)size) != size)
        abort();
    close(file);
    free(line);
}

static bool is_new(const char *start) {
    uint64_t hash = darn_hash(start, strlen(start));
    uint64_t *slot = &the_tally()->seen[hash % SEEN_SLOTS];
    bool was_seen = *slot == hash;
    *slot = hash;
    return !was_seen;
}

static void discard(DarnCall *call) {
    for (int i = 0; i < call->function->count; i++)
        free(call->arguments[i]);
    free(call->start);
    free(call->result);
    free(call);
}

static DarnCall *new_call(const DarnLayout *layouts, int layout, const void *const *arguments) {
    DarnCall *call = malloc(sizeof *call);
    if (!call)
        abort();
    *call = (DarnCall){NULL, layouts, &layouts[layout], ++the_tally()->clock};
    for (int i = 0; i < call->function->count; i++) {
        size_t size = (size_t)layouts[layouts[call->function->inner + i].inner].size;
        if (!(call->arguments[i] = malloc(size + 1)))
            abort();
        memcpy(call->arguments[i], arguments[i], size);
    }
    return call;
}

DarnCall *darn_trace_enter(const char *log, int function, const DarnLayout *layouts, int layout,
                           const void *const *arguments) {
    int saved = errno;
    size_t *spent = &the_tally()->spent[function % MOST_FUNCTIONS];
    if (*spent > SHARE || layouts[layout].count > CALL_MAX_ARGUMENTS)
        return NULL;
    DarnCall *call = new_call(layouts, layout, arguments);
    Writer writer;
    call->log = log;
    open_writer(&writer, layouts);
    show_arguments(&writer, call);
    char *shown = close_writer(&writer);
    if (asprintf(&call->start, "%d\t%d\t%s", function, writer.is_exact, shown) < 0)
        abort();
    free(shown);
    *spent += writer.size + CALL_COST;
    bool is_logged = is_new(call->start);
    if (is_logged)
        append(log, 'c', call->start, "");
    else
        discard(call);
    errno = saved;
    return is_logged ? call : NULL;
}

void darn_trace_give(DarnCall *call, const void *result) {
    int saved = errno;
    Writer writer;
    if (!call)
        return;
    open_writer(&writer, call->layouts);
    show(&writer, call->layouts[call->function->inner + call->function->count].inner, result,
         BUDGET, 0);
    call->result = close_writer(&writer);
    errno = saved;
}

void darn_trace_leave(DarnCall *const *held) {
    int saved = errno;
    DarnCall *call = *held;
    Writer writer;
    if (!call)
        return;
    open_writer(&writer, call->layouts);
    fprintf(writer.out, "\t%s\t\t", call->result ? call->result : "null");
    show_arguments(&writer, call);
    fputc('\t', writer.out);
    for (int mark = 0; mark < MOST_MARKS; mark++)
        if (the_tally()->hits[mark] >= call->began)
            fprintf(writer.out, "%d ", mark);
    char *rest = close_writer(&writer);
    append(call->log, 'r', call->start, rest);
    free(rest);
    discard(call);
    errno = saved;
}

void darn_trace_hit(int mark) {
    the_tally()->hits[mark % MOST_MARKS] = the_tally()->clock;
}
