// What the driver of a `function:` subject calls: its arguments come from stdin, and its result
// goes to stdout as plain JSON.
#include "call.h"
#include "codec.h"
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    Codec codec;
    Json json;
    Siblings parameters;
    uint64_t given[CALL_MAX_ARGUMENTS]; // the hashes of what they point to before the call
    int real_output, heard_output;
} Driver;

static Driver *driver;

static const Part *read_parts(Memory *memory) {
    char *start = darn_reserve(memory, SCRATCH_SIZE / 2);
    size_t size = 0;
    for (ssize_t got; (got = read(STDIN_FILENO, start + size, SCRATCH_SIZE / 2 - size)) > 0;)
        size += (size_t)got;
    if (size < sizeof(Part))
        abort();
    return (const Part *)start;
}

static void write_values(Siblings variables, uint64_t chosen, bool is_list) {
    Section section = {NULL, variables, is_list ? AS_LIST : AS_VALUE, .left_out = ~chosen};
    darn_encode(&driver->codec, &driver->json, &section, 1);
}

static bool is_pointer(int index) {
    return driver->parameters.members[index].inner->kind == LAYOUT_POINTER;
}

static uint64_t hash_argument(int index) {
    size_t start = driver->json.size;
    write_values(driver->parameters, UINT64_C(1) << index, false);
    size_t size = driver->json.size - start;
    driver->json.size = start;
    return darn_hash(0, driver->json.text + start, size);
}

void darn_call_begin(const FunctionLayout *function, void *const *addresses) {
    Memory memory = {darn_trial->scratch};
    driver = darn_scratch(&memory, sizeof *driver);
    *driver =
        (Driver){{memory, .is_plain = true},
                 .parameters = {function->members, function->parameter_count, NULL, addresses},
                 .heard_output = -1};
    if (darn_decode(&driver->codec, read_parts(&driver->codec.memory), driver->parameters))
        abort();
    driver->json = darn_json_open(&driver->codec.memory);
    // What the function prints is no part of its result.
    driver->real_output = dup(STDOUT_FILENO);
    if (darn_trial->request.flags & WIRE_HEAR) {
        driver->heard_output = memfd_create("printed", MFD_CLOEXEC);
        for (int i = 0; i < function->parameter_count; i++)
            driver->given[i] = hash_argument(i);
    }
    dup2(driver->heard_output < 0 ? STDERR_FILENO : driver->heard_output, STDOUT_FILENO);
}

static Json *begin_result(void) {
    fflush(stdout);
    dup2(driver->real_output, STDOUT_FILENO);
    darn_memory_forget(&driver->codec.memory);
    return &driver->json;
}

static void print_result(void) {
    darn_json_add(&driver->json, "\n");
    fwrite(driver->json.text, 1, driver->json.size, stdout);
}

// A pointer is often how a function gives more than one result.
static void end_result(void) {
    for (int i = 0; driver->heard_output >= 0 && i < driver->parameters.count; i++) {
        if (!is_pointer(i) || hash_argument(i) == driver->given[i])
            continue;
        darn_json_add(&driver->json, "\nleaves ");
        write_values(driver->parameters, UINT64_C(1) << i, false);
    }
    print_result();
}

void darn_call_put_value(void *result) {
    begin_result();
    write_values(
        (Siblings){driver->parameters.members + driver->parameters.count, 1, NULL, &result}, 1,
        false);
    end_result();
}

void darn_call_put_real(double real, int is_float) {
    darn_json_real(begin_result(), real, is_float, false);
    end_result();
}

void darn_call_put_character(char character) {
    darn_json_text(begin_result(), &character, 1);
    end_result();
}

void darn_call_put_arguments(void) {
    Json *json = begin_result();
    uint64_t pointers = 0;
    for (int i = 0; i < driver->parameters.count; i++)
        pointers |= (uint64_t)is_pointer(i) << i;
    darn_json_add(json, pointers ? "" : "null");
    write_values(driver->parameters, pointers, pointers & (pointers - 1));
    char printed[WIRE_MAX_ERRORS];
    ssize_t size =
        driver->heard_output < 0 ? 0 : pread(driver->heard_output, printed, sizeof printed, 0);
    if (size > 0) {
        darn_json_add(json, "\nprints ");
        darn_json_text(json, printed, (size_t)size);
    }
    print_result();
}
