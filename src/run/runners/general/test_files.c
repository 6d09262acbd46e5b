// Few reports say which file a test is in. Its name, its failure or the text of the files may.
#include "os/file.h"
#include "project/sources.h"
#include "run/project/project.h"
#include "run/runners/general/general.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *folder; // in which the command runs
    Strs files;         // the tests' files, relative to that
    Map known;          // the same
    Map by_literal;     // of Strs: the files in which a call starts with that string
} Index;

static void add_once(Arena *arena, Strs *files, Str file) {
    if (!strs_contain(*files, file))
        array_push(arena, files, file);
}

static void index_literals(Index *index, Str file) {
    Str rest = file_text(index->arena, index->folder, file.data);
    for (Str before; str_next(&rest, '(', &before);) {
        const char *quote = rest.size ? rest.data + strspn(rest.data, " \t\r\n") : "";
        if (!*quote || !strchr("'\"`", *quote))
            continue;
        Str literal = {quote + 1, strcspn(quote + 1, (char[]){*quote, '\n', '\0'})};
        Strs *files = map_get(&index->by_literal, literal);
        if (!files)
            map_put(index->arena, &index->by_literal, literal, files = NEW(index->arena, Strs));
        if (files->count == 0 || array_last(files).data != file.data)
            array_push(index->arena, files, file);
    }
}

static Index index_new(Arena *arena, const char *folder) {
    Index index = {arena, folder};
    Strings paths = sources_find_all(arena, folder, PROJECT_SCRIPT_EXTENSIONS);
    array_each (path, &paths) {
        if (!sources_is_test(*path))
            continue;
        array_push(arena, &index.files, str_of(*path));
        map_add(arena, &index.known, str_of(*path));
        index_literals(&index, str_of(*path));
    }
    return index;
}

// The file that the report gives, or that the name starts with; or empty.
static Str reported_file(const Index *index, const TestResult *result) {
    Str file = result->file.size ? result->file : str_before(result->name, " > ");
    const char *inner = path_beneath(index->folder, str_terminated(index->arena, file));
    file = inner ? str_of(inner) : str_starts_with(file, STR("./")) ? str_from(file, 2) : file;
    return map_get(&index->known, file) ? str_copy(index->arena, file) : STR("");
}

static bool holds(const Index *index, Str file, Str literal) {
    const Strs *files = map_get(&index->by_literal, literal);
    return files && strs_contain(*files, file);
}

// Those that hold its title, and of them those that hold its outermost suite, if any do.
static Strs files_with_title(const Index *index, const TestResult *result) {
    const Strs *files = map_get(&index->by_literal, result->title);
    Str suite = str_before(result->name, " > ");
    Strs with_suite = {0};
    for (size_t i = 0; files && i < files->count; i++)
        if (holds(index, files->items[i], suite))
            array_push(index->arena, &with_suite, files->items[i]);
    return with_suite.count || !files ? with_suite : *files;
}

static bool mentions(const TestResult *result, Str file) {
    return str_contains(result->message, file) || str_contains(result->name, file);
}

// The likeliest come first.
static Strs candidates_for(const Index *index, const TestResult *result, Strs with_title) {
    Strs files = {0};
    if (result->file.size)
        add_once(index->arena, &files, result->file);
    array_each (file, &with_title)
        if (mentions(result, *file))
            add_once(index->arena, &files, *file);
    array_each (file, &index->files)
        if (mentions(result, *file))
            add_once(index->arena, &files, *file);
    array_each (file, &with_title)
        add_once(index->arena, &files, *file);
    if (index->files.count == 1)
        add_once(index->arena, &files, index->files.items[0]);
    return files;
}

Map test_files_locate(Arena *arena, const Target *target, TestListing *listing) {
    const char *package = listing->command->package;
    Index index = index_new(arena, package ? package : target->config->root);
    Map candidates = {0};
    // Calls are replayed in a suite that passes too, and far faster by a warm process. One file
    // then has to show that it can run alone.
    const Harness *harness = listing->command->harness;
    bool needs_sample = !listing->has_failure && harness && harness->reloaded;
    array_each (test, &listing->tests) {
        TestResult *result = &test->first;
        Strs with_title = files_with_title(&index, result);
        result->file = reported_file(&index, result);
        if (result->file.size == 0 && with_title.count == 1 && test->same_named == 1)
            result->file = with_title.items[0];
        bool is_sample = needs_sample && result->kind == RESULT_PASS && result->file.size;
        if (result->kind != RESULT_FAIL && !is_sample)
            continue;
        needs_sample = false;
        Strs files = candidates_for(&index, result, with_title);
        map_put(arena, &candidates, test->key, arena_copy(arena, &files, sizeof files));
    }
    return candidates;
}
