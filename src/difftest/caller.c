#include "difftest/caller.h"

#include "difftest/fit.h"
#include "inputs/call.h"

#include <string.h>

enum {
    FIRST_CALLS = 24,
    SLOWDOWN = 8, // of a test in this version, before it counts as hanging
    MOST_MISSES = 2,
    OTHER_TESTS = 4, // that are searched where an origin's own makes no call
};

// Where this version runs the calls of one origin.
typedef struct {
    const CallOrigin *at; // whose test it is
    size_t number;
    CallFit fit;
    bool needs_fit;
    const char *why_not;
    size_t misses; // runs of its test that did not get there, in a row
} Place;

struct Caller {
    Arena *arena;
    const Site *site;
    CallOrigins *origins;
    bool is_source;
    Map captures; // this version's own HookCalls, by the name of a test
    Map places;   // by the address of an origin
};

Caller *caller_open(Arena *arena, const Site *site, CallOrigins *origins, bool is_source) {
    return arena_copy(arena, &(Caller){arena, site, origins, is_source}, sizeof(Caller));
}

CallOrigin *caller_origin(const Caller *caller, Input input) {
    CallOrigins *origins = caller->origins;
    size_t number = call_origin(input);
    if (!origins)
        return NULL;
    return number && number <= origins->all.count && origins->all.items[number - 1].is_needed
               ? &origins->all.items[number - 1]
               : &origins->host;
}

// The call's limits, and room for the test that leads up to it.
static Trial trial_at(Trial trial, const CallOrigin *origin) {
    trial.probe = &origin->test;
    trial.step_limit += SLOWDOWN * origin->steps;
    trial.seconds += 2 * origin->seconds;
    return trial;
}

static Error *capture_own(Caller *caller, Arena *arena, Lane *lane, Trial trial,
                          const CallOrigin *origin, const HookCalls **calls) {
    Str name = str_of(origin->test.name);
    *calls = map_get(&caller->captures, name);
    if (*calls)
        return NULL;
    HookCapture capture = {caller->site, FIRST_CALLS};
    array_push(arena, &capture.numbers, origin->number);
    array_each (other, &caller->origins->all)
        if (other->number && other->is_needed && str_is(name, other->test.name))
            array_push(arena, &capture.numbers, other->number);
    trial = trial_at(trial, origin);
    trial.settings = (TrialSettings){0};
    trial.records = false;
    TRY(hooks_capture(arena, lane, trial, &capture, 1, &(Outcome){0}));
    HookCalls *kept = NEW(caller->arena, HookCalls);
    array_each (call, &capture.calls)
        if (call->number)
            array_push(caller->arena, kept,
                       (HookCall){call->number, value_copy(caller->arena, &call->call)});
    map_put(caller->arena, &caller->captures, name, *calls = kept);
    return NULL;
}

static bool members_equal(const Value *a, const Value *b, const char *key) {
    const Value *left = value_member(a, str_of(key));
    const Value *right = value_member(b, str_of(key));
    return left && right ? value_equal(left, right) : left == right;
}

static bool pass_the_same(const Value *a, const Value *b) {
    return members_equal(a, b, "arguments") && members_equal(a, b, "keywords");
}

static bool have_one_receiver(const Value *a, const Value *b) {
    const Value *left = value_member(a, STR(HOOK_RECEIVER));
    const Value *right = value_member(b, STR(HOOK_RECEIVER));
    return left && right && left->class_name && right->class_name
               ? strcmp(left->class_name, right->class_name) == 0
               : !left == !right;
}

static const HookCall *closest(const HookCalls *calls, const CallOrigin *origin, bool is_own_test) {
    const HookCall *best = NULL;
    int most = -1;
    array_each (call, calls) {
        int likeness = 4 * pass_the_same(&call->call, &origin->call) +
                       2 * (is_own_test && call->number == origin->number) +
                       have_one_receiver(&call->call, &origin->call);
        best = likeness > most ? call : best;
        most = MAX(most, likeness);
    }
    return best;
}

static size_t count_passed(const Value *call) {
    const Value *keywords = value_member(call, STR("keywords"));
    return call_arguments(call).count +
           (keywords && value_has_items(keywords) ? keywords->items.count : 0);
}

