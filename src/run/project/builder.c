#include "run/project/builder.h"

#include "names.h"
#include "os/file.h"
#include "reads.h"
#include "run/diagnostics.h"
#include "run/project/build_inputs.h"
#include "run/project/build_steps.h"
#include "run/project/parallel_make.h"
#include "run/project/test_programs.h"
#include "text/words.h"

#include <string.h>

enum { LOG_LIMIT = 256 << 20, SHOWN_OUTPUT = 3000, SWITCHED_LOG_BYTES = 4 << 20 };
static const double build_seconds = 3600, tool_seconds = 300, test_seconds_in_build = 20;

// In the first build's log of the compiler's calls, an entry with only this name comes before those
// of the test command. The witness adds one that starts with it for each program that runs then.
static const char tests_entry[] = "tests";

Error *project_run_tool(Arena *arena, Box *box, Strings arguments, Str *output) {
    Finished finished;
    TRY(box_run(box, arena, &(Command){arguments}, STR(""), (RunLimits){tool_seconds}, &finished));
    if (output)
        *output = finished.output;
    if (finished_succeeded(&finished))
        return NULL;
    return error_new(arena, ERROR_PROJECT, "check that there is room on the disk and in memory",
                     "%s failed: %.*s", arguments.items[0], STR_ARG(str_trim(finished.errors)));
}

Str project_read_log(Arena *arena, const char *path) {
    Str log = {0};
    return file_read(arena, path, LOG_LIMIT, &log) ? STR("") : log;
}

// A test may hand the compiler what the program under test has printed, and a script such as
// libtool may try out an option.
static bool builds_project(const Compile *compile) {
    bool has_file = false;
    for (size_t i = 1; i < compile->arguments.count; i++) {
        const char *argument = compile->arguments.items[i];
        if (str_is_one_of(str_of(argument), "- /dev/null conftest.c") ||
            strcmp(path_extension(argument), ".s") == 0)
            return false;
        has_file |= *argument != '-';
    }
    return has_file;
}

static bool compiler_failed(const Builder *builder, size_t since) {
    Compiles compiles = compiles_from_log(
        builder->arena, str_from(project_read_log(builder->arena, builder->compile_log), since));
    array_each (compile, &compiles)
        if (compile->status != 0 && builds_project(compile))
            return true;
    return false;
}

static Str log_of(const Builder *builder, Strings arguments, Str output) {
    const char *command = strings_join(builder->arena, arguments, " ");
    Str kept = diagnostics_excerpt(builder->arena, output,
                                   builder->build->switched ? SWITCHED_LOG_BYTES : SHOWN_OUTPUT);
    return str_of(format(builder->arena, "$ %s\n%.*s", command, STR_ARG(kept)));
}

void builder_preload(const Builder *builder, const char *name, Command *command) {
    array_each (setting, &command->environment)
        if (str_starts_with(str_of(*setting), STR("LD_PRELOAD=")))
            *setting =
                format(builder->arena, "%s %s/c/%s", *setting, builder->target->runtime, name);
}

bool builder_stops_tests(const Builder *builder) {
    const ProjectState *project = builder->project;
    return builder->build->switched && builder->build->flavour != PROJECT_REGENERATING &&
           project->base_archive && project->tests_compile && !project->tests_generate &&
           project->witnessed.size == 0;
}

static Command step_command(const Builder *builder, Strings arguments, StepKind kind) {
    Arena *arena = builder->arena;
    Command command = project_command(arena, builder->target, builder->box, builder->build,
                                      arguments, test_seconds_in_build);
    project_set(arena, &command, COMPILE_LOG_VARIABLE, builder->compile_log);
    project_set(arena, &command, SKIPPED_VARIABLE,
                path_join(arena, box_tree(builder->box), SKIPPED_FILE));
    words_split(arena, session_variables, &command.environment);
    if (builder->reads) {
        project_set(arena, &command, READS_VARIABLE, builder->reads);
        builder_preload(builder, "reads.so", &command);
    }
    bool stops = kind == STEP_TESTS && builder_stops_tests(builder);
    // The programs that a configure script runs are its own, whatever their names.
    if (kind != STEP_CONFIGURES) {
        project_set(arena, &command, WITNESS_LOG_VARIABLE, builder->witness_log);
        project_set(arena, &command, WITNESS_ENDS_VARIABLE, stops ? WITNESS_ENDS_ALL : "");
    }
    if (kind == STEP_TESTS && !builder->project->base_archive) {
        project_set(arena, &command, WITNESS_RAN_VARIABLE, builder->compile_log);
        project_set(arena, &command, WITNESS_TEST_VARIABLE, tests_entry);
    }
    // So that nothing half made is taken for up to date, or the errors of all files show at once.
    if (stops)
        project_set(arena, &command, "GNUMAKEFLAGS", "--eval=.DELETE_ON_ERROR:");
    else if (builder->build->switched && builder->project->base_archive && kind == STEP_BUILDS)
        project_set(arena, &command, "GNUMAKEFLAGS", "--keep-going");
    return command;
}

