#include "repair/program.h"

#include "lang/language.h"
#include "lang/lower.h"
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
    Map chosen;
    Source *sources; // one for each task; those with no bytes are yet to be read
    const Unit **units;
    Error **errors;
} Loading;

static const Unit *skipped_unit(Arena *arena, Source source) {
    Unit *unit = NEW(arena, Unit);
    *unit = (Unit){language_of(source.path), source, .is_skipped = true};
    unit->root = lower_node(arena, unit, NODE_BLOCK, (Span){0, (uint32_t)source.bytes.size});
    return unit;
}

static void load_file(void *context, size_t task, size_t thread) {
    Loading *loading = context;
    const Target *target = loading->program->target;
    Arena *arena = loading->program->arenas.items[thread];
    Source source = loading->sources[task];
    if (loading->units[task] && !loading->units[task]->is_skipped)
        return;
    array_each (file, &target->unsaved)
        source.bytes = str_is(str_of(file->path), source.path) ? file->bytes : source.bytes;
    Error *error = source.bytes.data
                       ? NULL
                       : file_read(arena, path_join(arena, target->config->root, source.path),
                                   SOURCE_SIZE_LIMIT, &source.bytes);
    const Unit *unit = NULL;
    if (!error && (map_get(&loading->chosen, str_of(source.path)) || !language_of(source.path)))
        error = parse(arena, target, source, (Sources){0}, &unit);
    else if (!error)
        unit = skipped_unit(arena, source);
    loading->errors[task] = error;
    loading->units[task] = error ? loading->units[task] : unit;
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
    *program = (Program){0};
    return program_load_some(arena, target, threads, target->editable, program);
}

Error *program_load_some(Arena *arena, const Target *target, size_t threads, Strings chosen,
                         Program *program) {
    bool is_first = program->units.count == 0;
    size_t count = is_first ? target->editable.count : program->units.count;
    program->target = target;
    while (program->arenas.count < MIN(threads, count))
        array_push(arena, &program->arenas, arena_new());
    if (count == 0)
        return error_new(
            arena, ERROR_INPUT,
            "check the FILEs and `sources` in darn.yml; `darn doctor` shows what was found",
            "there is no source file that darn may edit");
    Loading loading = {
        program, .sources = is_first ? NEW_ARRAY(arena, Source, count) : program->originals.items,
        is_first ? NEW_ARRAY(arena, const Unit *, count) : program->units.items,
        NEW_ARRAY(arena, Error *, count)};
    for (size_t i = 0; is_first && i < count; i++)
        loading.sources[i].path = target->editable.items[i];
    array_each (path, &chosen)
        map_add(arena, &loading.chosen, str_of(*path));
    thread_run_tasks(program->arenas.count, count, load_file, &loading);
    program->notes.count = program->lasting_notes;
    for (size_t i = 0; i < count; i++) {
        if (loading.errors[i]) {
            array_push(arena, &program->notes,
                       format(arena, "%s was left out: %s.", loading.sources[i].path,
                              loading.errors[i]->message));
        } else if (is_first) {
            array_push(arena, &program->originals, loading.units[i]->source);
            array_push(arena, &program->units, loading.units[i]);
        }
    }
    program->lasting_notes = is_first ? program->notes.count : program->lasting_notes;
    array_each (unit, &program->units)
        note_limits(arena, *unit, &program->notes);
    note_unparsed(arena, program->units, &program->notes);
    return program->units.count ? NULL : loading.errors[0];
}

bool program_is_partial(Units units) {
    array_each (unit, &units)
        if ((*unit)->is_skipped)
            return true;
    return false;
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
