// What the runs of a patch hold against it, each time with the input that shows it. An input on
// which the unedited version does not return is no evidence against a patch.
#include "engine/assess/subject.h"
#include "lang/language.h"

#include <math.h>

// So many inputs must have had a result before it counts that none has one now.
enum { LEAST_RETURNS = 8 };

typedef struct {
    Arena *arena;
    const AssessSubject *subject;
    AssessVariant *patch;
} Inquiry;

typedef bool ComparisonTest(const Inquiry *inquiry, const Comparison *comparison);

static size_t count_where(const Inquiry *inquiry, InputKind last, ComparisonTest *test) {
    size_t count = 0;
    for (size_t i = 0; i < inquiry->subject->inputs.count; i++)
        count += inquiry->subject->kinds[i] <= last && inquiry->patch->comparisons[i]->is_valid &&
                 test(inquiry, inquiry->patch->comparisons[i]);
    return count;
}

// The shortest of the first kind from `first` to `last` that has any; SIZE_MAX for none.
static size_t find_where(const Inquiry *inquiry, InputKind first, InputKind last,
                         ComparisonTest *test) {
    const AssessSubject *subject = inquiry->subject;
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < subject->inputs.count; i++) {
        const Comparison *comparison = inquiry->patch->comparisons[i];
        InputKind kind = subject->kinds[i];
        if (kind < first || kind > last || !comparison->differs || !test(inquiry, comparison))
            continue;
        if (best == SIZE_MAX || kind < subject->kinds[best] ||
            (kind == subject->kinds[best] &&
             subject->inputs.items[i].text.size < subject->inputs.items[best].text.size))
            best = i;
    }
    return best;
}

static const char *show_witness(const Inquiry *inquiry, size_t at) {
    return at == SIZE_MAX
               ? NULL
               : assess_show(inquiry->arena, inquiry->patch, inquiry->subject->inputs.items[at],
                             inquiry->patch->comparisons[at]);
}

// `what` is as in "newly hangs". Only the gravest doubt is kept.
static void raise_doubt(const Inquiry *inquiry, DoubtGrade grade, const char *what, size_t at) {
    const AssessSubject *subject = inquiry->subject;
    PatchAssessment *assessment = &inquiry->patch->candidate->assessment;
    if (grade <= inquiry->patch->evidence.doubt)
        return;
    inquiry->patch->evidence.doubt = grade;
    assessment->doubt =
        format(inquiry->arena, "%s on %s", what,
               assess_show(inquiry->arena, inquiry->patch, subject->inputs.items[at], NULL));
    assessment->witness = show_witness(inquiry, at);
}

static void raise_flaw(const Inquiry *inquiry, FlawKind kind, const char *what, size_t at) {
    if (at == SIZE_MAX || inquiry->patch->evidence.doubt == DOUBT_FLAW)
        return;
    raise_doubt(inquiry, DOUBT_FLAW, what, at);
    inquiry->patch->candidate->assessment.flaw = flaw_name(kind);
    inquiry->patch->candidate->assessment.cost += flaw_penalty((Flaw){kind});
}

static bool is_any(const Inquiry *inquiry, const Comparison *comparison) {
    (void)inquiry, (void)comparison;
    return true;
}

static bool differs(const Inquiry *inquiry, const Comparison *comparison) {
    (void)inquiry;
    return comparison->differs;
}

static bool old_returns(const Inquiry *inquiry, const Comparison *comparison) {
    (void)inquiry;
    return comparison->old.kind == BEHAVIOUR_RETURNS;
}

static bool new_returns(const Inquiry *inquiry, const Comparison *comparison) {
    (void)inquiry;
    return comparison->new.kind == BEHAVIOUR_RETURNS;
}

static bool newly_crashes(const Inquiry *inquiry, const Comparison *comparison) {
    return old_returns(inquiry, comparison) && comparison->new.kind > BEHAVIOUR_RAISES;
}

// An exception that the patch brings to a test's own call is one that the tests ask for.
static bool newly_raises(const Inquiry *inquiry, const Comparison *comparison) {
    if (!old_returns(inquiry, comparison) || comparison->new.kind != BEHAVIOUR_RAISES)
        return false;
    for (size_t i = 0; i < inquiry->subject->inputs.count; i++) {
        const Comparison *tested = inquiry->patch->comparisons[i];
        if (inquiry->subject->kinds[i] <= INPUT_PASSING && tested->differs &&
            str_equal(tested->new.termination, comparison->new.termination))
            return false;
    }
    return true;
}

static void find_new_failure(const Inquiry *inquiry, ComparisonTest *test, DoubtGrade grade) {
    size_t at = find_where(inquiry, INPUT_NEAR, INPUT_UNREACHABLE, test);
    if (at != SIZE_MAX)
        raise_doubt(
            inquiry, inquiry->subject->kinds[at] == INPUT_NEAR ? grade : DOUBT_SLIGHT,
            format(inquiry->arena, "newly %s",
                   behaviour_show_failure(inquiry->arena, &inquiry->patch->comparisons[at]->new)),
            at);
}

static void find_constant_failure(const Inquiry *inquiry) {
    if (count_where(inquiry, INPUT_UNREACHABLE, new_returns) == 0 &&
        count_where(inquiry, INPUT_NEAR, old_returns) >= LEAST_RETURNS)
        raise_flaw(inquiry, FLAW_ALWAYS_RAISES, "fails on every input, as",
                   find_where(inquiry, INPUT_NEAR, INPUT_NEAR, old_returns));
}

