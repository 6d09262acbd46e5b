// PCRE2's own match limit starts again at every offset and does not count a possessive loop, so
// `(\d+) is` takes minutes on the megabyte of digits that a wrong candidate prints. A callout at
// every item of the pattern counts the bytes walked instead.
#include "text/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { BASE_STEPS = 4 << 20, STEPS_PER_BYTE = 64, HEAP_KIBIBYTES = 32 << 10 };

struct Regex {
    pcre2_code *code;
    uint32_t groups;
};

typedef struct {
    size_t left, position;
} Steps;

Error *regex_open(Arena *arena, const char *what, const char *pattern, Regex **regex) {
    int failure;
    PCRE2_SIZE offset;
    uint32_t options = PCRE2_MULTILINE | PCRE2_NEVER_UTF | PCRE2_AUTO_CALLOUT;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &failure, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(failure, cause, sizeof cause);
        return error_new(arena, ERROR_INPUT,
                         "write a PCRE in single quotes, such as '(-?\\d+) is the'",
                         "%s is not a regular expression: %s at offset %zu of `%s`", what,
                         (const char *)cause, offset, pattern);
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); // where this fails, the interpreter matches
    *regex = NEW(arena, Regex);
    (*regex)->code = code;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &(*regex)->groups);
    return NULL;
}

void regex_close(Regex *regex) {
    if (regex)
        pcre2_code_free(regex->code);
}

static void *allocate(size_t size, void *arena) {
    return arena_alloc(arena, size, 1);
}

static void leave_to_arena(void *memory, void *arena) {
    (void)memory;
    (void)arena;
}

static int count_steps(pcre2_callout_block *block, void *context) {
    Steps *steps = context;
    size_t position = block->current_position;
    size_t taken = 1 + (position > steps->position ? position - steps->position : 0);
    if (taken > steps->left)
        return PCRE2_ERROR_CALLOUT;
    *steps = (Steps){steps->left - taken, position};
    return 0;
}

static void add_captures(const Regex *regex, Str text, const PCRE2_SIZE *offsets, Buffer *out) {
    bool first = true;
    for (size_t group = regex->groups ? 1 : 0; group <= regex->groups; group++) {
        size_t start = offsets[2 * group];
        if (start == PCRE2_UNSET)
            continue;
        if (!first)
            buffer_add_byte(out, '\t');
        buffer_add(out, str_slice(text, start, MAX(start, offsets[2 * group + 1])));
        first = false;
    }
    buffer_add_byte(out, '\n');
}

bool regex_capture_all(const Regex *regex, Str text, Buffer *out) {
    pcre2_general_context *memory =
        pcre2_general_context_create(allocate, leave_to_arena, out->arena);
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(regex->code, memory);
    pcre2_match_context *context = pcre2_match_context_create(memory);
    Steps steps = {.left = BASE_STEPS + STEPS_PER_BYTE * text.size};
    pcre2_set_callout(context, count_steps, &steps);
    pcre2_set_heap_limit(context, HEAP_KIBIBYTES);

    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(match);
    PCRE2_SPTR subject = (PCRE2_SPTR)(text.data ? text.data : "");
    uint32_t options = 0;
    for (size_t at = 0;;) {
        int found = pcre2_match(regex->code, subject, text.size, at, options, match, context);
        if (found == PCRE2_ERROR_JIT_STACKLIMIT && !(options & PCRE2_NO_JIT)) {
            options |= PCRE2_NO_JIT;
            continue;
        }
        if (found < 0)
            return found == PCRE2_ERROR_NOMATCH;
        add_captures(regex, text, offsets, out);
        at = offsets[1];
        options &= PCRE2_NO_JIT;
        if (offsets[0] == offsets[1])
            options |= PCRE2_NOTEMPTY_ATSTART;
    }
}
