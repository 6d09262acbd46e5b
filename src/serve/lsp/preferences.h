// The editor's settings for darn.
#pragma once

#include "report/json.h"

typedef enum { TRIGGER_IDLE, TRIGGER_SAVE, TRIGGER_MANUAL } LspTrigger;

typedef struct {
    LspTrigger trigger;
    double idle_seconds;
    bool runs_on_open;
    size_t jobs;            // 0 for all cores but one
    double refresh_seconds; // infinite for never
} LspPreferences;

// The settings within what an editor sent: its `darn` section, or all of it when that holds a
// setting itself. NULL when there are none.
Json *preferences_section(Json *sent);

// Lays `current` over `initial` over the defaults. Either may be NULL. A bad value is passed over,
// and adds a sentence to `complaints`.
LspPreferences preferences_read(Json *initial, Json *current, Buffer *complaints);
