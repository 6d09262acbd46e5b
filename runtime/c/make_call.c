// Making a call in place of the test's own, and replying. Each call has a process of its own, so
// nothing needs to be put back, unless the function is known to leave nothing behind.
#include "calling.h"
#include "hook.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    MOST_GLOBALS = 64,
    MOST_REPEATS = 200, // of calls in one process, since what they allocate is never freed
    // Code that is not instrumented counts no steps, so the clock has to end its loops.
    LEAST_MILLISECONDS = 200,
    STEPS_PER_MILLISECOND = 5000,
};

typedef struct {
    Codec codec;
    Streams *streams;
    const FunctionLayout *function;
    Siblings parameters;
    uint64_t digests[MOST_GLOBALS]; // before the call

    DarnHeld *held;
    Codec fresh;       // as it is before any call
    void *const *live; // copies of the parameters as the test passed them
    int repeats;       // that are left
    bool is_between;   // two calls
} Replay;

static Replay *replay;

static const DarnOrder *the_order(void) {
    return (const DarnOrder *)(darn_trial->message + darn_trial->hooks.order);
}

static Siblings parameters_of(const FunctionLayout *function, void *const *addresses) {
    return (Siblings){function->members, function->parameter_count, NULL, addresses};
}

void darn_encode_call(Codec *codec, Json *json, const FunctionLayout *function,
                      void *const *addresses) {
    int count = function->parameter_count;
    codec->globals =
        (Siblings){function->members + count, function->global_count, NULL, addresses + count};
    codec->memory.frame = addresses[count + function->global_count];
    Section sections[] = {
        {"arguments", parameters_of(function, addresses), AS_LIST, HOOK_CALL_VALUES},
        {"globals", codec->globals, AS_MAP, HOOK_GLOBAL_VALUES},
    };
    darn_encode(codec, json, sections, function->global_count ? 2 : 1);
}

static void log_member(const char *before, const char *text, const char *after) {
    char line[256];
    darn_log(the_order(), line,
             (size_t)snprintf(line, sizeof line, "{\"site\":%u,%s%.150s%s}\n",
                              darn_trial->hooks.site, before, text, after));
}

static bool is_caller(void) {
    return darn_trial && darn_trial->hooks.caller && darn_trial->hooks.caller == getpid();
}

void darn_fault(const char *words) {
    if (!is_caller())
        return;
    log_member("\"reply\":{\"fault\":\"", words, "\"}");
    _exit(0);
}

static Json begin_reply(void) {
    Memory *memory = &replay->codec.memory;
    darn_memory_forget(memory);
    Json json = darn_json_open(memory);
    darn_json_format(&json, "{\"site\":%d,\"reply\":{", replay->function->site);
    darn_streams_report(replay->streams, memory, &json);
    return json;
}

static void end_reply(Json *json) {
    darn_json_add(json, "}}\n");
    darn_log(the_order(), json->text, json->size);
}

// It is the latest, and so runs before the program's own.
static void on_call_exit(int status, void *unused) {
    (void)unused;
    if (!is_caller())
        return;
    Json json = begin_reply();
    darn_json_format(&json, "\"raises\":\"exit(%d)\"", status);
    end_reply(&json);
    _exit(0);
}

static uint64_t digest_global(int index) {
    Siblings globals = replay->codec.globals;
    Block block = {sibling_address(globals, index), globals.members[index].inner, 1};
    return darn_digest(&replay->codec.memory, &block);
}

static bool is_given(int global) {
    return darn_is_given(replay->codec.parts, replay->codec.globals.members[global].name);
}

void darn_hook_leave(void *result) {
    int error = errno;
    if (!is_caller())
        _exit(0);
    Codec *codec = &replay->codec;
    Json json = begin_reply();
    if (error)
        darn_json_format(&json, "\"errno\":%d,", error);
    Section sections[3] = {{"arguments", replay->parameters, AS_LIST, HOOK_REPLY_VALUES / 2},
                           {"globals", codec->globals, AS_MAP, HOOK_REPLY_VALUES / 4}};
    size_t count = 1;
    for (int i = 0; i < codec->globals.count; i++)
        if (is_given(i) || digest_global(i) != replay->digests[i])
            count = 2;
        else
            sections[1].left_out |= UINT64_C(1) << i;
    const Layout *member = codec->globals.members + codec->globals.count;
    if (member->inner->kind != LAYOUT_VOID)
        sections[count++] = (Section){"result",
                                      {member, 1, NULL, &result},
                                      AS_VALUE,
                                      HOOK_REPLY_VALUES / 4,
                                      .is_result = true};
    darn_encode(codec, &json, sections, count);
    end_reply(&json);
    if (replay->repeats-- == 0)
        _exit(0);
    replay->is_between = true;
}

void darn_hook_end(void *const *result) {
    if (*result)
        darn_hook_leave(*result);
}

