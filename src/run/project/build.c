// Building with the project's own build system. The first build is kept as the base archive. Every
// later one starts from a fresh tree with that or a nearer build unpacked, so only the files that
// differ are compiled. In a copy, what is unpacked is then made to name that copy.
#include "lang/language.h"
#include "names.h"
#include "os/file.h"
#include "run/project/build_steps.h"
#include "run/project/checks.h"
#include "run/project/kept_builds.h"
#include "run/project/parallel_make.h"
#include "run/project/wanted.h"
#include "sandbox/relocate.h"

#include <string.h>

static const char witness_log[] = "witnessed";

static Builder builder_for(Arena *arena, const Target *target, Box *box, Build *build,
                           ProjectProducts *products) {
    return (Builder){arena,
                     target,
                     target->state,
                     box,
                     build,
                     products,
                     path_join(arena, box_shelf(box), "compiles"),
                     path_join(arena, box_shelf(box), witness_log)};
}

// Those of `some` that are among `others`, or those that are not.
static Strings sift(Arena *arena, Strings some, Strings others, bool are_among) {
    Map known = {0};
    Strings kept = {0};
    array_each (other, &others)
        map_add(arena, &known, str_of(*other));
    array_each (one, &some)
        if ((map_get(&known, str_of(*one)) != NULL) == are_among)
            array_push(arena, &kept, *one);
    return kept;
}

// Tells the shim what to skip. What it has skipped `before` and is not to now has to be made anew.
static Error *set_skipped(const Builder *builder, Strings before, Strings skipped) {
    Arena *arena = builder->arena;
    if (before.count == 0 && skipped.count == 0)
        return NULL;
    TRY(shelf_write(arena, builder->box, "skipped", str_of(strings_join(arena, skipped, "\n"))));
    Strings script = steps_in_shell(arena, "cat \"$0\" >" SKIPPED_FILE " && rm -f -- \"$@\"",
                                    path_join(arena, box_shelf(builder->box), "skipped"));
    strings_append(arena, &script, sift(arena, before, skipped, false));
    return project_run_tool(arena, builder->box, script, NULL);
}

// A file in no language of darn's may be a part of the build, such as the Makefile.
static Strings files_to_compile(const Builder *builder) {
    Strings paths = {0};
    array_each (file, &builder->build->files)
        if (!language_of(file->path) || language_of(file->path) == &language_c)
            array_push(builder->arena, &paths, file->path);
    return paths;
}

static Error *unpack_start(const Builder *builder, KeptBuild *start) {
    const ProjectState *project = builder->project;
    bool is_partial = false;
    if (!start->archive || start->needs_base)
        TRY(archive_unpack(builder->arena, builder->box, project->base_archive, project->origin,
                           (Strings){0}, &is_partial));
    if (!start->archive) {
        start->changed = files_to_compile(builder);
        return NULL;
    }
    TRY(archive_unpack(builder->arena, builder->box, start->archive, start->origin, start->changed,
                       &is_partial));
    start->is_whole &= !is_partial;
    return builder_touch(builder, start->changed);
}

// Adds what the compiler has written in this build to `outputs`, which are relative to the tree.
static Strings with_outputs(const Builder *builder, Strings outputs) {
    Arena *arena = builder->arena;
    Strings written = {0};
    Compiles compiles = compiles_from_log(arena, project_read_log(arena, builder->compile_log));
    array_each (compile, &compiles) {
        const char *output = compile_output(arena, compile);
        const char *path = output ? path_relative(box_tree(builder->box), output) : NULL;
        if (path)
            array_push(arena, &written, path);
    }
    strings_append(arena, &written, sift(arena, outputs, written, false));
    return written;
}

static void set_linked(const Builder *builder, Strings outputs) {
    array_each (path, &outputs)
        map_add(builder->arena, &builder->products->linked, str_of(*path));
}

