// The event log: one JSON object a line, each with "schema", "event", "session" and "time".
// docs/editors.md lists the events. The server writes them, and replay.c reads them.
#pragma once

enum { EVENT_LOG_SCHEMA = 1 };
