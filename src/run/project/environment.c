// The environment in which a project is built and tested.
#include "names.h"
#include "os/file.h"
#include "run/project/checks.h"
#include "run/project/project.h"
#include "run/python/python.h"
#include "run/sanitizers.h"

#include <math.h>

void project_set(Arena *arena, Command *command, const char *name, const char *value) {
    array_push(arena, &command->environment, format(arena, "%s=%s", name, value));
}

// No warning may fail a switched build, and one build should show all its errors. A switch names
// globals, which code for a shared library may have done without.
static const char *switched_flags(Arena *arena, const Build *build) {
    return format(
        arena,
        "%s\n-g0\n-w\n-Wno-error\n-Wno-fatal-errors\n-fmax-errors=0\n-fdiagnostics-color=never",
        build->flavour != PROJECT_OPTIMISED ? "-O0\n-fPIC" : "");
}

void project_add_compiler(Arena *arena, const Target *target, Box *box, const Build *build,
                          Command *command) {
    const char *path = getenv("PATH");
    const char *preloaded = getenv("LD_PRELOAD");
    project_set(arena, command, "PATH",
                format(arena, "%s/" SHIM_FOLDER ":%s", box_tree(box), path ? path : DEFAULT_PATH));
    project_set(arena, command, SHIM_VARIABLE, path_join(arena, target->runtime, "c/shim"));
    project_set(arena, command, "LD_PRELOAD",
                format(arena, "%s/c/witness.so %s", target->runtime, preloaded ? preloaded : ""));
    project_set(arena, command, WITNESS_TREE_VARIABLE, box_tree(box));
    // When a Makefile started darn, its flags and its job server are not the project's.
    if (getenv("MAKELEVEL"))
        strings_add(arena, &command->environment, "MAKELEVEL", "MAKEFLAGS", "MFLAGS");
    // A compiler cache cannot write in a box, and would not see the flags that the shim adds.
    project_set(arena, command, "CCACHE_DISABLE", "1");
    BuildChecks checks = build->has_hooks ? checks_known(arena, box) : (BuildChecks){0};
    project_set(arena, command, COMPILE_FLAGS_VARIABLE,
                format(arena, "%s\n%s\n%s", build->switched ? switched_flags(arena, build) : "",
                       target->config->sanitizes ? SANITIZER_FLAGS("\n") : "",
                       strings_join(arena, checks.compile, "\n")));
    if (!build->switched)
        return;
    project_set(arena, command, GENERATORS_VARIABLE,
                path_join(arena, box_tree(box), GENERATORS_FILE));
    // gcc refuses this flag, and only clang reads the variable.
    project_set(arena, command, "CCC_OVERRIDE_OPTIONS", "#+-ferror-limit=0");
    // An edit may call a function of math.h, and the plain build then says whether it can.
    project_set(arena, command, LINK_FLAGS_VARIABLE,
                format(arena,
                       "-xnone\n%s/c/runtime.o\n-lm\n"
                       "-Wl,--wrap=UnityDefaultTestRun,--wrap=_tcase_add_test,-z,now\n%s",
                       target->runtime, strings_join(arena, checks.link, "\n")));
}

// The witness puts them back where the command sets these variables itself.
void project_preload_scripts(Arena *arena, const Target *target, const char *python_folder,
                             const char *node_module, Command *command) {
    const char *options = getenv("NODE_OPTIONS");
    const char *path = getenv("PYTHONPATH");
    const char *preloaded = getenv("LD_PRELOAD");
    const char *folder = path_join(arena, target->runtime, python_folder);
    const char *option = format(arena, "--require \"%s/%s\"", target->runtime, node_module);
    project_set(arena, command, "NODE_OPTIONS",
                format(arena, "%s %s", option, options ? options : ""));
    project_set(arena, command, "PYTHONPATH",
                format(arena, "%s%s%s", folder, path ? ":" : "", path ? path : ""));
    project_set(arena, command, WITNESS_NODE_VARIABLE, option);
    project_set(arena, command, WITNESS_PYTHON_VARIABLE, folder);
    project_set(arena, command, "LD_PRELOAD",
                format(arena, "%s %s/c/witness.so", preloaded ? preloaded : "", target->runtime));
}

void project_add_script_runtimes(Arena *arena, const Target *target, Command *command) {
    if (((const ProjectState *)target->state)->has_scripts)
        project_preload_scripts(arena, target, "python", "node/guest.cjs", command);
}

Command project_command(Arena *arena, const Target *target, Box *box, const Build *build,
                        Strings arguments, double test_seconds) {
    const ProjectState *project = target->state;
    Command command = {arguments, .merges_errors = true};

    if (build->switched)
        project_add_script_runtimes(arena, target, &command);
    if (project->has_scripts)
        python_hide_bytecode(arena, target, box, build);
    if (!project->has_c)
        return command;
    project_add_compiler(arena, target, box, build, &command);

    project_set(arena, &command, WITNESS_SECONDS_VARIABLE,
                format(arena, "%.0f", ceil(test_seconds)));
    // Sanitizers that the project's own build has keep their own options.
    if (target->config->sanitizes || build->switched)
        sanitizers_configure(arena, &command, true);
    if (build->has_hooks)
        checks_configure(arena, &command);
    return command;
}
