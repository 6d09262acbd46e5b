// How the first build compiled each file, so that libclang can read it in the same way.
#include "names.h"
#include "os/file.h"
#include "run/project/project.h"

#include <string.h>

enum { C99 = 199901, C11 = 201112, C17 = 201710 };
static const double compiler_seconds = 30;

typedef struct {
    ProjectState *project;
    Box *box;
    Map standards; // of flags, by compiler
} Learner;

// The flag for the standard that a compiler follows when it is given none; "" when it does not say.
static const char *ask_standard(const Learner *learner, const Compile *compile) {
    Arena *arena = learner->project->arena;
    const char *compiler = compile->arguments.items[0];
    if (strstr(compiler, SHIM_FOLDER))
        compiler = path_name(compiler);
    else if (strchr(compiler, '/'))
        compiler = path_join(arena, compile->folder, compiler);

    Finished finished;
    if (box_run(learner->box, arena, &(Command){STRINGS(compiler, "-dM", "-E", "-xc", "/dev/null")},
                STR(""), (RunLimits){compiler_seconds}, &finished))
        return "";
    Str lead = STR("#define __STDC_VERSION__ ");
    size_t at = str_find(finished.output, lead);
    if (at == STR_NOT_FOUND)
        return "";
    long version = strtol(finished.output.data + at + lead.size, NULL, 10);
    return version > C17   ? "-std=gnu2x"
           : version > C11 ? "-std=gnu17"
           : version > C99 ? "-std=gnu11"
                           : "-std=gnu99";
}

// C23 is the nearest to C++, which has `bool` and `nullptr` too.
static const char *default_standard(Learner *learner, const Compile *compile, const char *path) {
    Str compiler = str_of(compile->arguments.items[0]);
    if (strcmp(path_extension(path), ".c") != 0 || str_contains(compiler, STR("++")))
        return "-std=gnu2x";
    if (!map_get(&learner->standards, compiler))
        map_put(learner->project->arena, &learner->standards, compiler,
                ask_standard(learner, compile));
    return map_get(&learner->standards, compiler);
}

static bool has_prefix(Strings flags, const char *prefix) {
    array_each (flag, &flags)
        if (str_starts_with(str_of(*flag), str_of(prefix)))
            return true;
    return false;
}

static void learn_call(Learner *learner, const Compile *compile, const CompileView *view,
                       bool was_seen) {
    ProjectState *project = learner->project;
    Arena *arena = project->arena;
    Strings sources = compile_sources(arena, compile, COMPILED_EXTENSIONS);
    array_each (source, &sources) {
        const char *path = path_beneath(view->tree, *source);
        if (!path || !file_exists(path_join(arena, view->root, path)) ||
            (!was_seen && compiled_is_source(&project->compiled, path)))
            continue;
        Strings flags = compile_flags(arena, compile, view);
        // A database may name any program as its compiler.
        const char *standard = !was_seen || has_prefix(flags, "-std=") || has_prefix(flags, "-ansi")
                                   ? ""
                                   : default_standard(learner, compile, path);
        if (*standard)
            array_push(arena, &flags, standard);
        compiled_add(arena, &project->compiled, path, flags);
        project->is_sanitized |= was_seen && has_prefix(compile->arguments, "-fsanitize=");
    }
}

void project_learn_flags(ProjectState *project, const char *root, Box *box, Str log) {
    Arena *arena = project->arena;
    Learner learner = {project, box};
    project->compiled = (CompiledFiles){root};
    project->is_sanitized = false;
    Compiles compiles = compiles_from_log(arena, log);
    size_t seen = compiles.count;
    compiles_from_database(arena, path_join(arena, root, "compile_commands.json"), &compiles);
    compiles_from_database(arena, path_join(arena, root, "build/compile_commands.json"), &compiles);
    for (size_t i = 0; i < compiles.count; i++)
        learn_call(&learner, &compiles.items[i],
                   &(CompileView){i < seen ? project->tree : root, root, project->generated},
                   i < seen);
}
