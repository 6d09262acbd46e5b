// Mocha, from version 1 on; see runtime/node/mocha.cjs.
#include "os/file.h"
#include "run/node/framework.h"

static void add_arguments(Arena *arena, const NodeSetup *setup, Strings *arguments) {
    const char *hook = format(arena, "--require=%s/mocha.cjs", setup->runtime);
    const char *program = path_join(arena, setup->package, "bin/mocha.js");
    if (setup->is_wrapped)
        array_push(arena, arguments, hook);
    // Ours must load before the user's set-up files, and mocha.opts precedes the command line.
    else if (setup->major_version < 6)
        strings_add(arena, arguments, hook, path_join(arena, setup->package, "bin/_mocha"));
    else
        strings_add(arena, arguments,
                    file_exists(program) ? program : path_join(arena, setup->package, "bin/mocha"),
                    hook, "--no-watch");
}

const NodeFramework framework_mocha = {
    .title = "Mocha",
    .package = "mocha",
    .programs = "mocha _mocha mocha.js",
    .config_file = ".mocharc.*",
    .dropped_flags = "-w --watch -b --bail -G --growl --inspect*",
    .dropped_options = "-R --reporter* -O --watch-*",
    .shares_process = true,
    .runs_built_code = true,
    .add_arguments = add_arguments,
};
