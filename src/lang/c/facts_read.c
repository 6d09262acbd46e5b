// The compiler has accepted the file, so an error means that libclang reads it in the wrong way.
// Other ways are then tried, and the one with the fewest errors counts.
#include "lang/c/c.h"

#include <ctype.h>

typedef struct {
    TranslationRequest request;
    CIncludes *includes; // gets those of every reading
    CFacts facts;
} FileReading;

// A file that one translation unit includes twice may mean something else the second time.
static Error *read_as(Arena *arena, const ParseRequest *file, FileReading *reading) {
    Translation translation;
    TRY(translation_open(arena, file, &reading->request, &translation));
    reading->facts = facts_gather(arena, &translation, 0);
    if (reading->facts.has_repeats) {
        CFacts again = facts_gather(arena, &translation, 1);
        facts_merge(arena, &reading->facts, &again);
    }
    translation_includes(arena, &translation, reading->includes);
    translation_close(&translation);
    return NULL;
}

static void try_reading(Arena *arena, const ParseRequest *file, TranslationRequest request,
                        FileReading *best) {
    FileReading other = {request, best->includes};
    if (read_as(arena, file, &other) || other.facts.functions.count == 0)
        return;
    if (other.facts.error_count < best->facts.error_count || best->facts.functions.count == 0)
        *best = other;
}

// gcc and C23 let a label stand before a declaration or a brace, where an older libclang wants a
// statement. One of the blanks between becomes that. Empty when there is no such error.
static Str with_statements_after_labels(Arena *arena, const FileReading *reading) {
    Str bytes = reading->request.bytes;
    char *text = NULL;
    array_each (error, &reading->facts.errors) {
        size_t at = *error;
        while (at > 0 && isspace((unsigned char)bytes.data[at - 1]))
            at--;
        if (at == 0 || at == *error || bytes.data[at - 1] != ':')
            continue;
        text = text ? text : arena_copy(arena, bytes.data, bytes.size);
        text[*error - 1] = ';';
    }
    return (Str){text, text ? bytes.size : 0};
}

static bool may_be_c23(Str bytes) {
    if (str_contains_any(bytes, "bool|true|false|nullptr|constexpr|[[|static_assert|"
                                "typeof_unqual|auto |alignas|alignof|thread_local"))
        return true;
    for (size_t at = 1; at + 1 < bytes.size; at++)
        if (bytes.data[at] == '\'' && isxdigit((unsigned char)bytes.data[at - 1]) &&
            isxdigit((unsigned char)bytes.data[at + 1]))
            return true;
    return false;
}

static Error *read_best(Arena *arena, const ParseRequest *file, const Compilation *compilation,
                        FileReading *best) {
    *best = (FileReading){{compilation->flags, .bytes = file->source.bytes}, best->includes};
    TRY(read_as(arena, file, best));
    TranslationRequest other = best->request;
    other.includer = compilation->includer;
    if (other.includer.path && (best->facts.error_count || best->facts.functions.count == 0))
        try_reading(arena, file, other, best);
    other = best->request;
    other.is_c23 = true;
    if (best->facts.error_count && !translation_standard(other.flags) && may_be_c23(other.bytes))
        try_reading(arena, file, other, best);
    other = best->request;
    other.bytes = with_statements_after_labels(arena, best);
    if (other.bytes.size)
        try_reading(arena, file, other, best);
    return NULL;
}

// A reading with further errors would make the code that it has lost seem absent.
static void add_reading(Arena *arena, CFacts *facts, const CFacts *other) {
    if (other->functions.count && facts->functions.count == 0)
        *facts = *other;
    else if (other->functions.count && other->error_count <= facts->error_count)
        facts_merge(arena, facts, other);
}

Error *facts_read(Arena *arena, const ParseRequest *request, CFacts *facts, CIncludes *includes) {
    Compilations compilations = request->compilations;
    FileReading first = {.includes = includes};
    TRY(read_best(arena, request, compilations.count ? compilations.items : &(Compilation){0},
                  &first));
    *facts = first.facts;
    for (size_t i = 1; i < compilations.count; i++) {
        FileReading other = {.includes = includes};
        if (!read_best(arena, request, &compilations.items[i], &other))
            add_reading(arena, facts, &other.facts);
    }
    // Where the standard is not known, code that asks for it is read under both that are usual.
    FileReading newer = {first.request, includes};
    newer.request.is_c23 = true;
    if (!translation_standard(first.request.flags) && !first.request.is_c23 &&
        str_contains(request->source.bytes, STR("__STDC_VERSION__")) &&
        !read_as(arena, request, &newer))
        add_reading(arena, facts, &newer.facts);
    return NULL;
}
