// Vitest, from version 2 on; see runtime/node/vitest_main.cjs.
#include "os/file.h"
#include "run/node/framework.h"

static void add_arguments(Arena *arena, const NodeSetup *setup, Strings *arguments) {
    array_push(arena, arguments, path_join(arena, setup->runtime, "vitest_main.cjs"));
}

const NodeFramework framework_vitest = {
    .title = "Vitest",
    .package = "vitest",
    .programs = "vitest vitest.mjs",
    .config_file = "vitest.*",
    .dropped_flags = "run watch dev --run -w --watch --no-watch --coverage* --no-coverage -u "
                     "--update --ui --open --no-cache --no-file-parallelism --sequence.shuffle*",
    .dropped_options =
        "--reporter --outputFile* --bail --changed --inspect* --coverage.reporter "
        "--coverage.provider --coverage.include --coverage.exclude --coverage.reportsDirectory",
    .has_environments = true,
    .seconds_per_file = 0.4,
    .add_arguments = add_arguments,
};
