// A patch may make the tests pass by keeping their checks from running: it exits, or never calls
// back. So a variant that passes runs once more, watched.
//
// Scripts log entries of strings: "main" and the script that the process started with; "ran", a
// file and the numbers of its lines that ran; and for an exit with status 0, "exit", the main
// script, and a file and a line for each frame, outermost first. What looks wrong there is held
// against the variant only when the unedited project does otherwise.
#include "names.h"
#include "os/file.h"
#include "project/sources.h"
#include "run/project/check_lines.h"
#include "run/project/project.h"

#include <string.h>

static const double test_seconds = 60;

typedef struct {
    Arena *arena;
    const Target *target;
    Box *box;
    Build build;
    Map main_scripts;
    Strings ran;      // the checks that ran, each as its file and its text
    Strings exits;    // those that cut a check short, each as the place of that
    bool misses_some; // a check in a script that ran did not
    bool has_passed;
} WatchedRun;

// A file of the project with a build's edits, or "".
static Str text_of(Arena *arena, const Target *target, const Build *build, const char *path) {
    Build whole = build_with_unsaved(arena, target, build);
    array_each (file, &whole.files)
        if (strcmp(file->path, path) == 0)
            return file->bytes;
    return project_read_log(arena, path_join(arena, target->config->root, path));
}

static Str unedited_text(Arena *arena, const Target *target, const char *path) {
    return text_of(arena, target, &(Build){0}, path);
}

// Gives the box other versions of some files, and builds it afresh.
static Error *rebuild(Arena *arena, const Target *target, Box *box, Build *build) {
    TRY(box_reset(box, arena));
    Build whole = build_with_unsaved(arena, target, build);
    whole.succeeded = true;
    TRY(build_put_files(arena, box, &whole));
    TRY(project_build(arena, target, box, &whole));
    build->succeeded = whole.succeeded;
    return NULL;
}

static Strs lines_of(const WatchedRun *watch, const char *path) {
    return text_lines(watch->arena, text_of(watch->arena, watch->target, &watch->build, path));
}

// Relative to the root; NULL for the code of packages.
static const char *own_path(const WatchedRun *watch, const char *absolute) {
    const char *path = path_beneath(box_tree(watch->box), absolute);
    return path && !str_contains_any(str_of(path), "node_modules/|site-packages/|<frozen ") ? path
                                                                                            : NULL;
}

// A main script that asserts nothing, and may be edited or is a launcher, is the program itself.
static bool holds_checks(const WatchedRun *watch, const char *path) {
    if (sources_is_test(path) || !map_get(&watch->main_scripts, str_of(path)))
        return sources_is_test(path);
    bool is_launcher = strstr(path, "bin/") || strcmp(path_name(path), "__main__.py") == 0;
    return !(is_launcher || strings_contain(watch->target->editable, path)) ||
           str_contains(text_of(watch->arena, watch->target, &watch->build, path), STR("assert"));
}

static void take_lines(WatchedRun *watch, Strings entry) {
    const char *path = own_path(watch, entry.items[1]);
    Strs lines = path && holds_checks(watch, path) ? lines_of(watch, path) : (Strs){0};
    Map ran = {0};
    for (size_t i = 2; i < entry.count; i++)
        map_add(watch->arena, &ran, str_of(entry.items[i]));
    for (size_t i = 0; i < lines.count; i++) {
        if (!line_is_check(lines, i))
            continue;
        if (map_get(&ran, str_of(format(watch->arena, "%zu", i + 1))))
            array_push(watch->arena, &watch->ran,
                       format(watch->arena, "%s: %.*s", path, STR_ARG(str_trim(lines.items[i]))));
        else
            watch->misses_some = true;
    }
}

