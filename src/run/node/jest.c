// Jest, from version 22 on; see runtime/node/jest.cjs.
#include "os/file.h"
#include "run/node/framework.h"

static void add_arguments(Arena *arena, const NodeSetup *setup, Strings *arguments) {

    if (setup->is_wrapped) {
        // These two keep react-scripts and kcd-scripts from watching.
        strings_add(arena, arguments, "--watchAll=false", "--no-watch");
    } else {
        strings_add(arena, arguments,
                    format(arena, "--require=%s/jest_preload.cjs", setup->runtime),
                    path_join(arena, setup->package, "bin/jest.js"));
    }
    array_push(arena, arguments, format(arena, "--cacheDirectory=%s/jest", setup->cache));
    // A worker would keep all that the tests log, and take a candidate's result as a snapshot.
    if (setup->serves)
        strings_add(arena, arguments, "--silent", "--ci");
    strings_add(arena, arguments, "--coverage=false", "--watchman=false", "--bail=0",
                "--notify=false", "--forceExit", "--runInBand", "--passWithNoTests");
}

const NodeFramework framework_jest = {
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
    .seconds_per_file = 0.2,
    .add_arguments = add_arguments,
};
