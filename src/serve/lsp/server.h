// What the files of the server share. It has one thread, which waits only in channel_wait. Messages
// change the state here; at the end of each turn, tasks_advance and publish_changes act on it.
// Paths are absolute and have no links, unless they are a project's results.
#pragma once

#include "base/map.h"
#include "os/line_file.h"
#include "report/json.h"
#include "serve/lsp/loop_process.h"
#include "serve/lsp/lsp.h"
#include "serve/lsp/offer.h"
#include "serve/lsp/preferences.h"
#include "serve/rpc/rpc.h"

// A file that is open in the editor. All of it is in its own arena, which each change replaces.
typedef struct {
    Arena *arena;
    const char *uri, *path;
    const char *root; // of its project, or NULL
    int64_t version;
    Str text;
} Document;

// In the order in which they are granted.
typedef enum {
    WISH_FIX_ALL,
    WISH_FIX,
    WISH_REFRESH_ALL,
    WISH_REFRESH,
    WISH_EXPLAIN,
    WISH_COUNT
} Wish;

typedef enum { CAUSE_NONE, CAUSE_OPEN, CAUSE_TIMER, CAUSE_IDLE, CAUSE_SAVE, CAUSE_COMMAND } Cause;

typedef struct {
    Wish wish;
    Cause cause;       // CAUSE_NONE once it has ended, though its session may still send news
    bool is_stale;     // a file has changed since it began, so its findings are dropped
    bool is_logged;    // a task that is cut short is logged then, ahead of what cut it
    bool is_retry;     // after a crash
    uint64_t progress; // the number of its token, or 0
    bool shows_progress;
} Task;

// JSON, and the arena of what was read from it.
typedef struct {
    Json *json;
    Arena *arena;
} Held;

typedef struct {
    Arena *arena;
    const char *root;
    const char *shown_root; // as the editor spells it, links and all
    LoopProcess *session;   // NULL until a task needs one
    bool is_warm;           // the session has run the tests
    bool is_outdated;       // a file has changed since the last run

    Cause wishes[WISH_COUNT];
    double idle_at, refresh_at, rest_at; // infinite when not set
    Task task;
    bool is_retrying; // the next task follows a crash
    Arena *touched_arena;
    Strings touched; // the files that the session has not heard of since they changed
    Map is_touched;

    Held held_failings, held_offers, held_run, held_problem;
    bool has_verdict; // a run has just ended, which each of its documents gets to hear
    Failings failings;
    Offers offers;
    Offers withdrawn; // by the edits since the last task, one of which may be accepting it
} Project;

// What the client can do, and has said.
typedef struct {
    Columns columns;
    int64_t process; // 0 when it cannot be watched
    bool has_configuration, has_progress, has_status, has_markdown, has_versioned_edits;
    bool has_action_literals, applies_edits;
    bool has_related_information, registers_watchers, registers_configuration;
    Json *initial_settings, *current_settings;
} Client;

typedef enum { PHASE_NEW, PHASE_SERVING, PHASE_SHUT_DOWN } Phase;

typedef struct {
    Arena *arena; // lasts as long as the server
    Arena *turn;  // lasts for one message
    const LspOptions *options;
    RpcPeer peer;
    Phase phase;
    bool must_exit;
    Client client;
    Preferences preferences;
    double settings_due; // no task starts while the settings are on their way, until this time

    Strings folders;
    bool has_had_folders; // so that with none left, no file has a project
    Array(Document) documents;
    Array(Project *) projects;
    Array(LoopProcess *) dismissed;

    bool has_news;   // diagnostics or the status may have changed
    Json *published; // a list of the URIs that have diagnostics
    uint64_t status_hash;

    LineFile log;
    const char *log_session;
    double started;
} Server;

// window.c

typedef enum { MESSAGE_ERROR = 1, MESSAGE_WARNING, MESSAGE_INFO, MESSAGE_LOG } MessageType;

// For the user to see, or for the editor's log.
PRINTF_LIKE(3) void rpc_show(Server *server, MessageType type, const char *pattern, ...);
PRINTF_LIKE(3) void rpc_log(Server *server, MessageType type, const char *pattern, ...);

// Each serves one method, and returns what is wrong with `params`, or NULL.
typedef const char *LspRequestHandler(Server *server, Json *params, Json **result);
typedef const char *LspNotificationHandler(Server *server, Json *params);

// lifecycle.c

