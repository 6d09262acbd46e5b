// The digests of `check` and `relations`.
#include "report/digest.h"
#include "report/render.h"

enum { LEAD = 200 };

// Two long outputs may differ only past what a report holds, so both start near their difference.
static void add_outputs(Digest *digest, DigestItem *item, const Failure *failure) {
    size_t at = str_common_prefix(failure->expected, failure->actual);
    size_t start = at > LEAD ? at - LEAD : 0;
    if (start) {
        start = MAX(text_line_at(failure->expected, (uint32_t)at).start, start);
        digest_detail(
            digest, item, "Shown from",
            format(digest->arena, "line %u", text_line_number(failure->expected, (uint32_t)start)));
    }
    digest_code(digest, item, "Expected", str_from(failure->expected, start));
    digest_code(digest, item, "Got", str_from(failure->actual, start));
}

static void add_failure(Digest *digest, const CheckResult *result, const char *section,
                        const Failure *failure) {
    const char *noun = failure->is_relation ? "relation" : failure->is_made ? "the" : result->noun;
    DigestItem *item = digest_add(
        digest, (DigestItem){failure->is_relation ? RULE_RELATION : RULE_FAILURE, section,
                             format(digest->arena, "%s %s fails", noun, failure->name),
                             .path = failure->file, .line = failure->line});
    digest_detail(digest, item, "With", result->patch);
    digest_detail(digest, item, "How", failure->how);
    if (!str_equal(failure->expected, failure->actual))
        add_outputs(digest, item, failure);
}

static const char *checks_of(const Digest *digest, const CheckResult *result) {
    return render_checks(&digest->page, result->total - result->unjudged, result->noun,
                         result->relations, result->has_reference);
}

static void add_result(Digest *digest, const CheckResult *result, bool is_ranked) {
    const char *section = result->patch ? result->patch : "Failures";
    if (result->verdict == CHECK_INVALID) {
        const char *verb = result->invalid->kind == ERROR_INPUT ? "apply" : "build";
        DigestItem *item = digest_add(
            digest, (DigestItem){RULE_INVALID_PATCH, section,
                                 format(digest->arena, "%s does not %s", section, verb)});
        digest_code(digest, item, "Cause", str_of(result->invalid->message));
    } else if (result->verdict == CHECK_PASS && result->patch && !check_is_unjudged(result)) {
        DigestItem *item = digest_add(
            digest, (DigestItem){RULE_NONE, section,
                                 format(digest->arena, "passes %s", checks_of(digest, result))});
        if (is_ranked && result->assessment.rank)
            digest_detail(digest, item, "Rank",
                          format(digest->arena, "%zu", result->assessment.rank));
        digest_assessment(digest, item, &result->assessment);
    }
    array_each (failure, &result->failures)
        add_failure(digest, result, section, failure);
    array_each (flag, &result->flags)
        digest_add(digest,
                   (DigestItem){RULE_TAMPERING, section, *flag, "tampering", TONE_DOUBTFUL});
    array_append(digest->arena, &digest->notes, result->notes);
}

void digest_check(Digest *digest, CheckResults results) {
    size_t passing = 0;
    array_each (result, &results) {
        passing += result->verdict == CHECK_PASS && !check_is_unjudged(result);
        add_result(digest, result, results.count > 1);
    }
    if (results.count == 0)
        return;
    const CheckResult *only = results.items;
    const char *headline =
        results.count > 1 ? format(digest->arena, "%zu of %zu patches pass%s", passing,
                                   results.count, passing == 1 ? "es" : "")
        : only->verdict == CHECK_INVALID ? "The patch cannot be judged"
        : only->verdict == CHECK_PASS && only->set_aside.count
            ? format(digest->arena, "Nothing fails, but %s",
                     render_set_aside(&digest->page, only->set_aside))
        : passing ? format(digest->arena, "Everything passes: %s", checks_of(digest, only))
                  : format(digest->arena, "%s in %s",
                           page_count(&digest->page, only->failures.count, "failure"),
                           checks_of(digest, only));
    bool all_pass = passing == results.count;
    if (results.count == 1 && check_is_unjudged(only))
        digest_conclude(digest, TONE_DOUBTFUL, "unjudged", headline);
    else
        digest_conclude(digest, all_pass ? TONE_GOOD : TONE_BAD, all_pass ? "pass" : "fail",
                        headline);
}

void digest_relations(Digest *digest, const RelationsResult *result, bool are_suggested) {
    size_t violated = 0;
    size_t groups = 0;
    digest->relations = arena_copy(digest->arena, result, sizeof *result);
    array_each (relation, &result->relations) {
        groups += relation->groups;
        violated += relation->violated > 0;
        if (relation->excuse)
            array_push(digest->arena, &digest->notes, relation->excuse);
        if (!are_suggested && !relation->violated)
            continue;
        DigestItem *item = digest_add(
            digest, (DigestItem){are_suggested ? RULE_NONE : RULE_RELATION,
                                 are_suggested ? "Suggestions" : "Violations",
                                 format(digest->arena, "%s holds on %zu of %s", relation->name,
                                        relation->groups - relation->violated,
                                        page_count(&digest->page, relation->groups, "group"))});
        if (relation->violation)
            digest_code(digest, item, "Smallest violation", str_of(relation->violation));
        if (relation->yaml)
            digest_code(digest, item, "For darn.yml", str_of(relation->yaml));
    }
    const char *all = page_count(&digest->page, result->relations.count, "relation");
    if (are_suggested)
        digest_conclude(digest, TONE_PLAIN, "suggested",
                        format(digest->arena, "%s held on most inputs", all));
    else if (violated)
        digest_conclude(digest, TONE_BAD, "violated",
                        format(digest->arena, "%zu of %s violated", violated, all));
    else
        digest_conclude(digest, TONE_GOOD, "held", format(digest->arena, "%s held", all));
    digest_count(digest, result->sources, "source input");
    digest_count(digest, groups, "group");
}
