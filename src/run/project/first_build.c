// A project's first build: configuring it, or taking it from the store, and learning how it goes.
#include "run/project/builder.h"

#include "names.h"
#include "os/file.h"
#include "project/sources.h"
#include "run/project/cache.h"
#include "run/project/parallel_make.h"
#include "run/project/test_programs.h"
#include "sandbox/relocate.h"

#include <string.h>

static const double tool_seconds = 300;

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
        TRY(builder_touch(builder, c_files));
    return builder_run_step(builder, configure_in_box(builder), STEP_CONFIGURES);
}

// Unless the shim has logged a compiler's call, nothing says that an edit or a sanitizer reaches
// the tests.
static Error *check_compiler_was_seen(const Builder *builder, Str log) {
    if (compiles_from_log(builder->arena, log).count)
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

// When the recipe's fallback does not build either, the failure to report is the first.
static Error *build_first(const Builder *builder, Strings c_files, CacheEntry *entry) {
    Recipe *recipe = &builder->project->recipe;
    Build *build = builder->build;
    TRY(begin_build(builder, c_files));
    bool may_fall_back = build->files.count == 0 && !(recipe->configure.count && build->succeeded);
    bool has_raced = false;
    Builder making = *builder;
    making.has_raced = parallel_make_is_worth_trying(builder, c_files.count) ? &has_raced : NULL;
    TRY(builder_make(&making));
    if (has_raced) {
        builder->project->is_serial = true;
        TRY(builder_start_afresh(builder));
        return build_first(builder, c_files, entry);
    }
    if (build->succeeded || !may_fall_back || !recipe->fallback)
        return NULL;
    Recipe first = *recipe;
    Str log = build->log;
    *recipe = *first.fallback;
    entry->key.kind = NULL;
    TRY(builder_start_afresh(builder));
    TRY(build_first(builder, c_files, entry));
    if (build->succeeded &&
        !check_compiler_was_seen(builder, project_read_log(builder->arena, builder->compile_log))) {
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

static void learn(const Builder *builder, Str log) {
    ProjectState *project = builder->project;
    project->compiles = compiles_from_log(project->arena, log);
    project->linked_tests = test_programs_linked(project->arena, project->tree, project->compiles);
    project_learn_flags(project, builder->target->config->root, builder->box, log);
    builder_learn_steps(builder, log);
}

// A build that fails, or does not start the same test programs as the cached one did, is made anew.
static Error *resume_build(const Builder *builder, CacheEntry *entry) {
    if (!archive_unpack(builder->arena, builder->box, entry->archive, entry->origin, (Strings){0},
                        &(bool){false})) {
        if (entry->changed.count)
            learn(builder, entry->compile_log);
        TRY(builder_touch(builder, entry->changed));
        TRY(builder_touch_dependents(builder, entry->changed));
        if (builder->project->recipe.system == SYSTEM_CMAKE)
            TRY(test_programs_add_targets(builder->project->arena, builder->box,
                                          &builder->project->recipe));
        // A test command that builds nothing and starts no test program has nothing to show here.
        Builder resumed = *builder;
        builder_learn_steps(builder, entry->compile_log);
        resumed.omits_tests = entry->witnessed == 0 && !builder->project->tests_compile;
        TRY(builder_make(&resumed));
        if (builder->build->succeeded && count_witnessed(builder) == entry->witnessed)
            return NULL;
    }
    *entry = (CacheEntry){entry->key, entry->manifest};
    return builder_start_afresh(builder);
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

static bool store(const Builder *builder, const CacheEntry *entry) {
    Arena *arena = builder->arena;
    if (!entry->key.kind || holds_temporary_folder(builder, entry->archive))
        return false;
    const char *scratch = path_folder(arena, path_folder(arena, box_shelf(builder->box)));
    WatchedBuild watched = {builder->target->config->root, scratch, builder->reads,
                            file_facts(builder->project->stamp).changed, builder->project->origin};
    return cache_store(entry, &watched);
}

Error *builder_make_first(Builder *builder) {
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
    TRY(builder_pack(builder, entry.archive, builder->build->switched));
    entry.made = entry.made ? entry.made : file_facts(entry.archive).modified;
    TRY(export_headers(builder, entry.archive));
    learn(builder, entry.compile_log);
    project->key = is_current || store(builder, &entry) ? entry.key : (StoreKey){0};
    project->made = entry.made;
    parallel_make_recall(arena, project);
    builder->products->witnessed = project->witnessed =
        project_read_log(project->arena, builder->witness_log);
    project->base_archive = is_unedited ? entry.archive : NULL;
    return NULL;
}
