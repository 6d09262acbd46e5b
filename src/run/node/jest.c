// Jest, from version 22 on; see runtime/node/jest.cjs.
#include "os/file.h"
#include "run/node/framework.h"

static void add_arguments(Arena *arena, const Setup *setup, Strings *arguments) {
    static const char *const flags[] = {"--coverage=false", "--watchman=false", "--bail=0",
                                        "--notify=false",   "--forceExit",      "--runInBand",
                                        "--passWithNoTests"};
    if (setup->is_wrapped) {
        // These two keep react-scripts and kcd-scripts from watching.
        array_push(arena, arguments, "--watchAll=false");
        array_push(arena, arguments, "--no-watch");
    } else {
        array_push(arena, arguments,
                   format(arena, "--require=%s/jest_preload.cjs", setup->runtime));
        array_push(arena, arguments, path_join(arena, setup->package, "bin/jest.js"));
    }
    array_push(arena, arguments, format(arena, "--cacheDirectory=%s/jest", setup->cache));
    // A worker would keep all that the tests log, and take a candidate's result as a snapshot.
    if (setup->serves) {
        array_push(arena, arguments, "--silent");
        array_push(arena, arguments, "--ci");
    }
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        array_push(arena, arguments, flags[i]);
}

const Framework framework_jest = {
    .runner = &runner_jest,
    .title = "Jest",
    .package = "jest",
    .programs = "jest jest.js",
    .config_file = "jest.config.*",
    .dropped_flags = "--watch* --no-watch* --coverage --no-coverage --collectCoverage -b --bail -u "
                     "--updateSnapshot -i --runInBand --json --notify --silent --forceExit "
                     "--passWithNoTests --detectOpenHandles --no-cache -o --onlyChanged -f "
                     "--onlyFailures --lastCommit --changedFilesWithAncestor --randomize",
    .dropped_options = "--reporters --coverage* --collectCoverageFrom --outputFile -w --maxWorkers "
                       "--changedSince --cacheDirectory --testResultsProcessor",
    .preload = "jest_wrapped.cjs",
    .add_arguments = add_arguments,
};

const Runner runner_jest = NODE_TEST_RUNNER(0.2);
