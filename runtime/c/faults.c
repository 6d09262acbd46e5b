// What the sanitizers find ends a call that darn makes. In the test around it, it changes nothing.
#include "calling.h"

#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizers' names
extern void __asan_set_error_report_callback(void (*callback)(const char *)) __attribute__((weak));

// The linker puts these in place of the library's handlers, which report each place only once.
#define HANDLER(name, words)                                                                       \
    void __wrap___ubsan_handle_##name(void);                                                       \
    void __wrap___ubsan_handle_##name(void) {                                                      \
        darn_fault(words);                                                                         \
    }
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include "undefined.h"

static void on_memory_error(const char *report) {
    static const char *const kinds[][3] = {
        {"use-after-free", "reads memory that was freed", "writes memory that was freed"},
        {"use-after-", "reads a variable that is gone", "writes a variable that is gone"},
        {"-buffer-", "reads outside a block", "writes outside a block"},
        {"double-free", "frees a block twice"},
        {"attempting free", "frees what was not allocated"},
        {"param-overlap", "copies between blocks that overlap"},
        {"negative-size", "passes a negative size"},
        {"", "has a memory error"},
    };
    const char *head = strstr(report, "AddressSanitizer");
    head = head ? head : report;
    size_t kind = 0;
    while (!memmem(head, strcspn(head, "\n"), kinds[kind][0], strlen(kinds[kind][0])))
        kind++;
    darn_fault(kinds[kind][kinds[kind][2] && strstr(head, "WRITE of size") ? 2 : 1]);
}

void darn_catch_memory_errors(void) {
    if (__asan_set_error_report_callback)
        __asan_set_error_report_callback(on_memory_error);
}