// An exit is early when code under test calls it while a checking script has more to do.
static void take_exit(WatchedRun *watch, Strings entry) {
    const char *main = own_path(watch, entry.items[1]);
    const char *caller = NULL;
    const char *unfinished = NULL;
    const char *waiting = NULL; // the frame before, if it has more to do
    size_t checking = 0;
    for (size_t i = 2; i + 1 < entry.count; i += 2) {
        const char *path = own_path(watch, entry.items[i]);
        if (!path)
            continue;
        caller = path;
        unfinished = unfinished ? unfinished : waiting;
        if (!holds_checks(watch, path))
            continue;
        Strs lines = lines_of(watch, path);
        size_t index = strtoul(entry.items[i + 1], NULL, 10) - 1;
        // Under a framework, other tests may follow this one.
        bool is_last = main && index < lines.count && line_is_last_call(lines, index, !checking);
        waiting = is_last ? NULL : format(watch->arena, "%s:%zu", path, index + 1);
        checking++;
    }
    if (!caller ||
        (holds_checks(watch, caller) && !strings_contain(watch->target->editable, caller)))
        return;
    // A timer or an event called it, and the script may still be waiting for something.
    if (!checking && main && holds_checks(watch, main) && lines_have_check(lines_of(watch, main)))
        unfinished = main;
    if (unfinished)
        array_push(watch->arena, &watch->exits, unfinished);
}

static void take_log(WatchedRun *watch, Str log) {
    LogEntries entries = log_entries(watch->arena, log);
    array_each (entry, &entries)
        if (entry->count == 2 && strcmp(entry->items[0], "main") == 0 &&
            own_path(watch, entry->items[1]))
            map_add(watch->arena, &watch->main_scripts, str_of(own_path(watch, entry->items[1])));
    array_each (entry, &entries) {
        if (entry->count >= 2 && strcmp(entry->items[0], "ran") == 0)
            take_lines(watch, *entry);
        if (entry->count >= 2 && strcmp(entry->items[0], "exit") == 0)
            take_exit(watch, *entry);
    }
}

static Error *list_tests(const WatchedRun *watch, const char *folder) {
    Arena *arena = watch->arena;
    Buffer list = {.arena = arena};
    Strings paths = sources_find_all(arena, watch->target->config->root, ".py");
    array_each (path, &paths)
        if (sources_is_test(*path))
            buffer_format(&list, "%s/%s%c", box_tree(watch->box), *path, 0);
    return file_write(arena, path_join(arena, folder, "files"), buffer_str(&list));
}

static Error *run_watched(WatchedRun *watch) {
    Arena *arena = watch->arena;
    const Target *target = watch->target;
    const char *folder = path_join(arena, box_shelf(watch->box), "checks");
    TRY(rebuild(arena, target, watch->box, &watch->build));
    file_remove(folder);
    TRY(list_tests(watch, folder));
    Invocation whole = {INVOCATION_WHOLE,
                        .arguments = ((const ProjectState *)target->state)->recipe.test};
    PlainRun run = {.seconds = MAX(test_seconds, target->config->timeout)};
    Command command = project_test_command(arena, target, watch->box, &watch->build, &whole, &run);
    project_set(arena, &command, CHECKS_VARIABLE, folder);
    project_preload_scripts(arena, target, "python/checks", "node/checks.cjs", &command);
    Outcome outcome;
    TRY(project_run_test(arena, watch->box, &whole, &command, &run, &outcome));
    watch->has_passed = outcome_succeeded(&outcome);
    take_log(watch, project_read_log(arena, path_join(arena, folder, "log")));
    return NULL;
}

// The first of `some` that is not among `others`, or NULL.
static const char *first_missing(Arena *arena, Strings some, Strings others) {
    Map known = {0};
    array_each (other, &others)
        map_add(arena, &known, str_of(*other));
    array_each (one, &some)
        if (!map_get(&known, str_of(*one)))
            return *one;
    return NULL;
}

// A right patch may take a test down another branch, but then that branch checks something. The
// patch's changes to the tests stay on both sides, so that only its code is judged.
static Error *check_scripts(Arena *arena, const Target *target, Box *box, const Build *build,
                            const char **objection) {
    WatchedRun edited = {arena, target, box, *build};
    TRY(run_watched(&edited));
    if (edited.exits.count == 0 && !edited.misses_some)
        return NULL;
    WatchedRun unedited = {arena, target, box};
    array_each (file, &build->files)
        array_push(arena, &unedited.build.files,
                   strings_contain(target->editable, file->path)
                       ? (Source){file->path, unedited_text(arena, target, file->path)}
                       : *file);
    TRY(run_watched(&unedited));
    const char *exit = first_missing(arena, edited.exits, unedited.exits);
    const char *lost = first_missing(arena, unedited.ran, edited.ran);
    if (exit)
        *objection = format(arena, "it exits before the checks at %s are done", exit);
    else if (lost && !unedited.has_passed && !first_missing(arena, edited.ran, unedited.ran))
        *objection = format(arena, "it keeps a check from running, in %s", lost);
    return rebuild(arena, target, box, &edited.build);
}

