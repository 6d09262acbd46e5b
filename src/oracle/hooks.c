#include "oracle/hooks.h"

#include "hook.h"
#include "lang/calls.h"
#include "lang/language.h"
#include "os/file.h"
#include "run/shared_runs.h"
#include "text/secret.h"

#include <assert.h>

enum { LOG_LIMIT = 64 << 20 };
static const char log_name[] = "calls";

static const LanguageCalls *calls_of(const Site *site) {
    return site->node->unit->language->calls;
}

const char *hook_obstacle(Arena *arena, const Node *function) {
    const LanguageCalls *calls = function->unit->language->calls;
    return calls ? calls->obstacle(arena, function) : "darn cannot capture calls in its language";
}

Site *hook_add(Arena *arena, MutantSchema *schema, const Node *function) {
    return mutant_schema_add(arena, schema, function, SITE_CALL);
}

static const char *log_of(Arena *arena, const Lane *lane) {
    return path_join(arena, box_shelf(lane->box), log_name);
}

static Value new_order(Arena *arena, const Lane *lane) {
    Value order = {VALUE_MAP};
    value_put(arena, &order, "log", value_text(str_of(log_of(arena, lane))));
    return order;
}

// False when the language finds that the order does not fit.
static bool add_order(Arena *arena, const Site *site, uint32_t choice, const Value *order,
                      Trial *trial) {
    const LanguageCalls *calls = calls_of(site);
    Str formula =
        calls->encode ? calls->encode(arena, site, choice, order) : value_encode(arena, order);
    trial->settings.capacity = trial->settings.count; // the caller's list stays as it is
    if (formula.data)
        array_push(arena, &trial->settings, (TrialSetting){site->id, choice, formula});
    return formula.data != NULL;
}

// The log is the project's to spoil, so what is not understood in it is passed over.
static Error *run(Arena *arena, Lane *lane, const Trial *trial, Outcome *outcome, Values *lines) {
    const char *path = log_of(arena, lane);
    Str log = {0};
    shared_runs_forget(lane);
    TRY(shelf_write(arena, lane->box, log_name, STR("")));
    TRY(lane_run(lane, arena, trial, false, outcome));
    if (!file_facts(path).is_regular || file_read(arena, path, LOG_LIMIT, &log))
        return NULL;
    for (Str text; str_next(&log, '\n', &text);) {
        Value line;
        if (value_decode(arena, text, &line) && line.kind == VALUE_MAP)
            array_push(arena, lines, line);
    }
    return NULL;
}

static size_t number_in(const Value *line, const char *key) {
    const Value *number = value_member(line, str_of(key));
    return number && number->kind == VALUE_INTEGER && number->integer > 0 ? (size_t)number->integer
                                                                          : 0;
}

// Says whether the line is the site's, and then has its language complete it.
static bool take_line(Arena *arena, const Site *site, Value *line) {
    if (number_in(line, "site") != site->id)
        return false;
    if (calls_of(site)->decode)
        calls_of(site)->decode(arena, site, line);
    return true;
}

static bool take_map(Arena *arena, const Value *line, const char *key, Value *map) {
    const Value *found = value_member(line, str_of(key));
    if (!found || found->kind != VALUE_MAP)
        return false;
    *map = value_copy(arena, found);
    map->key = (Str){0};
    secret_mask_value(arena, map);
    return true;
}

static Value list_of(Arena *arena, Indexes numbers) {
    Value list = {VALUE_LIST};
    array_each (number, &numbers)
        array_push(arena, &list.items, value_integer((int64_t)*number));
    return list;
}

static void read_capture(Arena *arena, const Value *line, HookCapture *capture) {
    HookCall call = {number_in(line, "call")};
    if (take_map(arena, line, "captured", &call.call))
        array_push(arena, &capture->calls, call);
    if (value_member(line, STR("hit")) && call.number)
        array_push(arena, &capture->hits, call.number);
    capture->count = MAX(capture->count, MAX(call.number, number_in(line, "count")));
}

Error *hooks_capture(Arena *arena, Lane *lane, Trial trial, HookCapture *captures, size_t count,
                     Outcome *outcome) {
    assert(count <= HOOK_MOST_SITES);
    for (HookCapture *capture = captures; capture < captures + count; capture++) {
        Value order = new_order(arena, lane);
        *capture = (HookCapture){capture->site, capture->first, capture->numbers, capture->marks};
        value_put(arena, &order, "first", value_integer((int64_t)capture->first));
        value_put(arena, &order, "calls", list_of(arena, capture->numbers));
        value_put(arena, &order, "marks", list_of(arena, capture->marks));
        add_order(arena, capture->site, HOOK_CAPTURE, &order, &trial);
    }
    Values lines = {0};
    TRY(run(arena, lane, &trial, outcome, &lines));
    array_each (line, &lines)
        for (HookCapture *capture = captures; capture < captures + count; capture++)
            if (take_line(arena, capture->site, line))
                read_capture(arena, line, capture);
    return NULL;
}

static void add_fault(Arena *arena, const Site *site, HookAnswer *answer) {
    const LanguageCalls *calls = calls_of(site);
    if (!calls->fault || answer->stage < HOOK_BEGUN || value_member(&answer->reply, STR("fault")))
        return;
    const char *fault = calls->fault(arena, answer->outcome.errors);
    if (!fault && answer->stage == HOOK_BEGUN)
        fault = calls->fault(arena, answer->outcome.output);
    if (fault)
        value_put(arena, &answer->reply, "fault", value_text(str_of(fault)));
}

Error *hook_call(Arena *arena, Lane *lane, Trial trial, const HookOrder *order,
                 HookAnswer *answer) {
    Value sent = new_order(arena, lane);
    value_put(arena, &sent, "call", value_integer((int64_t)order->number));
    value_put(arena, &sent, "steps", value_integer((int64_t)MIN(order->steps, 1ULL << 52)));
    value_put(arena, &sent, "anew", value_boolean(order->is_anew));
    if (order->describes)
        value_put(arena, &sent, "describe", value_boolean(true));
    value_put(arena, &sent, "with", order->call);
    *answer = (HookAnswer){HOOK_UNREACHED, .reply = {VALUE_MAP}};
    if (!add_order(arena, order->site, HOOK_CALL, &sent, &trial)) {
        answer->stage = HOOK_UNFIT;
        answer->why = STR("the values do not fit its parameters");
        return NULL;
    }
    Values lines = {0};
    TRY(run(arena, lane, &trial, &answer->outcome, &lines));
    array_each (line, &lines) {
        if (answer->stage == HOOK_REPLIED || !take_line(arena, order->site, line))
            continue;
        const Value *why = value_member(line, STR("unfit"));
        if (why && why->kind == VALUE_TEXT) {
            answer->stage = HOOK_UNFIT;
            answer->why = secret_mask_output(arena, why->text);
        } else if (take_map(arena, line, "reply", &answer->reply)) {
            answer->stage = HOOK_REPLIED;
        } else if (value_member(line, STR("begun"))) {
            answer->stage = HOOK_BEGUN;
        }
    }
    add_fault(arena, order->site, answer);
    return NULL;
}
