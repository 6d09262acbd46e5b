// Building with the project's own build system. The first build is kept as the base archive. Every
// later one starts from a fresh tree with that archive unpacked, so only the files put since are
// compiled. In a copy, what is unpacked is then made to name that copy.
#include "lang/language.h"
#include "names.h"
#include "os/file.h"
#include "project/sources.h"
#include "reads.h"
#include "run/diagnostics.h"
#include "run/project/cache.h"
#include "run/project/test_programs.h"
#include "sandbox/relocate.h"
#include "text/words.h"

#include <inttypes.h>
#include <string.h>

enum { LOG_LIMIT = 256 << 20, SHOWN_OUTPUT = 3000, SWITCHED_LOG_BYTES = 4 << 20 };
enum { SECOND = 1000000000 };
static const double build_seconds = 3600, tool_seconds = 300, test_seconds_in_build = 20;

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

typedef struct {
    Arena *arena;
    const Target *target;
    ProjectState *project;
    Box *box;
    Build *build;
    const char *compile_log, *witness_log;
    const char *reads; // the file that lists what the build reads, when it may be cached
} Builder;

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

static void watch_reads(const Builder *builder, Command *command) {
    Arena *arena = builder->arena;
    project_set(arena, command, READS_VARIABLE, builder->reads);
    array_each (setting, &command->environment)
        if (str_starts_with(str_of(*setting), STR("LD_PRELOAD=")))
            *setting = format(arena, "%s %s/c/reads.so", *setting, builder->target->runtime);
}

// Test programs that a step starts end at once, so the test command fails only by its compiler.
typedef enum { STEP_CONFIGURES, STEP_BUILDS, STEP_TESTS } StepKind;

static Error *run_step(const Builder *builder, Strings arguments, StepKind kind) {
    Arena *arena = builder->arena;
    const Target *target = builder->target;
    if (arguments.count == 0 || !builder->build->succeeded)
        return NULL;
    Command command = project_command(arena, target, builder->box, builder->build, arguments,
                                      test_seconds_in_build);
    project_set(arena, &command, COMPILE_LOG_VARIABLE, builder->compile_log);
    words_split(arena, session_variables, &command.environment);
    if (builder->reads)
        watch_reads(builder, &command);
    // The programs that a configure script runs are its own, whatever their names.
    if (kind != STEP_CONFIGURES) {
        project_set(arena, &command, WITNESS_LOG_VARIABLE, builder->witness_log);
        project_set(arena, &command, WITNESS_ENDS_VARIABLE, "");
    }
    // So that the errors of all files show at once.
    if (builder->build->switched && builder->project->base_archive && kind == STEP_BUILDS)
        project_set(arena, &command, "GNUMAKEFLAGS", "--keep-going");
    size_t logged = project_read_log(arena, builder->compile_log).size;
    Finished finished;
    TRY(box_run(builder->box, arena, &command, STR(""), (RunLimits){build_seconds, LOG_LIMIT},
                &finished));

    builder->build->succeeded =
        finished_succeeded(&finished) || (kind == STEP_TESTS && !compiler_failed(builder, logged));
    builder->build->log = log_of(builder, arguments, finished.output);
    return NULL;
}

static Error *install_shim(const Builder *builder) {
    Arena *arena = builder->arena;
    Strings names = STRINGS("cc", "gcc", "clang", "c++", "g++", "clang++");
    const char *shim = path_join(arena, builder->target->runtime, "c/shim");
    array_each (name, &names)
        if (path_find_program(arena, *name))
            TRY(project_run_tool(
                arena, builder->box,
                STRINGS("install", "-D", shim, path_join(arena, SHIM_FOLDER, *name)), NULL));
    return NULL;
}

static Error *touch(const Builder *builder, Strings paths) {
    Strings arguments = STRINGS("touch", "-c", "--");
    strings_append(builder->arena, &arguments, paths);
    return paths.count ? project_run_tool(builder->arena, builder->box, arguments, NULL) : NULL;
}