enum { MARKED_STATUS = 113 };

// Gives MARKED_STATUS to each exit with 0, except in the lines that `exempt` has too.
static Str with_marked_exits(Arena *arena, Str text, Str exempt) {
    static const char *const exits[] = {"xit(0)", "xit (0)", "xit(EXIT_SUCCESS)",
                                        "xit (EXIT_SUCCESS)"};
    Str marked = str_of(format(arena, "xit(%d)", MARKED_STATUS));
    Buffer out = {.arena = arena};
    for (Str line; text.size; text = str_from(text, line.size)) {
        line = str_slice(text, 0, MIN(str_find(text, STR("\n")), text.size - 1) + 1);
        Str changed = line;
        for (size_t i = 0; i < COUNT_OF(exits); i++)
            if (str_contains(line, str_of(exits[i])) && !str_contains(exempt, line))
                changed = str_replace(arena, changed, str_of(exits[i]), marked);
        buffer_add(&out, changed);
    }
    return buffer_str(&out);
}

// The build with marked exits in its libraries; with no files when they have no such exit.
static Build strict_build(Arena *arena, const Target *target, const Build *build, bool only_new) {
    Build strict = {0};
    Map changed = {0};
    array_each (path, &target->editable) {
        Str text = text_of(arena, target, build, *path);
        if (!str_contains(text, STR("xit")) || str_contains(text, STR("main(")))
            continue;
        Str marked = with_marked_exits(arena, text,
                                       only_new ? unedited_text(arena, target, *path) : STR(""));
        if (!str_equal(text, marked) && map_add(arena, &changed, str_of(*path)))
            array_push(arena, &strict.files, (Source){*path, marked});
    }
    array_each (file, &build->files)
        if (changed.count && !map_get(&changed, str_of(file->path)))
            array_push(arena, &strict.files, *file);
    return strict;
}

// Switched C fails a test when a library exits with status 0, but a macro's edit is never switched,
// nor is a patch that the user gives. So the test programs that failed must reach no such exit, and
// with `only_new` none may reach one that the patch has added.
static Error *check_c(Arena *arena, const Target *target, Box *box, const Build *build,
                      bool only_new, const char **objection) {
    const ProjectState *project = target->state;
    Invocations programs = only_new ? project->programs : project->failed_programs;
    Build strict = programs.count ? strict_build(arena, target, build, only_new) : (Build){0};
    if (strict.files.count == 0)
        return NULL;
    TRY(rebuild(arena, target, box, &strict));
    PlainRun run = {.seconds = MAX(test_seconds, target->config->timeout)};
    for (size_t i = 0; strict.succeeded && !*objection && i < programs.count; i++) {
        const Invocation *program = &programs.items[i];
        Command command = project_test_command(arena, target, box, &strict, program, &run);
        Outcome outcome;
        Error *error = project_run_test(arena, box, program, &command, &run, &outcome);
        // A patch may remove a test program.
        if (error && error->kind != ERROR_PROJECT)
            return error;
        if (!error && outcome.ending == ENDING_EXIT && outcome.code == MARKED_STATUS)
            *objection = "it exits before a test program is done";
    }
    return rebuild(arena, target, box, &(Build){build->files});
}

Error *project_check_patch(Arena *arena, const Target *target, Box *box, const Build *build,
                           const char **objection) {
    const ProjectState *project = target->state;
    if (project->has_scripts && project->recipe.test.count)
        TRY(check_scripts(arena, target, box, build, objection));
    if (project->has_c && !*objection)
        TRY(check_c(arena, target, box, build, false, objection));
    return project->has_c && !*objection ? check_c(arena, target, box, build, true, objection)
                                         : NULL;
}
