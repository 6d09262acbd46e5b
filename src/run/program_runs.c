#include "run/program_runs.h"

#include "os/file.h"
#include "sandbox/relocate.h"

#include <string.h>

typedef struct {
    ProgramRun run;
    Buffer entries;
} Unfinished;

static Str first_string(Str *strings) {
    Str string = STR("");
    str_next(strings, '\0', &string);
    return string;
}

// A file that the run has written or read before is no further input.
static bool add_file(Arena *arena, ProgramRun *run, Strs *files, Str body) {
    Str path = first_string(&body);
    bool is_new = !strs_contain(run->writes, path) && !strs_contain(*files, path);
    if (is_new)
        array_push(arena, files, path);
    return is_new;
}

// Whether the entry is needed to make the run again.
static bool take_entry(Arena *arena, ProgramRun *run, RunEntryKind kind, Str whole) {
    Str body = str_from(whole, sizeof(RunEntry));
    uint64_t offset = 0;
    switch (kind) {
    case RUN_PROGRAM: run->program = first_string(&body); return true;
    case RUN_FOLDER: return true;
    case RUN_ARGUMENTS:
        first_string(&body);
        run->arguments = str_split(arena, body, '\0');
        return true;
    case RUN_ENVIRONMENT: run->recipe.environment = whole; break;
    case RUN_STDIN: run->input = body; return true;
    case RUN_READS: return add_file(arena, run, &run->reads, body);
    case RUN_WRITES: return add_file(arena, run, &run->writes, body);
    case RUN_STREAMS:
        run->source = first_string(&body);
        run->sink = first_string(&body);
        break;
    case RUN_SHOWS_ERRORS: run->shows_errors = true; break;
    case RUN_OFFSET:
        memcpy(&offset, body.data, MIN(body.size, sizeof offset));
        run->offset = offset;
        break;
    case RUN_STATUS: run->status = body.size ? (uint8_t)*body.data : RUN_STATUS_UNKNOWN; break;
    default: run->lacks_input = true;
    }
    return false;
}

// The test can write to the log, so nothing in it is trusted.
static RunLog parse(Arena *arena, Str bytes) {
    Array(Unfinished *) all = {0};
    Map by_number = {0};
    RunLog log = {0};
    for (RunEntry entry; !log.output.data;) {
        if (bytes.size < sizeof entry)
            return (RunLog){0};
        memcpy(&entry, bytes.data, sizeof entry);
        if (bytes.size - sizeof entry < entry.size)
            return (RunLog){0};
        Str whole = str_head(bytes, sizeof entry + entry.size);
        bytes = str_from(bytes, whole.size);
        if (entry.kind == RUN_PROGRAM) {
            array_push(arena, &all, NEW(arena, Unfinished));
            *array_last(&all) = (Unfinished){{.status = RUN_STATUS_UNKNOWN}, {.arena = arena}};
            map_put(arena, &by_number, KEY_OF(entry.run), array_last(&all));
        }
        Unfinished *own = map_get(&by_number, KEY_OF(entry.run));
        if (entry.kind == RUN_TEST_OUTPUT)
            log.output = str_from(whole, sizeof entry);
        else if (own && take_entry(arena, &own->run, entry.kind, whole))
            buffer_add(&own->entries, whole);
    }
    array_each (own, &all) {
        (*own)->run.recipe.entries = buffer_str(&(*own)->entries);
        array_push(arena, &log.runs, (*own)->run);
    }
    return log;
}

static const char *path_of_log(Arena *arena, const Box *box) {
    return path_join(arena, box_shelf(box), RUNS_FILE);
}

RunLog run_log_read(Arena *arena, const Box *box) {
    const char *path = path_of_log(arena, box);
    Str bytes = {0};
    if (!file_facts(path).is_regular || file_read(arena, path, RUNS_LOG_LIMIT, &bytes))
        return (RunLog){0};
    return parse(arena, bytes);
}

void run_log_remove(Arena *arena, const Box *box) {
    file_remove(path_of_log(arena, box));
}

// A copy hides nothing outside itself.
static bool are_discarded(Arena *arena, Strs files, const Box *box, Strings kept) {
    const char *origin = relocate_origin(box);
    array_each (file, &files) {
        const char *path = path_without_dots(arena, "/", str_terminated(arena, *file));
        if (path_beneath_any(kept, path) ||
            (*origin && !path_beneath_any(STRINGS("/tmp", relocate_base(arena, origin)), path)))
            return false;
    }
    return true;
}

bool run_log_is_contained(Arena *arena, const RunLog *log, const Box *box, Strings kept) {
    array_each (run, &log->runs)
        if (!are_discarded(arena, run->reads, box, kept) ||
            !are_discarded(arena, run->writes, box, kept))
            return false;
    return true;
}

Str run_recipe_encode(Arena *arena, const Box *box, RunRecipe recipe) {
    Buffer all = {.arena = arena};
    buffer_add(&all, recipe.entries);
    buffer_add(&all, recipe.environment);
    return relocate_text(box, arena, buffer_str(&all));
}
