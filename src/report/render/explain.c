// `darn explain`, for a terminal.
#include "report/printable.h"
#include "report/render.h"

#include <math.h>

enum { PAIRS_SHOWN = 3, KINDS_SHOWN = 5, WRONG_SHOWN = 3, PARTS_SHOWN = 20 };

static void add_witness(Page *page, const ExplainAccount *account, const char *label,
                        const ExplainWitness *witness) {
    page_line(page, INK_FAINT, label, "%s",
              page_name(page, witness_show(page->text.arena, account, witness)));
}

static void add_pairs(Page *page, const ExplainAccount *account, const Explanation *explanation) {
    for (size_t i = 0; i < MIN(explanation->pairs.count, PAIRS_SHOWN); i++) {
        const ExplainMinimalPair *pair = &explanation->pairs.items[i];
        add_witness(page, account, "  e.g.", &pair->changed);
        if (pair->same.comparison)
            add_witness(page, account, "  but", &pair->same);
    }
}

const char *sentence_of_kind(const Page *page, const ExplainAccount *account,
                             const ExplainTransition *kind) {
    Arena *arena = page->text.arena;
    const char *how = str_equal(kind->old_termination, kind->new_termination)
                          ? "another result"
                          : format(arena, "%s → %s", printable(arena, kind->old_termination),
                                   printable(arena, kind->new_termination));
    return kind->english ? format(arena, "%s when %s", how, page_name(page, kind->english))
                         : format(arena, "%s, as on %s", how,
                                  page_name(page, behaviour_show_input(&account->reader, arena,
                                                                       kind->example.input)));
}

static void add_kinds(Page *page, const ExplainAccount *account, const Explanation *explanation) {
    for (size_t i = 0;
         explanation->kinds.count > 1 && i < MIN(explanation->kinds.count, KINDS_SHOWN); i++)
        page_line(page, INK_FAINT, i ? "" : "  kinds", "%s",
                  sentence_of_kind(page, account, &explanation->kinds.items[i]));
}

// Rounded down, so that 100% means all.
static double percent(double share) {
    return floor(share * 100 + 1e-9);
}

const char *sentence_of_accuracy(const Page *page, const Explanation *explanation) {
    if (isnan(explanation->precision) || isnan(explanation->recall))
        return "too few inputs to measure it";
    return format(
        page->text.arena, "precision %.0f%%, recall %.0f%% on %s, %s",
        percent(explanation->precision), percent(explanation->recall),
        page_count(page, explanation->measured, explanation->are_fresh ? "fresh input" : "input"),
        explanation->are_fresh ? "near misses included" : "some of which it was learnt from");
}

static void add_accuracy(Page *page, const ExplainAccount *account,
                         const Explanation *explanation) {
    if (!explanation->formula)
        return;
    if (explanation->gist)
        page_line(page, INK_FAINT, "  gist", "roughly when %s", page_name(page, explanation->gist));
    page_line(page, INK_FAINT, "  check", "%s", sentence_of_accuracy(page, explanation));
    if (explanation->range)
        page_line(page, INK_FAINT, "  tried", "%s", page_name(page, explanation->range));
    for (size_t i = 0; i < MIN(explanation->counterexamples.count, WRONG_SHOWN); i++)
        add_witness(page, account, i ? "" : "  wrong", &explanation->counterexamples.items[i]);
}

static const char *evidence_of(const Page *page, const ExplainAccount *account) {
    const Explanation *explanation = &account->explanation;
    const char *inputs = page_count(page, explanation->tried, "input");
    return account->calls
               ? format(page->text.arena, "%s, %zu of them from the tests", inputs, account->calls)
               : inputs;
}

// A function's condition speaks of that function, but a subject's stands for the whole change.
static const char *conjunction(const ExplainResult *result, const ExplainAccount *account) {
    if (account->explanation.has_misses)
        return "mostly when";
    return account_is_complete(account) && (account->path || !result->has_gaps) ? "only when"
                                                                                : "when";
}

RenderVerdict render_verdict(const Page *page, const ExplainResult *result,
                             const ExplainAccount *account) {
    Arena *arena = page->text.arena;
    const Explanation *explanation = &account->explanation;
    const char *english = explanation->english ? page_name(page, explanation->english) : NULL;
    const char *tried = page_count(page, explanation->tried, "input");
    if (account->basis == BASIS_ADDED || account->basis == BASIS_REMOVED)
        return (RenderVerdict){INK_FAINT, account->basis == BASIS_ADDED ? "new" : "removed", ""};
    if (explanation->status == EXPLAINED && explanation->everything_differs)
        return (RenderVerdict){INK_YELLOW, "changed", format(arena, "on all %s", tried)};
    if (explanation->status == EXPLAINED)
        return (RenderVerdict){INK_YELLOW, "changed",
                               format(arena, "%s %s", conjunction(result, account), english)};
    if (explanation->status == UNEXPLAINED)
        return (RenderVerdict){INK_YELLOW, "changed",
                               format(arena, "on %zu of %s, but no good condition was found%s%s",
                                      explanation->differing, tried,
                                      english ? "\nthe best is " : "", english ? english : "")};
    if (explanation->status == NO_DIFFERENCE)
        return (RenderVerdict){
            INK_GREEN, "same",
            format(arena, "no difference in %s%s", evidence_of(page, account),
                   explanation->reached == explanation->tried
                       ? ""
                       : format(arena, "; %zu reached the change", explanation->reached))};
    return (RenderVerdict){
        INK_RED, "unknown",
        account->obstacle
            ? format(arena, "not exercised: %s", page_name(page, account->obstacle))
            : format(arena, "not exercised: none of %s reached the changed lines", tried)};
}