// A run in which the witness has ended no program, and no limit has mattered, is the user's own.
static void keep_tested(const Builder *builder, const Finished *finished) {
    double timeout = builder->target->config->timeout;
    bool is_in_time =
        timeout > 0 ? finished->seconds < MIN(timeout, test_seconds_in_build)
                    : finished->seconds < test_seconds_in_build || finished_succeeded(finished);
    if (builder->build->switched || finished->ending != ENDING_EXIT || !is_in_time ||
        file_facts(builder->witness_log).size)
        return;
    Outcome outcome = outcome_of_finished(finished);
    builder->products->tested = arena_copy(builder->arena, &outcome, sizeof outcome);
}

Error *builder_run_step(const Builder *builder, Strings arguments, StepKind kind) {
    Arena *arena = builder->arena;
    Build *build = builder->build;
    if (arguments.count == 0 || !build->succeeded)
        return NULL;
    RunLimits limits = {build_seconds, LOG_LIMIT};
    bool is_parallel = kind == STEP_BUILDS && builder->has_raced;
    size_t logged = file_facts(builder->compile_log).size;
    Command command = step_command(builder, arguments, kind);
    if (is_parallel)
        TRY(parallel_make_begin(builder, &command));
    Finished finished;
    TRY(box_run(builder->box, arena, &command, STR(""), limits, &finished));
    bool has_failed = compiler_failed(builder, logged);
    build->succeeded = finished_succeeded(&finished) || (kind == STEP_TESTS && !has_failed);
    // A job may also fail for want of what a later one would have made. An edit that does not
    // compile is common, and the first build has shown that the project does.
    if (is_parallel && (parallel_make_has_raced(builder) ||
                        (!build->succeeded && !(has_failed && builder->project->base_archive)))) {
        *builder->has_raced = true;
        build->succeeded = false;
    }
    build->log = log_of(builder, arguments, finished.output);
    if (kind == STEP_TESTS)
        keep_tested(builder, &finished);
    return NULL;
}

Error *builder_touch(const Builder *builder, Strings paths) {
    Strings arguments = STRINGS("touch", "-c", "--");
    strings_append(builder->arena, &arguments, paths);
    return paths.count ? project_run_tool(builder->arena, builder->box, arguments, NULL) : NULL;
}

// A hand-written Makefile may omit that a test program needs a library, and would then not link it
// again.
static Error *age_test_programs(const Builder *builder) {
    const ProjectState *project = builder->project;
    Strings arguments = STRINGS("touch", "-c", "-d", "@1", "--");
    array_each (program, &project->linked_tests)
        array_push(builder->arena, &arguments, program->name);
    return project->recipe.system == SYSTEM_COMMANDS && project->linked_tests.count
               ? project_run_tool(builder->arena, builder->box, arguments, NULL)
               : NULL;
}

// It also often omits what a file includes, and would then keep the old code.
Error *builder_touch_dependents(const Builder *builder, Strings changed) {
    const ProjectState *project = builder->project;
    Strings stale = {0};
    if (project->recipe.system != SYSTEM_COMMANDS)
        return NULL;
    array_each (source, &project->compiled.sources) {
        bool is_stale = false;
        array_each (path, &changed)
            is_stale = is_stale || !compiled_is_source(&project->compiled, *path) ||
                       compiled_includes(&project->compiled, *source, *path);
        if (is_stale)
            array_push(builder->arena, &stale, *source);
    }
    TRY(builder_touch(builder, stale));
    return changed.count ? age_test_programs(builder) : NULL;
}

