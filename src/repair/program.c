#include "repair/program.h"

#include "lang/language.h"
#include "os/file.h"
#include "os/thread.h"

#include <assert.h>

static Error *parse(Arena *arena, const Target *target, Source source, Sources edited,
                    const Unit **unit) {
    Sources laid = build_with_unsaved(arena, target, &(Build){edited}).files;
    return target_parse(arena, target, source, laid, unit);
}

typedef struct {
    const Program *program;
    const Unit **units; // by editable file
    Error **errors;
} Loading;

static void load_file(void *context, size_t task, size_t thread) {
    Loading *loading = context;
    const Target *target = loading->program->target;
    Arena *arena = loading->program->arenas.items[thread];
    Source source = {target->editable.items[task]};
    array_each (file, &target->unsaved)
        source.bytes = str_is(str_of(file->path), source.path) ? file->bytes : source.bytes;
    Error *error = source.bytes.data
                       ? NULL
                       : file_read(arena, path_join(arena, target->config->root, source.path),
                                   SOURCE_SIZE_LIMIT, &source.bytes);
    loading->errors[task] =
        error ? error : parse(arena, target, source, (Sources){0}, &loading->units[task]);
}

static void note_limits(Arena *arena, const Unit *unit, Strings *notes) {
    Str bytes = unit->source.bytes;
    if (unit->too_deep)
        array_push(arena, notes,
                   format(arena, "%s:%u: code that is nested over %d deep was not searched.",
                          unit->source.path, text_line_number(bytes, unit->too_deep),
                          UNIT_DEEPEST));
    if (str_contains(bytes, STR("\r")) && !str_contains(bytes, STR("\n")))
        array_push(arena, notes,
                   format(arena,
                          "The lines of %s end in CR alone, so darn may have misread it; save it "
                          "with LF or CRLF.",
                          unit->source.path));
}

static int by_offset(const void *a, const void *b) {
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

// Up to `most` lines with code that was not understood.
static Indexes unparsed_lines(Arena *arena, const Unit *unit, size_t most) {
    Array(uint32_t) offsets = {0};
    array_append(arena, &offsets, unit->unparsed);
    array_sort(&offsets, by_offset);
    Indexes lines = {0};
    for (size_t i = 0; i < offsets.count && lines.count < most; i++) {
        size_t line = text_line_number(unit->source.bytes, offsets.items[i]);
        if (lines.count == 0 || array_last(&lines) != line)
            array_push(arena, &lines, line);
    }
    return lines;
}

static void note_unparsed(Arena *arena, Units units, Strings *notes) {
    enum { MOST_NAMED = 8, MOST_PER_FILE = 3 };
    Buffer places = {.arena = arena};
    size_t named = 0;
    bool has_more = false;
    array_each (unit, &units) {
        size_t room = MIN((size_t)MOST_PER_FILE, MOST_NAMED - named);
        Indexes lines = unparsed_lines(arena, *unit, room + 1);
        has_more |= lines.count > room;
        for (size_t i = 0; i < MIN(lines.count, room); i++)
            buffer_format(&places, "%s%s:%zu", named++ ? ", " : "", (*unit)->source.path,
                          lines.items[i]);
    }
    if (named)
        array_push(
            arena, notes,
            format(arena,
                   "The syntax at %s%s was not understood, so the code there was not searched.",
                   buffer_str(&places).data, has_more ? " and elsewhere" : ""));
}

Error *program_check_sizes(Arena *arena, const Target *target) {
    array_each (path, &target->editable)
        if (file_facts(path_join(arena, target->config->root, *path)).size <= SOURCE_SIZE_LIMIT)
            return NULL;
    return target->editable.count
               ? file_too_large(arena, target->editable.items[0], SOURCE_SIZE_LIMIT)
               : NULL;
}

Error *program_load(Arena *arena, const Target *target, size_t threads, Program *program) {
    size_t count = target->editable.count;
    *program = (Program){target};
    for (size_t i = 0; i < MIN(threads, count); i++)
        array_push(arena, &program->arenas, arena_new());
    Loading loading = {program, NEW_ARRAY(arena, const Unit *, count),
                       NEW_ARRAY(arena, Error *, count)};
    if (count == 0)
        return error_new(
            arena, ERROR_INPUT,
            "check the FILEs and `sources` in darn.yml; `darn doctor` shows what was found",
            "there is no source file that darn may edit");
    thread_run_tasks(program->arenas.count, count, load_file, &loading);
    for (size_t i = 0; i < count; i++) {
        if (loading.errors[i]) {
            array_push(arena, &program->notes,
                       format(arena, "%s was left out: %s.", target->editable.items[i],
                              loading.errors[i]->message));
        } else {
            array_push(arena, &program->originals, loading.units[i]->source);
            array_push(arena, &program->units, loading.units[i]);
            note_limits(arena, loading.units[i], &program->notes);
        }
    }
    note_unparsed(arena, program->units, &program->notes);
    return program->units.count ? NULL : loading.errors[0];
}

void program_close(Program *program) {
    array_each (arena, &program->arenas)
        arena_free(*arena);
    *program = (Program){0};
}

Error *program_units(const Program *program, Arena *arena, const Version *version, Units *units) {
    *units = (Units){0};
    for (size_t i = 0; i < program->originals.count; i++) {
        const Source *original = &program->originals.items[i];
        const Unit *unit = program->units.items[i];
        Str text = version_text(version, original);
        if (text.data != original->bytes.data)
            TRY(parse(arena, program->target, (Source){original->path, text}, version->files,
                      &unit));
        array_push(arena, units, unit);
    }
    return NULL;
}

const Source *program_original(const Program *program, const Unit *unit) {
    size_t index = 0;
    while (program->originals.items[index].path != unit->source.path)
        index++;
    assert(index < program->originals.count);
    return &program->originals.items[index];
}
