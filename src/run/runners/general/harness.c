#include "run/runners/general/harness.h"

#include "os/file.h"
#include "run/node/manifest.h"

#define TAP_OPTIONS                                                                                \
    "-t --timeout -j --jobs -R --reporter -g --grep --node-arg --test-arg --test-env --rcfile "    \
    "--before --after"

// Of two rows for one package, the later version comes first.
static const Harness harnesses[] = {
    {"AVA", "ava", .programs = "ava", .flags = "--tap",
     .options = "-T --timeout -c --concurrency --config -m --match --node-arguments",
     .one_test = "--match=",
     .errors = "Error: |Error [|No tests found in | exited with a | exited due to | hook",
     .timeout = "no new tests completed", .takes_files = true},
    {"tape", "tape", .programs = "tape", .flags = "",
     .options = "-r --require -i --ignore --ignore-pattern", .reloaded = "tape",
     .takes_files = true, .files_are_scripts = true, .is_serial = true},
    {"tap", "tap", 18, "tap", "--reporter=tap --disable-coverage --allow-empty-coverage",
     .options = TAP_OPTIONS, .timeout = "timeout!", .takes_files = true, .files_are_scripts = true,
     .nests_assertions = true},
    {"tap", "tap", 0, "tap", "--reporter=tap --no-coverage --no-check-coverage",
     .options = TAP_OPTIONS, .timeout = "timeout!", .takes_files = true, .files_are_scripts = true,
     .nests_assertions = true},
    {"Jasmine", "jasmine", .programs = "jasmine jasmine.js",
     .flags = "--reporter={}/tap_jasmine.cjs --random=false", .options = "",
     .errors = "outside any spec", .reloaded = "jasmine jasmine-core", .takes_files = true,
     .is_serial = true},
    {"uvu", "uvu", .programs = "uvu", .flags = "", .preload = "tap_uvu.cjs",
     .options = "-r --require -i --ignore -C --cwd", .reloaded = "uvu", .files_are_scripts = true,
     .is_serial = true},

    // The tests of these have workers. Their rows are for when one cannot start.
    {"borp", .programs = "borp", .flags = "--reporter=tap",
     .options = "-c --concurrency -t --timeout -p --pattern -i --ignore -r --reporter",
     .takes_files = true},
    {"Mocha", .programs = "mocha _mocha", .flags = "--reporter=tap",
     .options = "-r --require -t --timeout -u --ui -s --slow --config --file --extension -g --grep",
     .errors = "\" hook|Uncaught error outside", .takes_files = true},
    {"Jest", .programs = "jest", .flags = "--reporters={}/tap_jest.cjs",
     .options = "-c --config --env --rootDir -w --maxWorkers",
     .one_test = "--testNamePattern=", .takes_files = true},
    {"Vitest", .programs = "vitest", .flags = "--run --reporter=tap-flat",
     .options = "vitest -c --config --mode --project --dir -r --root --environment",
     .one_test = "--testNamePattern=", .takes_files = true},
    {"pytest", .programs = "pytest", .flags = "--junitxml=.darn-junit.xml -o junit_family=xunit1",
     .options = "-m -k -p -c -o -W -n --rootdir", .one_test = "-k", .errors = "collection failure",
     .takes_files = true},
};

static bool fits_version(Arena *arena, const char *folder, const Harness *harness) {
    const char *package =
        harness->least_major ? package_find(arena, folder, harness->package) : NULL;
    return !package || package_major_version(arena, package) >= harness->least_major;
}

const Harness *harness_called(Arena *arena, const char *folder, const char *program) {
    for (const Harness *harness = harnesses; harness < harnesses + COUNT_OF(harnesses); harness++)
        if (str_is_one_of(str_of(path_name(program)), harness->programs) &&
            fits_version(arena, folder, harness))
            return harness;
    return NULL;
}

const Harness *harness_of_scripts(Arena *arena, const char *folder) {

    for (const Harness *harness = harnesses; harness < harnesses + COUNT_OF(harnesses); harness++)
        if (harness->files_are_scripts && package_depends_on(arena, folder, harness->package) &&
            fits_version(arena, folder, harness))
            return harness;
    return NULL;
}

void harness_add_flags(Arena *arena, const Harness *harness, const char *runtime,
                       Strings *arguments) {
    Str scripts = str_of(format(arena, "%s/node", runtime));
    Str rest = str_of(harness->flags);
    for (Str flag; str_next_word(&rest, &flag);)
        array_push(arena, arguments, str_replace(arena, flag, STR("{}"), scripts).data);
}