// A hand-written Makefile often omits what a file includes, and would then keep the old code.
static Error *touch_dependents(const Builder *builder, Strings changed) {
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
    return touch(builder, stale);
}

// It may also omit that a test program needs a library, and would then not link it again.
static Error *age_test_programs(const Builder *builder) {
    const ProjectState *project = builder->project;
    Strings arguments = STRINGS("touch", "-c", "-d", "@1", "--");
    array_each (program, &project->linked_tests)
        array_push(builder->arena, &arguments, program->name);
    return project->recipe.system == SYSTEM_COMMANDS && project->linked_tests.count
               ? project_run_tool(builder->arena, builder->box, arguments, NULL)
               : NULL;
}

// The base archive is unpacked over other versions of the sources, so it holds none of them.
static Error *pack(const Builder *builder, const char *archive, bool holds_sources) {
    const ProjectState *project = builder->project;
    Arena *arena = builder->arena;
    int64_t since = MAX(file_facts(project->stamp).modified, box_ready_time(builder->box));
    const char *date = format(arena, "@%" PRId64 ".%09" PRId64, since / SECOND, since % SECOND);
    return project_run_tool(arena, builder->box,
                            STRINGS("tar", "--create", "--format=pax", "--file", archive, "--newer",
                                    date, "--exclude=.git", "--exclude=node_modules",
                                    "--no-wildcards", "--exclude-from",
                                    holds_sources ? "/dev/null" : project->sources, "."),
                            NULL);
}

// `origin` is that of the box that packed it. `*is_partial` is set when some products cannot serve
// this box, and are left for the build to make again.
static Error *unpack(Arena *arena, Box *box, const char *archive, const char *origin,
                     bool *is_partial) {
    TRY(project_run_tool(
        arena, box,
        STRINGS("tar", "--extract", "--no-same-owner", "--no-overwrite-dir", "--file", archive),
        NULL));
    return relocate_files(box, arena, origin, is_partial);
}

// A plain `make` may run the tests too, and then ends with "*** [Makefile:2: test] Error 1".
static bool has_only_tests_failed(const Builder *builder) {
    const char *target = builder->project->recipe.test_target;
    return !builder->build->succeeded && target && !compiler_failed(builder, 0) &&
           str_contains(builder->build->log, str_of(format(builder->arena, ": %s] ", target)));
}

static Error *build_with_tests(const Builder *builder) {
    ProjectState *project = builder->project;
    TRY(run_step(builder, project->recipe.build, STEP_BUILDS));
    if (!project->base_archive && project->recipe.system == SYSTEM_CMAKE &&
        builder->build->succeeded) {
        size_t arguments = project->recipe.build.count;
        TRY(test_programs_add_targets(project->arena, builder->box, &project->recipe));
        if (project->recipe.build.count > arguments)
            TRY(run_step(builder, project->recipe.build, STEP_BUILDS));
    }
    bool has_stopped = has_only_tests_failed(builder);
    builder->build->succeeded |= has_stopped;
    size_t logged = project_read_log(builder->arena, builder->compile_log).size;
    if (!project->base_archive || project->tests_compile || has_stopped)
        TRY(run_step(builder, project->recipe.test, STEP_TESTS));
    if (!project->base_archive)
        project->tests_compile |=
            project->recipe.build.count == 0 ||
            project_read_log(builder->arena, builder->compile_log).size > logged;
    return NULL;
}

// libclang runs outside the box, so the headers that the build wrote are copied out for it.
static Error *export_headers(const Builder *builder, const char *archive) {
    Arena *arena = builder->arena;
    Finished finished; // tar complains of a pattern that matches nothing
    TRY(folder_make(arena, builder->project->generated));
    Command command = {STRINGS("tar", "--extract", "--no-same-owner", "--file", archive,
                               "--directory", builder->project->generated, "--wildcards", "*.h",
                               "*.inc", "*.def")};
    return box_run(builder->box, arena, &command, STR(""), (RunLimits){tool_seconds}, &finished);
}