// A function and its callers may change together, and then no call suits both versions.
static bool is_called_otherwise(const Caller *caller, const Value *source, const Value *own) {
    Values both[] = {call_arguments(source), call_arguments(own)};
    bool is_other = caller->origins->has_other_parameters && !pass_the_same(source, own);
    for (size_t i = 0; i < MIN(both[0].count, both[1].count); i++) {
        const Value *left = &both[0].items[i];
        const Value *right = &both[1].items[i];
        is_other |= left->kind != right->kind && value_has_items(left) + value_has_items(right) &&
                    MIN(left->kind, right->kind) != VALUE_NULL && left->kind != VALUE_UNDEFINED &&
                    right->kind != VALUE_UNDEFINED &&
                    MAX(left->kind, right->kind) < VALUE_REFERENCE;
    }
    return is_other || count_passed(source) != count_passed(own);
}

// A version's test may fail before it gets to the origin, and another of its calls must do then.
static Error *find_place(Caller *caller, Arena *arena, Lane *lane, Trial trial,
                         const CallOrigin *origin, Place *place) {
    const CallOrigins *origins = caller->origins;
    const HookCall *own = NULL;
    *place =
        (Place){origin,
                caller->is_source ? origin->number : 0,
                {&origin->call, .lone = origins->lone, .private_folder = origins->private_folder},
                .needs_fit = !caller->is_source || origin->number == 0};
    if (!place->needs_fit)
        return NULL;
    for (size_t i = 0, tries = 0;
         origin->number && !own && i <= origins->all.count && tries <= OTHER_TESTS; i++) {
        const CallOrigin *at = i ? &origins->all.items[origins->all.count - i] : origin;
        const HookCalls *calls;
        tries += !map_get(&caller->captures, str_of(at->test.name));
        TRY(capture_own(caller, arena, lane, trial, at, &calls));
        own = closest(calls, origin, at == origin);
        place->at = own ? at : origin;
    }
    if (own) {
        place->number = own->number;
        place->fit.own = &own->call;
        place->fit.is_aligned = place->at == origin && (own->number == origin->number ||
                                                        pass_the_same(&own->call, &origin->call));
    }
    if (own && place->fit.is_aligned && is_called_otherwise(caller, &origin->call, &own->call))
        place->why_not = "its callers pass other arguments in the two versions";
    fit_prepare(caller->arena, &place->fit);
    return NULL;
}

static void list_digests(Arena *arena, const Value *value, Map *digests, bool *has_changed) {
    const Value *digest =
        value->kind == VALUE_OPAQUE && value->live ? value_member(value, STR("digest")) : NULL;
    const Value *known = digest ? map_get(digests, KEY_OF(value->live)) : NULL;
    *has_changed |= known && !value_equal(known, digest);
    if (digest && !known)
        map_put(arena, digests, KEY_OF(value->live), digest);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        list_digests(arena, &value->items.items[i], digests, has_changed);
}

static bool has_drifted(Arena *arena, const CallerResult *result) {
    Map digests = {0};
    bool has_changed = false;
    list_digests(arena, &result->sent, &digests, &has_changed);
    list_digests(arena, &result->answer.reply, &digests, &has_changed);
    return has_changed;
}

Error *caller_call(Caller *caller, Arena *arena, Lane *lane, Trial trial, Input input,
                   bool describes, CallerResult *result) {
    const CallOrigin *origin = caller_origin(caller, input);
    Value call = call_of_input(arena, input);
    HookOrder order = {caller->site, 0, call, trial.step_limit, .describes = describes};
    *result = (CallerResult){.sent = call};
    if (!origin)
        return hook_call(arena, lane, trial, &order, &result->answer);
    Place *place = map_get(&caller->places, KEY_OF(origin));
    if (!place) {
        place = NEW(caller->arena, Place);
        TRY(find_place(caller, arena, lane, trial, origin, place));
        map_put(caller->arena, &caller->places, KEY_OF(origin), place);
    }
    if (place->misses >= MOST_MISSES)
        return NULL;
    const char *why = place->why_not;
    if (!why && place->needs_fit)
        why = fit_call(arena, &place->fit, &call, &order.call);
    if (why) {
        result->answer = (HookAnswer){HOOK_UNFIT, str_of(why)};
        return NULL;
    }
    order.number = place->number;
    order.is_anew = origin->is_anew;
    TRY(hook_call(arena, lane, trial_at(trial, place->at), &order, &result->answer));
    place->misses =
        result->answer.stage == HOOK_UNREACHED && result->answer.outcome.ending == ENDING_EXIT
            ? place->misses + 1
            : 0;
    result->sent = order.call;
    if (place->needs_fit) {
        fit_back(arena, &place->fit, &result->sent);
        fit_back(arena, &place->fit, &result->answer.reply);
    }
    result->has_drifted = has_drifted(arena, result);
    return NULL;
}
