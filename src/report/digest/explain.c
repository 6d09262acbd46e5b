// The digest of `explain`.
#include "report/digest.h"
#include "report/render.h"

enum { EXAMPLES = 3 };

static void add_witness(Digest *digest, DigestItem *item, const ExplainAccount *account,
                        const char *label, const ExplainWitness *witness) {
    if (witness->comparison)
        digest_code(digest, item, label, str_of(witness_show(digest->arena, account, witness)));
}

static void add_evidence(Digest *digest, DigestItem *item, const ExplainAccount *account) {
    const Explanation *explanation = &account->explanation;
    for (size_t i = 0; i < MIN(explanation->pairs.count, EXAMPLES); i++) {
        add_witness(digest, item, account, "Changed", &explanation->pairs.items[i].changed);
        add_witness(digest, item, account, "Unchanged", &explanation->pairs.items[i].same);
    }
    for (size_t i = 0; explanation->kinds.count > 1 && i < MIN(explanation->kinds.count, EXAMPLES);
         i++)
        digest_detail(digest, item, "Kind",
                      sentence_of_kind(&digest->page, account, &explanation->kinds.items[i]));
    if (explanation->may_be_unreachable)
        digest_detail(digest, item, "Seen only with", "fields or globals that darn changed");
    if (!explanation->formula || explanation->everything_differs)
        return;
    digest_detail(digest, item, "Roughly when", explanation->gist);
    digest_detail(digest, item, "Measured", sentence_of_accuracy(&digest->page, explanation));
    digest_detail(digest, item, "Tried", explanation->range);
    for (size_t i = 0; i < MIN(explanation->counterexamples.count, EXAMPLES); i++)
        add_witness(digest, item, account, "Mispredicted", &explanation->counterexamples.items[i]);
}

static DigestItem item_of(const Page *page, const ExplainResult *result,
                          const ExplainAccount *account) {
    RenderVerdict verdict = render_verdict(page, result, account);
    const char *name = account->function ? account->function
                       : account->path   ? "code"
                                         : "the result";
    bool has_changed = verdict.ink == INK_YELLOW;
    return (DigestItem){has_changed              ? RULE_CHANGE
                        : verdict.ink == INK_RED ? RULE_NOT_EXERCISED
                                                 : RULE_NONE,
                        "What changed",
                        format(page->text.arena, "%s%s %s", name,
                               has_changed     ? " changes"
                               : *verdict.text ? ":"
                                               : " is",
                               *verdict.text ? verdict.text : verdict.label),
                        verdict.label,
                        has_changed                ? TONE_DOUBTFUL
                        : verdict.ink == INK_RED   ? TONE_BAD
                        : verdict.ink == INK_GREEN ? TONE_GOOD
                                                   : TONE_PLAIN,
                        account->path,
                        account->line,
                        .account = account};
}

static void add_account(Digest *digest, const ExplainResult *result,
                        const ExplainAccount *account) {
    DigestItem *item = digest_add(digest, item_of(&digest->page, result, account));
    add_evidence(digest, item, account);
    if (account->unreached.count)
        digest_detail(digest, item, "Never ran", page_names(&digest->page, account->unreached));
    if (account->oracle) {
        digest_detail(digest, item, "Still",
                      sentence_of_failures(&digest->page, account, &account->still_failing));
        digest_detail(digest, item, "Newly",
                      sentence_of_failures(&digest->page, account, &account->newly_failing));
    }
}

void digest_explain(Digest *digest, const ExplainResult *result) {
    static const struct {
        DigestTone tone;
        const char *headline;
    } endings[] = {
        [EXPLAINED] = {TONE_DOUBTFUL, "The change affects some inputs"},
        [UNEXPLAINED] = {TONE_DOUBTFUL, "The change matters, but no good condition says when"},
        [NO_DIFFERENCE] = {TONE_GOOD, "No input tells the versions apart"},
        [NOT_EXERCISED] = {TONE_BAD, "Not all of the change was seen to run"}};
    digest_conclude(digest, endings[result->status].tone, explain_status_name(result->status),
                    endings[result->status].headline);
    size_t tried = 0;
    size_t differing = 0;
    array_each (account, &result->accounts) {
        add_account(digest, result, account);
        tried += account->explanation.tried;
        differing += account->explanation.differing;
    }
    array_each (part, &result->not_covered)
        digest_add(digest, (DigestItem){RULE_NOT_EXERCISED, "What changed",
                                        format(digest->arena, "not compared: %s", *part), "unknown",
                                        TONE_BAD});
    if (result->is_by_function)
        digest_count(digest, result->accounts.count, "changed function");
    digest_count(digest, tried, "input");
    digest_count(digest, differing, "difference");
    array_append(digest->arena, &digest->notes, result->notes);
    if (result->cut_short)
        array_push(digest->arena, &digest->notes, "darn was stopped early.");
}
