// Playing the editor to the real `darn lsp`. In a pattern for JSON, ' stands for ". JSON that is
// returned lives until the test program ends.
#pragma once

#include "report/json.h"
#include "serve/rpc/frame.h"
#include "support/darn.h"

#include <sys/types.h>

typedef struct {
    const char *folder; // of the project
    const char *scratch;
    pid_t server;
    int input, output; // the server's; -1 once closed
    RpcFrameReader reader;
    Buffer received;
    size_t taken;
    int serial;
    const char *settings; // the answer to workspace/configuration
    Jsons heard;          // every message so far
    size_t seen;          // editor_await looks at those after this many
} Editor;

// Starts `darn lsp` with `flags` in `folder`, and sends nothing.
Editor *editor_launch(const char *folder, Strings flags);
// Sends `initialize` with these fields, and `initialized`. Returns the server's capabilities.
PRINTF_LIKE(2) Json *editor_initialize(Editor *editor, const char *pattern, ...);
// Both, with `folder` as the root, `settings` as the options, and `darn/status` switched on.
Editor *editor_start(const char *folder, const char *settings);
// Waits for the server to end by itself, and returns its exit status. The test fails if it leaves a
// process, or a file in its TMPDIR.
int editor_wait(Editor *editor);
// Shuts the server down, which must go well.
void editor_finish(Editor *editor);

void editor_write(Editor *editor, Str bytes);
// Sends any content with a header.
PRINTF_LIKE(2) void editor_send(Editor *editor, const char *pattern, ...);
PRINTF_LIKE(3) void editor_notify(Editor *editor, const char *method, const char *pattern, ...);
// Returns the whole response. Messages that come before it stay there for editor_await.
PRINTF_LIKE(3) Json *editor_ask(Editor *editor, const char *method, const char *pattern, ...);

// The next message whose JSON, without spaces between tokens, holds all of `parts`.
Json *editor_await_parts(Editor *editor, Strings parts);
#define editor_await(editor, ...) editor_await_parts(editor, WORDS(__VA_ARGS__))
// Waits for a run to end in this state.
Json *editor_await_state(Editor *editor, const char *state);
// How many messages so far hold `part`, once the server has acted on all that it was sent.
size_t editor_count(Editor *editor, const char *part);
// The list that was last published for a file, or NULL.
Json *editor_diagnostics(Editor *editor, const char *file);

// Files are relative to the folder.
const char *editor_uri(const Editor *editor, const char *file);
// With a NULL `text`, that of the disk.
void editor_open(Editor *editor, const char *file, const char *text);
// Replaces the columns from `start` to `end` of a line.
void editor_type(Editor *editor, const char *file, int line, int start, int end, const char *text);
// The code actions at the start of a line.
Json *editor_actions(Editor *editor, const char *file, int line);
void editor_command(Editor *editor, const char *command);