Error *builder_start_afresh(const Builder *builder) {
    builder->build->succeeded = true;
    builder->products->tested = NULL;
    file_remove(builder->compile_log);
    file_remove(builder->witness_log);
    return box_reset(builder->box, builder->arena);
}

Error *builder_pack(const Builder *builder, const char *archive, bool holds_sources) {
    const ProjectState *project = builder->project;
    int64_t since = MAX(file_facts(project->stamp).modified, box_ready_time(builder->box));
    return archive_pack(
        builder->arena, builder->box, archive,
        (ArchiveChoice){since, .left_out = holds_sources ? NULL : project->sources});
}

// A plain `make` may run the tests too, and then ends with "*** [Makefile:2: test] Error 1".
static bool has_only_tests_failed(const Builder *builder) {
    const char *target = builder->project->recipe.test_target;
    return !builder->build->succeeded && target && !compiler_failed(builder, 0) &&
           str_contains(builder->build->log, str_of(format(builder->arena, ": %s] ", target)));
}

static Error *log_start_of_tests(const Builder *builder) {
    Buffer log = {.arena = builder->arena};
    buffer_add(&log, project_read_log(builder->arena, builder->compile_log));
    buffer_format(&log, "%s%c%c", tests_entry, 0, 0);
    return shelf_write(builder->arena, builder->box, path_name(builder->compile_log),
                       buffer_str(&log));
}

Error *builder_make(const Builder *builder) {
    ProjectState *project = builder->project;
    bool is_first = !project->base_archive;
    TRY(builder_run_step(builder, project->recipe.build, STEP_BUILDS));
    if (builder->has_raced && *builder->has_raced)
        return NULL;
    if (is_first && project->recipe.system == SYSTEM_CMAKE && builder->build->succeeded) {
        size_t arguments = project->recipe.build.count;
        TRY(test_programs_add_targets(project->arena, builder->box, &project->recipe));
        if (project->recipe.build.count > arguments)
            TRY(builder_run_step(builder, project->recipe.build, STEP_BUILDS));
    }
    bool has_stopped = has_only_tests_failed(builder);
    builder->build->succeeded |= has_stopped;
    // From here on, the file shows whether the test command runs any program.
    if (file_facts(builder->witness_log).size == 0)
        file_remove(builder->witness_log);
    if (is_first)
        TRY(log_start_of_tests(builder));
    bool builds_in_tests =
        project->keeps_programs || (project->tests_compile && !builder->omits_tests);
    return (is_first && !builder->omits_tests) || builds_in_tests || has_stopped
               ? builder_run_step(builder, project->recipe.test, STEP_TESTS)
               : NULL;
}

static bool compiles_editable(const Builder *builder, const Compile *compile) {
    Strings sources = compile_sources(builder->arena, compile, COMPILED_EXTENSIONS);
    array_each (source, &sources) {
        const char *path = path_beneath(builder->project->tree, *source);
        if (path && strings_contain(builder->target->editable, path))
            return true;
    }
    return false;
}

void builder_learn_steps(const Builder *builder, Str log) {
    ProjectState *project = builder->project;
    LogEntries entries = log_entries(builder->arena, log);
    bool is_in_tests = false;
    bool has_run = false;
    project->tests_compile = project->recipe.build.count == 0;
    project->tests_compile_sources = project->tests_generate = false;
    array_each (entry, &entries) {
        if (entry->count && strcmp(entry->items[0], tests_entry) == 0) {
            has_run |= entry->count > 1;
            is_in_tests = true;
        }
        if (!is_in_tests || entry->count <= 2)
            continue;
        Compile compile = {0, entry->items[1], {entry->items + 2, entry->count - 2}};
        const char *output = compile_output(builder->arena, &compile);
        if (!builds_project(&compile) || (output && !path_beneath(project->tree, output)))
            continue;
        project->tests_compile = true;
        project->tests_compile_sources |= compiles_editable(builder, &compile);
        project->tests_generate |= has_run;
    }
}
