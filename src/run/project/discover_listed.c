// Finding the tests that CTest or Meson lists.
#include "names.h"
#include "os/file.h"
#include "project/sources.h"
#include "run/project/discover.h"
#include "text/words.h"

// Meson's list of tests has neither their whole environment, nor which should fail, nor the test
// setup. Its log has all three, so it runs the tests once while the witness ends each at its start.
static Error *ask_meson(const Discovery *discovery, Str *log, Strings *given) {
    static const double seconds = 3600;
    Arena *arena = discovery->arena;
    Strings arguments = {0};
    words_split(arena,
                "/bin/sh -c 'printenv TMPDIR >&2; rm -f meson-logs/darn*; "
                "meson test --no-rebuild --num-processes 1 --logbase darn >&2; "
                "cat meson-logs/darn*.json'",
                &arguments);
    Command command = project_command(arena, discovery->target, discovery->box, discovery->build,
                                      arguments, discovery->run->seconds);
    command.folder = ((const Project *)discovery->target->state)->recipe.folder;
    command.merges_errors = false;
    project_set(arena, &command, WITNESS_MESON_VARIABLE, "");
    // Meson has glibc fill the heap with a random byte; a fixed one shows the same faults.
    const char *perturb = getenv("MALLOC_PERTURB_");
    project_set(arena, &command, "MALLOC_PERTURB_", perturb && *perturb ? perturb : "165");
    Finished finished;
    TRY(box_run(discovery->box, arena, &command, STR(""), (RunLimits){seconds}, &finished));
    *log = finished.output;
    *given = command.environment;
    Str rest = finished.errors;
    Str temporary;
    if (str_next(&rest, '\n', &temporary))
        array_push(arena, given, format(arena, "TMPDIR=%.*s", STR_ARG(temporary)));
    if (log->size || str_contains(finished.errors, STR("tests defined")))
        return NULL;
    return error_new(arena, ERROR_PROJECT, "check that `meson test` runs by hand",
                     "meson did not run the tests:\n%.*s", STR_ARG(str_trim(rest)));
}

// What the default test setup multiplies time limits by. Meson shows that nowhere, so it is read
// from the build files; 0, for no limit, when it is not written as a number.
static double meson_multiplier(Arena *arena, const char *root) {
    Strings files = sources_find_all(arena, root, ".build");
    array_each (file, &files) {
        Str rest = project_read_log(arena, path_join(arena, root, *file));
        for (size_t at; (at = str_find(rest, STR("add_test_setup"))) != STR_NOT_FOUND;) {
            rest = str_from(rest, at);
            Str call = recipe_take_call(&rest);
            Str value = str_from(call, MIN(str_find(call, STR("timeout_multiplier")), call.size));
            Str keyword;
            if (str_contains(call, STR("is_default")) && str_next(&value, ':', &keyword))
                return MAX(strtod(str_terminated(arena, value), NULL), 0);
        }
    }
    return 1;
}

Error *discover_listed(Discovery *discovery, const Recipe *recipe) {
    Arena *arena = discovery->arena;
    Str json;
    Str log = {0};
    Strings given = {0};
    Invocations invocations = {0};
    TRY(project_run_tool(arena, discovery->box, recipe->list, &json));
    if (recipe->system == SYSTEM_MESON)
        TRY(ask_meson(discovery, &log, &given));
    TRY(invocations_from_listing(arena, recipe, box_tree(discovery->box), json, log, given,
                                 &invocations));
    discovery_choose(discovery, invocations);
    double multiplier = log.size ? meson_multiplier(arena, discovery->target->config->root) : 1;
    array_each (invocation, &invocations) {
        Outcome outcome;
        invocation->seconds *= multiplier;
        if (invocation->left_out)
            discovery_add_skipped(discovery, invocation, invocation->name,
                                  str_of(invocation->left_out));
        if (invocation->left_out || !discovery_may_want(discovery, invocation))
            continue;
        TRY(discovery_run(discovery, invocation, &outcome));
        Str said = str_trim(outcome.output);
        if (invocation_is_skipped(invocation, arena, &outcome))
            discovery_add_skipped(discovery, invocation, invocation->name,
                                  str_contains(said, STR("\n")) ? STR("") : said);
        else
            discovery_add_probes(discovery, invocation, outcome);
    }
    return NULL;
}