static bool changes_argument(const Behaviour *behaviour) {
    array_each (effect, &behaviour->effects)
        if (effect->kind == EFFECT_ARGUMENT)
            return true;
    return false;
}

static bool old_mutates(const Inquiry *inquiry, const Comparison *comparison) {
    (void)inquiry;
    return changes_argument(&comparison->old);
}

static const Value *result_of(const Behaviour *behaviour) {
    return behaviour->kind == BEHAVIOUR_RETURNS && behaviour->reply
               ? value_member(behaviour->reply, STR("result"))
               : NULL;
}

static bool changes_result(const Inquiry *inquiry, const Comparison *comparison) {
    (void)inquiry;
    const Value *old = result_of(&comparison->old);
    const Value *new = result_of(&comparison->new);
    return old && new && !value_equal(old, new);
}

static bool newly_mutates(const Inquiry *inquiry, const Comparison *comparison) {
    return old_returns(inquiry, comparison) && changes_argument(&comparison->new);
}

// Where no result of theirs changes, the change of the argument is what the tests ask for. A
// function with pointers gives its results that way, and a line just written may have lost it.
static void find_mutation(const Inquiry *inquiry) {
    const Node *function = inquiry->subject->reader.function;
    if (function && function->unit->language->syntax->has_sequences &&
        inquiry->patch->candidate->recency != RECENCY_RECENT &&
        count_where(inquiry, INPUT_UNREACHABLE, old_mutates) == 0 &&
        count_where(inquiry, INPUT_KEY, changes_result) > 0)
        raise_flaw(inquiry, FLAW_MUTATED_ARGUMENT, "changes the caller's own value",
                   find_where(inquiry, INPUT_KEY, INPUT_NEAR, newly_mutates));
}

// Whole numbers, fractions, NaN and the infinities are each a kind of their own. -1 for no result.
static int kind_of_result(const Behaviour *behaviour) {
    const Value *result = result_of(behaviour);
    if (!result)
        return -1;
    if (result->kind != VALUE_FLOAT)
        return (int)result->kind;
    return !isfinite(result->real)               ? VALUE_OPAQUE + 1 + (isnan(result->real) != 0)
           : result->real == floor(result->real) ? VALUE_INTEGER
                                                 : VALUE_FLOAT;
}

static bool gives_new_kind(const Inquiry *inquiry, const Comparison *comparison) {
    int kind = kind_of_result(&comparison->new);
    bool is_new = kind >= 0 && old_returns(inquiry, comparison);
    for (size_t i = 0; is_new && i < inquiry->subject->inputs.count; i++) {
        const Comparison *other = inquiry->patch->comparisons[i];
        InputKind own = inquiry->subject->kinds[i];
        // An extreme input may bring any kind out of any code.
        is_new = !(own <= INPUT_NEAR && kind_of_result(&other->old) == kind) &&
                 !(own <= INPUT_PASSING && kind_of_result(&other->new) == kind);
    }
    return is_new && kind != kind_of_result(&comparison->old);
}

static void find_new_kind(const Inquiry *inquiry) {
    size_t at = find_where(inquiry, INPUT_NEAR, INPUT_EDGE, gives_new_kind);
    if (at != SIZE_MAX)
        raise_doubt(inquiry, DOUBT_SLIGHT, "gives a kind of result that no test asks for", at);
}

static bool ends_abnormally(const Inquiry *inquiry, const Comparison *comparison) {
    (void)inquiry;
    return comparison->new.kind > BEHAVIOUR_RAISES;
}

static size_t count_of_kind(const Inquiry *inquiry, InputKind kind, ComparisonTest *test) {
    return count_where(inquiry, kind, test) - count_where(inquiry, kind - 1, test);
}

static void count_changes(const Inquiry *inquiry) {
    PatchAssessment *assessment = &inquiry->patch->candidate->assessment;
    RunEvidence *seen = &inquiry->patch->evidence;
    assessment->inputs = count_where(inquiry, INPUT_UNREACHABLE, is_any);
    assessment->changed = count_where(inquiry, INPUT_UNREACHABLE, differs);
    seen->generated = count_of_kind(inquiry, INPUT_NEAR, is_any);
    seen->changed_generated = count_of_kind(inquiry, INPUT_NEAR, differs);
    seen->still_crashes = count_of_kind(inquiry, INPUT_NEAR, ends_abnormally) > 0;
    seen->has_dead_code = inquiry->patch->unreached > inquiry->subject->unreached;
    seen->untested_witness =
        show_witness(inquiry, find_where(inquiry, INPUT_NEAR, INPUT_EDGE, is_any));
    if (!inquiry->subject->is_function)
        return;
    assessment->passing_calls = count_of_kind(inquiry, INPUT_PASSING, is_any);
    assessment->changed_passing_calls = count_of_kind(inquiry, INPUT_PASSING, differs);
    seen->passing_witness =
        show_witness(inquiry, find_where(inquiry, INPUT_PASSING, INPUT_PASSING, is_any));
}

void assess_find_doubts(Arena *arena, const AssessSubject *subject, AssessVariant *patch) {
    const Inquiry *inquiry = &(Inquiry){arena, subject, patch};
    count_changes(inquiry);
    find_constant_failure(inquiry);
    find_mutation(inquiry);
    find_new_failure(inquiry, newly_crashes, DOUBT_CRASH);
    find_new_failure(inquiry, newly_raises, DOUBT_EXCEPTION);
    find_new_kind(inquiry);
}