LspRequestHandler handle_initialize, handle_shutdown;
LspNotificationHandler handle_initialized, handle_configuration, handle_folders;
// `result` is NULL when the client refused.
void lifecycle_take_settings(Server *server, Json *result);

// documents.c

LspNotificationHandler handle_open, handle_change, handle_save, handle_close, handle_watched_files;
// NULL when it is not open. It lasts until the next message.
Document *documents_at(const Server *server, const char *path);
Document *documents_named(const Server *server, const char *uri);
// The paths of the buffers that tests see there. That of darn.yml counts only once it is saved.
Strings documents_beneath(const Server *server, const char *folder);
// The text of the buffer, or else that of the file. Its `data` is NULL when there is neither.
Str documents_text(const Server *server, const char *path);
// Finds each document's project again.
void documents_reassign(Server *server);

// projects.c

// The root of a file's project, or NULL.
const char *project_root_of(const Server *server, const char *path);
Flags project_flags(const Server *server, const Project *project);
// Finds or makes it. `uri` and `path` name a file or folder in it.
Project *project_at(Server *server, const char *root, const char *uri, const char *path);
Project *project_find(const Server *server, const char *root);
bool project_has_documents(const Server *server, const Project *project);
// The URI of a file of the project, as the editor knows it.
const char *project_uri(const Server *server, const Project *project, const char *relative);
// Reads darn.yml, to have its fault on show whether or not anything runs.
void project_check_config(Server *server, Project *project);
// Ends its session, and forgets what that found.
void project_rest(Server *server, Project *project);
// Frees the projects that are at rest and have nothing to show, or with `all`, every one.
void projects_sweep(Server *server, bool all);
void held_replace(Held *held, Json *json);

// tasks.c

// As a session and the log name it.
const char *task_goal_name(Wish wish);
void task_wish(Server *server, Project *project, Wish wish, Cause cause);
// Ends the task, and drops the wishes.
void task_stop(Server *server, Project *project);
// Dismisses the session, and forgets its task.
void task_abandon(Server *server, Project *project);
// The session must hear of this file.
void task_touch(Project *project, const char *path);
// The file's text is about to change, so fixes and work under way are stale.
void task_outdate(Server *server, Project *project);
// Takes the sessions' messages, and starts what is due. Returns when to do so again.
double tasks_advance(Server *server);

// progress.c

void progress_begin(Server *server, Project *project);
// The client has answered the request for this token.
void progress_created(Server *server, uint64_t number);
void progress_report(Server *server, const Project *project, const char *activity);
void progress_end(Server *server, Project *project);
LspNotificationHandler handle_progress_cancel;

// publish.c

// One underlined place.
typedef struct {
    const Project *project;
    const char *path; // relative to the project's root
    Range range;
    const Offer *offer;     // for a suggested edit
    const Failing *failing; // for a failing test
    Str problem;            // for darn.yml
} Mark;

typedef Array(Mark) Marks;

Marks publish_marks(const Server *server);
Json *publish_diagnostic(const Server *server, const Mark *mark);
// Sends the diagnostics and the status, if there is news.
void publish_changes(Server *server);

// status.c

// One line on what is known of the project, as in "2 tests fail, 1 fix".
const char *status_line(const Server *server, const Project *project);
// "test" or "case".
const char *status_noun(const Project *project);
void status_publish(Server *server);
// The cause and the remedy of an error that is given as JSON.
const char *status_error(const Server *server, Json *error);

// actions.c

// For a client that takes no edit in a code action: it has the server send the edit.
#define APPLY_FIX_COMMAND "darn.applyFix"

LspRequestHandler handle_code_action, handle_hover, handle_apply_fix;
// As in "Use x in place of y".
const char *actions_title(Arena *arena, const Offer *offer);

// commands.c

LspRequestHandler handle_command;
Json *commands_names(const Client *client);
// Tells the user how a task that they asked for has ended.
void commands_report(Server *server, const Project *project, Wish wish, Json *run);

// event_log.c: each does nothing without --log.

MUST_CHECK Error *log_open(Server *server);
void log_connected(Server *server, Json *client);
// For "open", "close" and "disk". A NULL `data` stands for no file.
void log_text(Server *server, const char *event, const char *path, Str text);
void log_change(Server *server, const char *path, Splice splice);
// `run` is borrowed, and NULL for a task that was cut short.
void log_task(Server *server, const Project *project, Json *run);
void log_accepted(Server *server, const Project *project, const Offer *offer);
