// The test runner that is built into Node; see runtime/node/node_test.cjs.
#include "os/file.h"
#include "run/node/framework.h"

static void add_arguments(Arena *arena, const NodeSetup *setup, Strings *arguments) {
    array_push(arena, arguments, path_join(arena, setup->runtime, "node_test.cjs"));
}

const NodeFramework framework_node_test = {
    .title = "node:test",
    .programs = "",
    .dropped_flags = "--test --watch --watch-preserve-output --experimental-test-coverage "
                     "--test-update-snapshots --test-randomize --test-force-exit",
    .dropped_options =
        "--test-reporter* --test-coverage-* --test-concurrency --watch-path "
        "--test-isolation --experimental-test-isolation --test-random-seed --test-rerun-failures",
    .seconds_per_file = 0.08,
    .runs_built_code = true,
    .add_arguments = add_arguments,
};