static Error *prepare_base(const Builder *builder, Strings *c_files) {
    ProjectState *project = builder->project;
    Arena *arena = project->arena;
    const char *shelf = box_shelf(builder->box);
    project->tree = box_tree(builder->box);
    project->origin = relocate_origin(builder->box);
    project->stamp = path_join(arena, shelf, "stamp");
    project->sources = path_join(arena, shelf, "sources");
    project->generated = path_join(arena, shelf, "generated");
    Buffer names = {.arena = arena};
    Strings all = sources_find_all(arena, builder->target->config->root, ".h " COMPILED_EXTENSIONS);
    array_each (path, &all) {
        buffer_format(&names, "./%s\n", *path);
        if (strcmp(path_extension(*path), ".h") != 0)
            array_push(arena, c_files, *path);
    }
    TRY(file_write(arena, project->sources, buffer_str(&names)));
    return file_write(arena, project->stamp, STR(""));
}

// An option of the user's build may name a file of the project, which in a copy lies elsewhere.
static Strings configure_in_box(const Builder *builder) {
    Strings arguments = {0};
    array_each (argument, &builder->project->recipe.configure) {
        const char *value = strchr(*argument, '=');
        const char *inside = value ? path_beneath(builder->target->config->root, value + 1) : NULL;
        array_push(builder->arena, &arguments,
                   inside ? format(builder->arena, "%.*s=%s", (int)(value - *argument), *argument,
                                   path_join(builder->arena, box_tree(builder->box), inside))
                          : *argument);
    }
    return arguments;
}

// Touching every source makes the build show its flags, also when the user's tree is already built.
static Error *begin_build(const Builder *builder, Strings c_files) {
    const Recipe *recipe = &builder->project->recipe;
    TRY(install_shim(builder));
    if (recipe->system == SYSTEM_COMMANDS)
        TRY(touch(builder, c_files));
    return run_step(builder, configure_in_box(builder), STEP_CONFIGURES);
}

// Unless the shim has logged a compiler's call, nothing says that an edit or a sanitizer reaches
// the tests.
static Error *check_compiler_was_seen(const Builder *builder, Str log) {
    if (log.size)
        return NULL;
    return error_new(builder->arena, ERROR_PROJECT,
                     "give a command that compiles the project as `tests.build` in darn.yml",
                     "the build and the test command were not seen to run a C compiler, so no edit "
                     "could be judged");
}

// CTest and Meson list their tests themselves.
static size_t count_witnessed(const Builder *builder) {
    Str log = project_read_log(builder->arena, builder->witness_log);
    return builder->project->recipe.list.count ? 0 : log_entries(builder->arena, log).count;
}

static Error *start_afresh(const Builder *builder) {
    builder->build->succeeded = true;
    builder->project->tests_compile = false;
    file_remove(builder->compile_log);
    file_remove(builder->witness_log);
    return box_reset(builder->box, builder->arena);
}

// When the recipe's fallback does not build either, the failure to report is the first.
static Error *build_first(const Builder *builder, Strings c_files, CacheEntry *entry) {
    Recipe *recipe = &builder->project->recipe;
    Build *build = builder->build;
    TRY(begin_build(builder, c_files));
    bool may_fall_back = build->files.count == 0 && !(recipe->configure.count && build->succeeded);
    TRY(build_with_tests(builder));
    if (build->succeeded || !may_fall_back || !recipe->fallback)
        return NULL;
    Recipe first = *recipe;
    Str log = build->log;
    *recipe = *first.fallback;
    entry->key.kind = NULL;
    TRY(start_afresh(builder));
    TRY(build_first(builder, c_files, entry));
    if (build->succeeded && project_read_log(builder->arena, builder->compile_log).size) {
        array_push(builder->arena, &build->notes,
                   format(builder->arena, "%s fails, so darn runs only `%s`.",
                          first.configure.count ? "Configuring the project" : "A plain `make`",
                          recipe->test_name));
        if (first.system == SYSTEM_COMMANDS)
            return NULL;
        build->title = recipe->title;
        strings_append(builder->arena, &build->notes, recipe->notes);
        return NULL;
    }
    *recipe = first;
    build->succeeded = false;
    build->log = log;
    return NULL;
}