static void start_timer(int clock, uint64_t milliseconds) {
    struct itimerval timer = {
        .it_value = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000 * 1000)}};
    setitimer((__itimer_which_t)clock, &timer, NULL);
}

static void start_counting(void) {
    DarnTrial *trial = darn_trial;
    uint64_t milliseconds = LEAST_MILLISECONDS + the_order()->steps / STEPS_PER_MILLISECOND;
    start_timer(ITIMER_PROF, milliseconds < trial->request.milliseconds
                                 ? milliseconds
                                 : trial->request.milliseconds);
    start_timer(ITIMER_REAL, trial->request.milliseconds * 3ULL / 2);
    memset(trial->reached, 0, trial->request.site_count);
    trial->request.step_limit = the_order()->steps;
    trial->steps = trial->row_count = 0;
    trial->truncated = false;
    if (trial->request.recorded_site != WIRE_NO_SITE)
        darn_guard_reads();
}

// Further arguments stay as they are, and so must the parameter that says what they are.
static uint64_t digest_format(void) {
    int last = replay->function->fixed - 1;
    if (last < 0)
        return 0;
    Block block = {sibling_address(replay->parameters, last),
                   replay->parameters.members[last].inner, 1};
    return darn_digest(&replay->codec.memory, &block);
}

static void *const *copy_parameters(void) {
    Memory *memory = &replay->codec.memory;
    Siblings *parameters = &replay->parameters;
    void **copies = darn_reserve(memory, (size_t)parameters->count * sizeof *copies);
    for (int i = 0; i < parameters->count; i++) {
        size_t size = (size_t)parameters->members[i].inner->size;
        copies[i] = memcpy(darn_reserve(memory, size), parameters->addresses[i], size);
    }
    return copies;
}

static void begin_call(void) {
    const DarnOrder *order = the_order();
    uint64_t format = digest_format();
    const char *unfit = darn_decode(
        &replay->codec, (const Part *)((const char *)order + order->parts), replay->parameters);
    if (!unfit && digest_format() != format)
        unfit = "its further arguments cannot be changed to match";
    if (unfit) {
        log_member("\"unfit\":\"", unfit, "\"");
        _exit(0);
    }
    for (int i = 0; i < replay->codec.globals.count; i++)
        replay->digests[i] = is_given(i) ? 0 : digest_global(i);
    // A function with further arguments runs on these very parameters, and its caller would not see
    // it change them.
    if (replay->function->fixed)
        replay->parameters.addresses = copy_parameters();
    darn_streams_renew(replay->streams);
    log_member("\"begun\":", "true", "");
    darn_trial->hooks.caller = getpid();
    start_counting();
    errno = 0;
}

bool darn_replay_again(void) {
    if (!replay || !replay->is_between)
        return false;
    replay->is_between = false;
    start_timer(ITIMER_REAL, 0);
    darn_await_call(replay->held);
    replay->codec = replay->fresh;
    for (int i = 0; i < replay->parameters.count; i++)
        memcpy(replay->parameters.addresses[i], replay->live[i],
               (size_t)replay->parameters.members[i].inner->size);
    begin_call();
    return true;
}

// Only a sanitizer keeps a call from spoiling memory for the next, and the test's own buffers must
// stay as they are.
static bool can_repeat(void) {
    bool can = replay->function->is_repeatable && darn_has_sanitizer();
    for (int i = 0; i < replay->parameters.count; i++) {
        const Layout *layout = replay->parameters.members[i].inner;
        can &= layout->kind != LAYOUT_POINTER || !darn_load_pointer(replay->live[i]) ||
               layout->flags & LAYOUT_IS_CONSTANT;
    }
    return can;
}

bool darn_replay(const FunctionLayout *function, void *const *addresses, size_t setting,
                 uint64_t number) {
    bool is_asked = darn_order_of(setting)->is_call;
    DarnHeld *held = darn_hold(setting, number);
    if (!held)
        return false;
    Memory memory;
    darn_memory_open(&memory);
    replay = darn_scratch(&memory, sizeof *replay);
    *replay =
        (Replay){{memory}, .function = function, .parameters = parameters_of(function, addresses)};
    // This numbers the opaque parts as they were captured.
    Json unused = darn_json_open(&replay->codec.memory);
    darn_encode_call(&replay->codec, &unused, function, addresses);
    replay->streams = darn_streams_detach(&replay->codec.memory);
    darn_catch_memory_errors();
    on_exit(on_call_exit, NULL);
    srand(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): both versions get the same numbers
    srand48(1);
    replay->held = held;
    replay->live = copy_parameters();
    replay->repeats = can_repeat() ? MOST_REPEATS : 0;
    replay->fresh = replay->codec;
    darn_serve_calls(held, is_asked);
    begin_call();
    return true;
}
