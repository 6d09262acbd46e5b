#include "serve/lsp/preferences.h"

#include <math.h>

enum { IDLE_MILLISECONDS = 300, REFRESH_MINUTES = 4, MOST_JOBS = 1024 };
// A shorter interval would leave no time between two refreshes.
static const double LEAST_REFRESH_SECONDS = 0.1;

static const char *const keys[] = {"trigger", "idleMs", "runOnOpen", "jobs", "mapRefreshMinutes"};
static const char *const trigger_names[] = {
    [TRIGGER_IDLE] = "idle", [TRIGGER_SAVE] = "save", [TRIGGER_MANUAL] = "manual"};

Json *preferences_section(Json *sent) {
    if (json_is_map(sent, "darn"))
        return json_get(sent, "darn");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_get(sent, keys[i]))
            return sent;
    return NULL;
}

static void complain(Buffer *complaints, const char *key, const char *wanted) {
    buffer_format(complaints, "%sThe setting darn.%s is ignored: it takes %s.",
                  complaints->size ? " " : "", key, wanted);
}

static double read_amount(Json *section, const char *key, double otherwise, Buffer *complaints) {
    double amount = json_get_number(section, key, -1);
    if (amount < 0 && json_get(section, key))
        complain(complaints, key, "a number from 0 up");
    return amount < 0 ? otherwise : amount;
}

static LspTrigger read_trigger(Json *section, LspTrigger otherwise, Buffer *complaints) {
    for (size_t i = 0; i < COUNT_OF(trigger_names); i++)
        if (json_is(section, "trigger", trigger_names[i]))
            return (LspTrigger)i;
    if (json_get(section, "trigger"))
        complain(complaints, "trigger", "idle, save or manual");
    return otherwise;
}

LspPreferences preferences_read(Json *initial, Json *current, Buffer *complaints) {
    LspTrigger trigger = TRIGGER_IDLE;
    double idle = IDLE_MILLISECONDS;
    double jobs = 0;
    double refresh = REFRESH_MINUTES;
    Json *on_open = NULL;
    Json *layers[] = {initial, current};
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        trigger = read_trigger(layers[i], trigger, complaints);
        idle = read_amount(layers[i], "idleMs", idle, complaints);
        jobs = read_amount(layers[i], "jobs", jobs, complaints);
        refresh = read_amount(layers[i], "mapRefreshMinutes", refresh, complaints);
        if (json_is_flag(layers[i], "runOnOpen"))
            on_open = json_get(layers[i], "runOnOpen");
        else if (json_get(layers[i], "runOnOpen"))
            complain(complaints, "runOnOpen", "true or false");
    }
    return (LspPreferences){
        .trigger = trigger,
        .idle_seconds = idle / 1000,
        .runs_on_open = on_open ? json_get_flag(on_open, "") : trigger != TRIGGER_MANUAL,
        .jobs = (size_t)MIN(jobs, MOST_JOBS),
        .refresh_seconds = refresh > 0 ? MAX(refresh * 60, LEAST_REFRESH_SECONDS) : INFINITY,
    };
}
