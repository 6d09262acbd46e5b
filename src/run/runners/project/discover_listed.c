// Finding the tests that CTest or Meson lists.
#include "run/runners/project/discover.h"
#include "run/runners/project/meson.h"

static Error *list_tests(const Discovery *discovery, const Recipe *recipe,
                         Invocations *invocations) {
    Str json;
    MesonLog log = {0};
    TRY(project_run_tool(discovery->arena, discovery->box, recipe->list, &json));
    if (recipe->system == SYSTEM_MESON)
        TRY(meson_ask(discovery, recipe, 0, &log));
    TRY(invocations_from_listing(discovery->arena, recipe, box_tree(discovery->box), json, &log,
                                 invocations));
    return log.text.size ? meson_complete(discovery, recipe, json, *invocations) : NULL;
}

Error *discover_listed(Discovery *discovery, const Recipe *recipe) {
    const ProjectState *project = discovery->target->state;
    Invocations invocations = {0};
    TRY(list_tests(discovery, recipe, &invocations));
    if (invocations.count == 0 && project->linked_tests.count &&
        !discovery->target->config->test_command)
        return discover_linked(discovery, recipe->title);
    discovery_choose(discovery, invocations);
    array_each (invocation, &invocations) {
        Outcome outcome;
        if (invocation->left_out)
            discovery_add_skipped(discovery, invocation, invocation->name,
                                  str_of(invocation->left_out));
        if (invocation->left_out || !discovery_may_want(discovery, invocation))
            continue;
        TRY(discovery_prepare(discovery, invocation));
        TRY(discovery_run(discovery, invocation, &outcome));
        Str said = str_trim(outcome.output);
        if (invocation_is_skipped(invocation, discovery->arena, &outcome))
            discovery_add_skipped(discovery, invocation, invocation->name,
                                  str_contains(said, STR("\n")) ? STR("") : said);
        else
            TRY(discovery_add_probes(discovery, invocation, outcome));
    }
    return NULL;
}