// A build that fails, or does not start the same test programs as the cached one did, is made anew.
static Error *resume_build(const Builder *builder, CacheEntry *entry) {
    ProjectState *project = builder->project;
    if (!unpack(builder->arena, builder->box, entry->archive, entry->origin, &(bool){false})) {
        project_learn_flags(project, builder->target->config->root, builder->box,
                            entry->compile_log);
        project->tests_compile = true;
        TRY(touch(builder, entry->changed));
        TRY(touch_dependents(builder, entry->changed));
        project->linked_tests =
            test_programs_linked(project->arena, project->tree, entry->compile_log);
        if (entry->changed.count)
            TRY(age_test_programs(builder));
        TRY(build_with_tests(builder));
        if (builder->build->succeeded && count_witnessed(builder) == entry->witnessed)
            return NULL;
    }
    *entry = (CacheEntry){entry->key, entry->manifest};
    return start_afresh(builder);
}

// Each darn has another TMPDIR, so a build that has taken note of it serves no other. Logs do not
// count.
static bool holds_temporary_folder(const Builder *builder, const char *archive) {
    const char *script = "! tar --extract --to-stdout --file \"$0\" --exclude='*.log' "
                         "--exclude=CMakeConfigureLog.yaml --exclude=meson-logs | "
                         "grep --quiet --text --fixed-strings \"$TMPDIR\"";
    return project_run_tool(builder->arena, builder->box, STRINGS("/bin/sh", "-c", script, archive),
                            NULL) != NULL;
}

static void store(const Builder *builder, const CacheEntry *entry) {
    Arena *arena = builder->arena;
    if (entry->key.kind && holds_temporary_folder(builder, entry->archive))
        return;
    const char *scratch = path_folder(arena, path_folder(arena, box_shelf(builder->box)));
    WatchedBuild watched = {builder->target->config->root, scratch, builder->reads,
                            file_facts(builder->project->stamp).changed, builder->project->origin};
    cache_store(entry, &watched);
}

static Error *build_base(Builder *builder, ProjectProducts *products) {
    ProjectState *project = builder->project;
    Arena *arena = builder->arena;
    const char *shelf = box_shelf(builder->box);
    Strings c_files = {0};
    TRY(prepare_base(builder, &c_files));
    bool is_unedited = builder->build->files.count == 0;
    CacheEntry entry =
        is_unedited ? cache_look_up(arena, builder->target, project->origin) : (CacheEntry){0};
    builder->reads = entry.key.kind ? path_join(arena, shelf, "reads") : NULL;
    if (entry.archive)
        TRY(resume_build(builder, &entry));
    bool is_current = entry.archive && entry.changed.count == 0;
    if (!entry.archive) {
        TRY(build_first(builder, c_files, &entry));
        entry.compile_log = project_read_log(arena, builder->compile_log);
        entry.witnessed = count_witnessed(builder);
    }
    if (!builder->build->succeeded)
        return NULL;
    entry.archive = path_join(project->arena, shelf, "base.tar");
    TRY(check_compiler_was_seen(builder, entry.compile_log));
    TRY(pack(builder, entry.archive, builder->build->switched));
    TRY(export_headers(builder, entry.archive));
    project_learn_flags(project, builder->target->config->root, builder->box, entry.compile_log);
    project->linked_tests = test_programs_linked(project->arena, project->tree, entry.compile_log);
    if (!is_current)
        store(builder, &entry);
    products->witnessed = project->witnessed =
        project_read_log(project->arena, builder->witness_log);
    project->base_archive = is_unedited ? entry.archive : NULL;
    return NULL;
}