static Error *build_later(Builder *builder) {
    Arena *arena = builder->arena;
    Build *build = builder->build;
    KeptBuild start = kept_nearest(builder);
    TRY(unpack_start(builder, &start));
    bool regenerates = build->switched && build->flavour == PROJECT_REGENERATING;
    Strings skipped = regenerates
                          ? (Strings){0}
                          : wanted_spares(arena, builder->target, builder->box, build->wanted);
    if (start.archive && start.changed.count == 0)
        skipped = sift(arena, skipped, start.skipped, true);
    bool is_current = start.archive && start.is_whole && start.changed.count == 0 &&
                      skipped.count == start.skipped.count;
    // Each trial makes its own test then, and an earlier build has shown with which programs.
    builder->omits_tests =
        regenerates && start.archive && start.is_whole && !builder->project->tests_compile_sources;
    bool has_raced = false;
    if (!is_current) {
        Builder making = *builder;
        if (parallel_make_is_worth_trying(builder, builder->project->compiled.sources.count))
            making.has_raced = &has_raced;
        TRY(set_skipped(builder, start.skipped, skipped));
        TRY(builder_touch_dependents(builder, start.changed));
        TRY(builder_make(&making));
    }
    if (has_raced) {
        parallel_make_give_up(builder->project);
        TRY(builder_start_afresh(builder));
        return build_later(builder);
    }
    KeptBuild made = {.outputs = with_outputs(builder, start.outputs), .skipped = skipped};
    builder->products->skipped = skipped;
    set_linked(builder, made.outputs);
    set_linked(builder, skipped);
    return kept_add(builder, &start, made, is_current);
}

// The compiler of the first build, with those of its flags that a sanitizer may not go with.
static Strings compiler_of(const Builder *builder) {
    Arena *arena = builder->arena;
    Strings compiler = {0};
    array_each (compile, &builder->project->compiles) {
        if (compile->status != 0 || compile_sources(arena, compile, ".c").count == 0)
            continue;
        const char *name = compile->arguments.items[0];
        if (compiler.count == 0)
            array_push(arena, &compiler,
                       !strchr(name, '/') || strstr(name, SHIM_FOLDER)
                           ? path_name(name)
                           : path_join(arena, compile->folder, name));
        array_each (flag, &compile->arguments)
            if (str_starts_with(str_of(*flag), STR("-fsanitize=")) &&
                !strings_contain(compiler, *flag))
                array_push(arena, &compiler, *flag);
    }
    if (compiler.count == 0)
        array_push(arena, &compiler, "cc");
    return compiler;
}

// A project may refuse the checks, as one that is linked statically does.
static Error *build_with_checks(Builder *builder) {
    Arena *arena = builder->arena;
    Build *build = builder->build;
    BuildChecks checks = checks_find(arena, builder->target, builder->box, compiler_of(builder));
    TRY(build_later(builder));
    if (!build->succeeded && checks.compile.count &&
        str_contains_any(build->log, "sanitize|asan|ubsan")) {
        TRY(checks_turn_off(arena, builder->box, true));
        TRY(builder_start_afresh(builder));
        TRY(build_later(builder));
        checks = checks_known(arena, builder->box);
        TRY(checks_turn_off(arena, builder->box, build->succeeded));
    }
    if (checks.note)
        array_push(arena, &build->notes, checks.note);
    // A compiler's tests make their calls while they are built.
    Finished finished = {.code = 1};
    if (builder->project->tests_generate && build->succeeded &&
        build->flavour == PROJECT_UNOPTIMISED)
        TRY(box_run(builder->box, arena, &(Command){STRINGS("test", "-s", GENERATORS_FILE)},
                    STR(""), (RunLimits){0}, &finished));
    if (finished.code == 0)
        build->flavour = PROJECT_REGENERATING;
    return NULL;
}

// For a build that no later one starts from.
static Error *keep(const Builder *builder) {
    const char *name = builder->build->switched ? "switched.tar" : "plain.tar";
    builder->products->archive = path_join(builder->arena, box_shelf(builder->box), name);
    set_linked(builder, with_outputs(builder, (Strings){0}));
    return builder_pack(builder, builder->products->archive, true);
}

