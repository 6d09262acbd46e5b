// The entry of a hooked function, and capturing. A call's number has that of its process in the
// high half, so that two versions still agree on it after an earlier process has gone another way.
#include "hook.h"
#include "calling.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { COMMON_HITS = 3 };

typedef struct {
    int process;
    uint64_t number;
} Counter;

// The program may have its own strlen or malloc, with a hook.
static _Thread_local bool is_busy;

const DarnOrder *darn_order_of(size_t setting) {
    const DarnOrder *order =
        (const DarnOrder *)(darn_trial->message + darn_trial->formulas[setting]);
    return darn_trial->formula_sites[setting] != WIRE_NO_SITE && order->magic == ORDER_MAGIC ? order
                                                                                             : NULL;
}

// WIRE_MAX_SETTINGS when the site has no order.
static size_t setting_of(int site) {
    for (size_t i = 0; i < darn_trial->request.setting_count; i++)
        if (darn_trial->formula_sites[i] == (uint32_t)site && darn_order_of(i))
            return i;
    return WIRE_MAX_SETTINGS;
}

// Not by the library's functions, which a test may have replaced.
void darn_log(const DarnOrder *order, const char *line, size_t size) {
    long file = syscall(SYS_openat, AT_FDCWD, (const char *)order + order->log,
                        O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    syscall(SYS_write, file, line, size);
    syscall(SYS_close, file);
}

static const uint64_t *numbers_of(const DarnOrder *order) {
    return (const uint64_t *)(order + 1);
}

// Most of the hits are kept for calls that are the first to reach one of the marks.
void darn_note_hit(size_t setting) {
    const DarnOrder *order = darn_order_of(setting);
    DarnTally *tally = &darn_trial->hooks.tallies[setting];
    uint64_t reached = 0;
    for (uint32_t i = 0; i < order->mark_count && tally->hits < HOOK_MOST_HITS; i++) {
        uint64_t mark = numbers_of(order)[order->call_count + i];
        reached |= (uint64_t)darn_reached[mark] << i % 64;
        darn_reached[mark] = 0;
    }
    bool is_hit = reached & ~tally->marks || (reached && tally->hits < COMMON_HITS);
    if (!is_hit || !tally->last)
        return;
    tally->marks |= reached;
    char line[128];
    tally->hits++;
    darn_log(order, line,
             (size_t)snprintf(line, sizeof line, "{\"site\":%u,\"call\":%lu,\"hit\":true}\n",
                              darn_trial->formula_sites[setting], tally->last));
}

static bool is_distinct(DarnTally *tally, uint64_t hash) {
    uint32_t count = tally->distinct;
    for (uint32_t i = 0; i < count; i++)
        if (tally->seen[i] == hash)
            return false;
    if (count < DARN_MAX_DISTINCT) {
        tally->seen[count] = hash;
        tally->distinct = count + 1;
    }
    return count < DARN_MAX_DISTINCT;
}

static bool is_named(const DarnOrder *order, uint64_t number) {
    for (uint32_t i = 0; i < order->call_count; i++)
        if (numbers_of(order)[i] == number)
            return true;
    return false;
}

static void capture(const FunctionLayout *function, void *const *addresses, size_t setting,
                    uint64_t number) {
    const DarnOrder *order = darn_order_of(setting);
    DarnTally *tally = &darn_trial->hooks.tallies[setting];
    darn_note_hit(setting);
    tally->last = number;
    uint32_t count = __atomic_add_fetch(&tally->count, 1, __ATOMIC_RELAXED);
    bool is_wanted = (order->first && (count & (count - 1)) == 0) || is_named(order, number);
    bool is_early = count <= HOOK_MOST_ENCODED && tally->distinct < order->first;
    if (!is_wanted && !is_early)
        return;
    Codec codec = {0};
    darn_memory_open(&codec.memory);
    Json json = darn_json_open(&codec.memory);
    darn_json_format(&json, "{\"site\":%d,\"call\":%lu,\"captured\":{", function->site, number);
    size_t start = json.size;
    darn_encode_call(&codec, &json, function, addresses);
    is_wanted |= is_early && is_distinct(tally, darn_hash(0, json.text + start, json.size - start));
    darn_json_add(&json, "}}\n");
    if (is_wanted)
        darn_log(order, json.text, json.size);
    darn_memory_close(&codec.memory);
}

static uint64_t next_number(size_t setting) {
    static Counter counters[WIRE_MAX_SETTINGS];
    Counter *counter = &counters[setting];
    int process = getpid();
    if (counter->process != process) {
        uint32_t *processes = &darn_trial->hooks.tallies[setting].processes;
        *counter =
            (Counter){process, (uint64_t)__atomic_fetch_add(processes, 1, __ATOMIC_RELAXED) << 32};
    }
    return __atomic_add_fetch(&counter->number, 1, __ATOMIC_RELAXED);
}

int darn_hook_enter(const FunctionLayout *function, void *const *addresses) {
    if (darn_replay_again())
        return true;
    if (is_busy || darn_trial->hooks.is_at_origin)
        return false;
    size_t setting = setting_of(function->site);
    if (setting == WIRE_MAX_SETTINGS)
        return false;
    int saved = errno;
    const DarnOrder *order = darn_order_of(setting);
    uint64_t number = next_number(setting);
    DarnHooks *hooks = &darn_trial->hooks;
    is_busy = true;
    if (!order->is_call)
        capture(function, addresses, setting, number);
    // A call that is asked for by its number is likely to become an origin.
    bool is_held = order->is_call
                       ? (order->call == number || order->call == 0) &&
                             !__atomic_exchange_n(&hooks->is_at_origin, true, __ATOMIC_SEQ_CST)
                       : is_named(order, number);
    if (is_held && darn_replay(function, addresses, setting, order->is_call ? order->call : number))
        return true;
    if (is_held && hooks->may_end_early && ++hooks->tallies[setting].fetched == order->call_count)
        darn_end_test();
    is_busy = false;
    errno = saved;
    return false;
}

int darn_hook_is_wanted(int site) {
    size_t setting = darn_trial ? setting_of(site) : WIRE_MAX_SETTINGS;
    const DarnOrder *order = setting < WIRE_MAX_SETTINGS ? darn_order_of(setting) : NULL;
    return order && order->is_call && order->call == 0 && !darn_trial->hooks.is_at_origin;
}
