// Mocha, from version 1 on; see runtime/node/mocha.cjs.
#include "os/file.h"
#include "run/node/framework.h"

static void add_arguments(Arena *arena, const Setup *setup, Strings *arguments) {
    const char *hook = format(arena, "--require=%s/mocha.cjs", setup->runtime);
    if (setup->is_wrapped) {
        array_push(arena, arguments, hook);
        return;
    }
    // Ours must load before the user's set-up files, and mocha.opts precedes the command line.
    if (setup->major_version < 6) {
        array_push(arena, arguments, hook);
        array_push(arena, arguments, path_join(arena, setup->package, "bin/_mocha"));
        return;
    }
    const char *program = path_join(arena, setup->package, "bin/mocha.js");
    array_push(arena, arguments,
               file_exists(program) ? program : path_join(arena, setup->package, "bin/mocha"));
    array_push(arena, arguments, hook);
    array_push(arena, arguments, "--no-watch");
}

const Framework framework_mocha = {
    .runner = &runner_mocha,
    .title = "Mocha",
    .package = "mocha",
    .programs = "mocha _mocha mocha.js",
    .config_file = ".mocharc.*",
    .dropped_flags = "-w --watch -b --bail -G --growl --inspect*",
    .dropped_options = "-R --reporter* -O --watch-*",
    .add_arguments = add_arguments,
};

const Runner runner_mocha = NODE_TEST_RUNNER(0);