static Error *build_scripts(const Builder *builder) {
    ProjectState *project = builder->project;
    if (!project->tree) {
        project->tree = box_tree(builder->box);
        project->stamp = path_join(project->arena, box_shelf(builder->box), "stamp");
        TRY(file_write(builder->arena, project->stamp, STR("")));
    }
    TRY(builder_run_step(builder, project->recipe.build, STEP_BUILDS));
    return project->packs_all && builder->build->succeeded ? keep(builder) : NULL;
}

Error *project_build(Arena *arena, const Target *target, Box *box, Build *build) {
    ProjectState *project = target->state;
    ProjectProducts *products = NEW(arena, ProjectProducts);
    Builder builder = builder_for(arena, target, box, build, products);
    build->state = products;
    products->origin = relocate_origin(box);
    if (!project->has_c)
        return build_scripts(&builder);
    products->witnessed = relocate_text(box, arena, project->witnessed);
    file_remove(builder.compile_log);
    file_remove(builder.witness_log);
    TRY(!project->base_archive ? builder_make_first(&builder)
        : build->has_hooks     ? build_with_checks(&builder)
                               : build_later(&builder));
    build->is_sanitized = project->is_sanitized;
    return build->succeeded && !products->archive && (build->switched || project->packs_all)
               ? keep(&builder)
               : NULL;
}

// Runs the steps of a build once more in a box that has most of it.
static Error *make_again(const Builder *builder) {
    TRY(builder->project->has_c
            ? builder_make(builder)
            : builder_run_step(builder, builder->project->recipe.build, STEP_BUILDS));
    return builder->build->succeeded
               ? NULL
               : error_new(builder->arena, ERROR_PROJECT, "run darn with --jobs 1",
                           "the build fails when it is run a second time:\n%.*s",
                           STR_ARG(builder->build->log));
}

Error *project_restore(Arena *arena, const Target *target, Box *box, const Build *build) {
    const ProjectProducts *products = build->state;
    Build again = *build;
    if (!products->archive)
        return project_build(arena, target, box, &again);
    Builder builder = builder_for(arena, target, box, &again, &(ProjectProducts){0});
    bool is_partial = false;
    TRY(archive_unpack(arena, box, products->archive, products->origin, (Strings){0}, &is_partial));
    return is_partial ? make_again(&builder) : NULL;
}

Error *project_complete(Arena *arena, const Target *target, Box *box, const Build *build,
                        Probes probes) {
    const ProjectProducts *products = build->state;
    if (!products || products->skipped.count == 0)
        return NULL;
    Strings spares = wanted_spares(arena, target, box, probes);
    if (sift(arena, products->skipped, spares, false).count == 0)
        return NULL;
    Str list;
    Strings before = {0};
    TRY(project_run_tool(arena, box, STRINGS("cat", SKIPPED_FILE), &list));
    for (Str line; str_next(&list, '\n', &line);)
        array_push(arena, &before, str_terminated(arena, line));
    Strings skipped = sift(arena, before, spares, true);
    if (skipped.count == before.count)
        return NULL;
    Build again = *build;
    Builder builder = builder_for(arena, target, box, &again, &(ProjectProducts){0});
    TRY(set_skipped(&builder, before, skipped));
    return make_again(&builder);
}

bool project_take_tested(const Build *build, Outcome *outcome) {
    ProjectProducts *products = (ProjectProducts *)build->state;
    if (!products || !products->tested)
        return false;
    *outcome = *products->tested;
    products->tested = NULL;
    return true;
}

bool project_ran_program(Arena *arena, const Box *box) {
    return file_exists(path_join(arena, box_shelf(box), witness_log));
}

bool project_has_linked(Arena *arena, const Box *box, const Build *build, const char *path) {
    const ProjectProducts *products = build->state;
    const char *inside = relocate_inside(box, arena, path);
    return map_get(&products->linked, str_of(inside ? inside : path));
}