const char *sentence_of_failures(const Page *page, const ExplainAccount *account,
                                 const Explanation *explanation) {
    Arena *arena = page->text.arena;
    const char *tried = page_count(page, explanation->tried, "input");
    const char *when = explanation->differing == 0 ? format(arena, "on none of %s", tried)
                       : explanation->status == EXPLAINED && !explanation->everything_differs
                           ? format(arena, "when %s", page_name(page, explanation->english))
                           : format(arena, "on %zu of %s", explanation->differing, tried);
    return format(arena, "fails %s (judged by %s)", when, account->oracle);
}

static void add_failures(Page *page, const ExplainAccount *account, const char *adverb,
                         const Explanation *explanation) {
    page_line(page, explanation->differing ? INK_RED : INK_GREEN, adverb, "%s",
              sentence_of_failures(page, account, explanation));
    if (explanation->differing == 0)
        return;
    if (explanation->pairs.count)
        add_witness(page, account, "  e.g.", &explanation->pairs.items[0].changed);
    if (explanation->status == EXPLAINED && !explanation->everything_differs)
        add_accuracy(page, account, explanation);
}

static void add_account(Page *page, const ExplainResult *result, const ExplainAccount *account) {
    const Explanation *explanation = &account->explanation;
    const char *who = "";
    if (account->path)
        who = format(page->text.arena, "%s (%s:%u)",
                     account->function ? page_name(page, account->function) : "code",
                     page_name(page, account->path), account->line);
    RenderVerdict verdict = render_verdict(page, result, account);
    page_line(page, verdict.ink, verdict.label, "%s%s%s", who, *who && *verdict.text ? ": " : "",
              verdict.text);
    add_pairs(page, account, explanation);
    if (explanation->may_be_unreachable)
        page_line(page, INK_YELLOW, "  state",
                  "seen only with fields or globals that darn changed, so no caller may get there");
    add_kinds(page, account, explanation);
    if (!explanation->everything_differs)
        add_accuracy(page, account, explanation);
    if (explanation->needs_subject)
        page_line(page, INK_FAINT, "  needs", "the subject: the input alone does not tell");
    if (explanation->isla && explanation->status == EXPLAINED && !account->path &&
        !explanation->everything_differs)
        page_line(page, INK_FAINT, "  isla", "%s", explanation->isla);
    if (account->unreached.count &&
        (explanation->status != NOT_EXERCISED || account->basis == BASIS_ADDED))
        page_line(page, INK_YELLOW, "  unrun", "%s", page_names(page, account->unreached));
    if (account->unpaired_calls && explanation->status == NO_DIFFERENCE)
        page_line(page, INK_YELLOW, "  alone", "%s of the tests could not be made in both versions",
                  page_count(page, account->unpaired_calls, "call"));
    if (account->oracle) {
        add_failures(page, account, "still", &account->still_failing);
        add_failures(page, account, "newly", &account->newly_failing);
    }
}

void render_explain(Page *page, const ExplainResult *result) {
    const ExplainAccount *subject = result->is_by_function ? NULL : result->foremost;
    if (subject)
        page_line(page, INK_BOLD, "found", "%s; the grammar of its inputs is %s", subject->title,
                  subject->origin);
    if (result->is_by_function && result->accounts.count)
        page_line(page, INK_BOLD, "found", "%s",
                  page_count(page, result->accounts.count, "changed function"));
    if (result->accounts.count == 0 && result->status == NO_DIFFERENCE)
        page_line(page, INK_GREEN, "same", "no difference");
    array_each (account, &result->accounts)
        add_account(page, result, account);
    for (size_t i = 0; i < MIN(result->not_covered.count, PARTS_SHOWN); i++)
        page_line(page, INK_RED, "unknown", "not compared: %s",
                  page_name(page, result->not_covered.items[i]));
    if (result->not_covered.count > PARTS_SHOWN)
        page_line(page, INK_RED, "", "and %zu more; --json lists all",
                  result->not_covered.count - PARTS_SHOWN);
    array_each (note, &result->notes)
        page_line(page, INK_BOLD, "note", "%s", *note);
    if (result->cut_short)
        page_line(page, INK_BOLD, "note",
                  "darn was stopped early; a larger --budget gives it more time.");
    if (subject && result->status == NOT_EXERCISED &&
        (subject->unreached.count || subject->explanation.status == NOT_EXERCISED))
        page_line(page, INK_BOLD, "hint", "give an input that reaches the change with --example");
}