static Error *build_on_base(const Builder *builder) {
    Strings changed = {0};
    // A file in no language of darn's may be a part of the build, such as the Makefile.
    array_each (file, &builder->build->files)
        if (!language_of(file->path) || language_of(file->path) == &language_c)
            array_push(builder->arena, &changed, file->path);
    TRY(unpack(builder->arena, builder->box, builder->project->base_archive,
               builder->project->origin, &(bool){false}));
    TRY(touch_dependents(builder, changed));
    if (changed.count)
        TRY(age_test_programs(builder));
    return build_with_tests(builder);
}

static Error *keep(const Builder *builder, ProjectProducts *products) {
    const char *name = builder->build->switched ? "switched.tar" : "plain.tar";
    products->archive = path_join(builder->arena, box_shelf(builder->box), name);
    return pack(builder, products->archive, true);
}

static Error *build_scripts(const Builder *builder, ProjectProducts *products) {
    ProjectState *project = builder->project;
    if (!project->tree) {
        project->tree = box_tree(builder->box);
        project->stamp = path_join(project->arena, box_shelf(builder->box), "stamp");
        TRY(file_write(builder->arena, project->stamp, STR("")));
    }
    TRY(run_step(builder, project->recipe.build, STEP_BUILDS));
    return project->packs_all && builder->build->succeeded ? keep(builder, products) : NULL;
}

static Builder builder_for(Arena *arena, const Target *target, Box *box, Build *build) {
    return (Builder){arena,
                     target,
                     target->state,
                     box,
                     build,
                     path_join(arena, box_shelf(box), "compiles"),
                     path_join(arena, box_shelf(box), "witnessed")};
}

Error *project_build(Arena *arena, const Target *target, Box *box, Build *build) {
    ProjectState *project = target->state;
    Builder builder = builder_for(arena, target, box, build);
    ProjectProducts *products = NEW(arena, ProjectProducts);
    build->state = products;
    products->origin = relocate_origin(box);
    if (!project->has_c)
        return build_scripts(&builder, products);
    products->witnessed = relocate_text(box, arena, project->witnessed);
    file_remove(builder.compile_log);
    file_remove(builder.witness_log);
    TRY(project->base_archive ? build_on_base(&builder) : build_base(&builder, products));
    build->is_sanitized = project->is_sanitized;
    if (!build->succeeded || !(build->switched || project->packs_all))
        return NULL;
    Compiles compiles = compiles_from_log(arena, project_read_log(arena, builder.compile_log));
    array_each (compile, &compiles)
        if (compile_output(arena, compile))
            map_add(arena, &products->linked, str_of(compile_output(arena, compile)));
    return keep(&builder, products);
}

Error *project_restore(Arena *arena, const Target *target, Box *box, const Build *build) {
    const ProjectProducts *products = build->state;
    Build again = *build;
    if (!products->archive)
        return project_build(arena, target, box, &again);
    bool is_partial = false;
    TRY(unpack(arena, box, products->archive, products->origin, &is_partial));
    if (!is_partial)
        return NULL;
    Builder builder = builder_for(arena, target, box, &again);
    TRY(builder.project->has_c ? build_with_tests(&builder)
                               : run_step(&builder, builder.project->recipe.build, STEP_BUILDS));
    return again.succeeded ? NULL
                           : error_new(arena, ERROR_PROJECT, "run darn with --jobs 1",
                                       "the build fails in a second copy of the project:\n%.*s",
                                       STR_ARG(again.log));
}

bool project_has_linked(Arena *arena, const Target *target, const Box *box, const Build *build,
                        const char *path) {
    const ProjectProducts *products = build->state;
    const char *inside = relocate_inside(box, arena, path);
    const char *built = inside ? format(arena, "%s%s", products->origin,
                                        path_join(arena, target->config->root, inside))
                               : path;
    return map_get(&products->linked, str_of(built));
}
