// The disk may have moved on since the recording, so every text that the log holds is given to the
// engine as a buffer, and a file has the text of its first opening from the start. Each run goes on
// to its end, also one that an edit cut short.
#include "serve/lsp/replay.h"

#include "base/map.h"
#include "os/file.h"
#include "serve/lsp/findings.h"

#include <string.h>

enum { LARGEST_LOG = 1 << 30 };

typedef enum { STEP_TEXT, STEP_CHANGE, STEP_RUN } ReplayStepKind;

typedef struct {
    ReplayStepKind kind;
    size_t line;
    const char *path; // of the file or the project, as recorded
    Splice splice;    // for STEP_TEXT, a NULL `text.data` leaves the file to the disk
    bool is_opening;
    LiveGoal goal;
} ReplayStep;

// The events of one server.
typedef struct {
    Array(ReplayStep) steps;
    Map sizes; // of the files' texts, to check changes against
} RecordedSession;

typedef struct {
    Arena *arena;
    const ReplayOptions *options;
    Array(RecordedSession *) recordings;
    Map by_session;
    const char *first_project;
    const char *folder; // absolute: relative paths start here, and the first project may move here
    bool moves_project;
} Replay;

static Error *malformed(const Replay *replay, size_t line, const char *cause) {
    return error_new(replay->arena, ERROR_INPUT, "give a log that `darn lsp --log FILE` wrote",
                     "%s:%zu: %s", replay->options->log, line, cause);
}

static RecordedSession *recording_of(Replay *replay, Json *event) {
    Str session = json_get_bytes(event, "session");
    session = session.data ? session : STR("");
    RecordedSession *recording = map_get(&replay->by_session, session);
    if (!recording) {
        recording = NEW(replay->arena, RecordedSession);
        map_put(replay->arena, &replay->by_session, session, recording);
        array_push(replay->arena, &replay->recordings, recording);
    }
    return recording;
}

// Each of these returns what is wrong, or NULL.

static const char *read_text(Arena *arena, RecordedSession *recording, Json *event,
                             ReplayStep *step) {
    Str text = json_get_bytes(event, "text");
    step->is_opening = json_is(event, "event", "open");
    if (!text.data && (step->is_opening || json_get(event, "text")))
        return "`text` must be a string";
    step->splice.text = text.data ? str_copy(arena, text) : text;
    map_put(arena, &recording->sizes, str_of(step->path),
            text.data ? arena_copy(arena, &text.size, sizeof text.size) : NULL);
    return NULL;
}

static const char *read_change(Arena *arena, RecordedSession *recording, Json *event,
                               ReplayStep *step) {
    size_t *size = map_get(&recording->sizes, str_of(step->path));
    int64_t start = json_get_integer(event, "start", -1);
    int64_t end = json_get_integer(event, "end", -1);
    Str text = json_get_bytes(event, "text");
    if (!size)
        return "the file is changed before it is opened";
    if (!text.data || start < 0 || start > end || (uint64_t)end > *size)
        return "a change needs a `text`, and a `start` and an `end` within the file";
    step->splice = (Splice){{(uint32_t)start, (uint32_t)end}, str_copy(arena, text)};
    *size += text.size - (size_t)(end - start);
    return NULL;
}

static const char *read_goal(Json *event, ReplayStep *step) {
    step->goal = json_is(event, "event", "run") ? LIVE_FIX_CHANGED : LIVE_REFRESH_CHANGED;
    return !json_get(event, "goal") || findings_goal_of(json_get_text(event, "goal"), &step->goal)
               ? NULL
               : "`goal` must be changed, all, map or whole-map";
}

// Events that change nothing are passed over, and so are those that a later darn may add.
static const char *read_event(Replay *replay, Json *event, size_t line) {
    Str name = json_get_bytes(event, "event");
    int64_t schema = json_get_integer(event, "schema", 0);
    if (!name.data || schema < 1)
        return "an event needs `schema` and `event`";
    if (schema > EVENT_LOG_SCHEMA)
        return "a later version of darn wrote this event";
    RecordedSession *recording = recording_of(replay, event);
    if (!str_is_one_of(name, "open close disk change run map_update"))
        return NULL;
    ReplayStep step = {str_is_one_of(name, "run map_update") ? STEP_RUN
                       : str_is(name, "change")              ? STEP_CHANGE
                                                             : STEP_TEXT,
                       line};
    const char *path = json_get_text(event, step.kind == STEP_RUN ? "project" : "file");
    if (!path)
        return step.kind == STEP_RUN ? "`project` must be a path" : "`file` must be a path";
    step.path = str_terminated(replay->arena, str_of(path));
    const char *problem = step.kind == STEP_RUN ? read_goal(event, &step)
                          : step.kind == STEP_TEXT
                              ? read_text(replay->arena, recording, event, &step)
                              : read_change(replay->arena, recording, event, &step);
    if (step.kind == STEP_RUN && !replay->first_project)
        replay->first_project = step.path;
    array_push(replay->arena, &recording->steps, step);
    return problem;
}

// A server that was killed may have left half of its last line.
static Error *read_lines(Replay *replay, Str rest) {
    bool is_cut = !str_ends_with(rest, STR("\n"));
    size_t number = 0;
    for (Str line; str_next(&rest, '\n', &line);) {
        Json *event = NULL;
        number++;
        if (str_trim(line).size == 0)
            continue;
        const char *problem = json_parse(line, &event);
        if (problem && is_cut && rest.size == 0 && replay->recordings.count)
            break;
        problem = problem ? format(replay->arena, "this is not JSON: %s", problem)
                          : read_event(replay, event, number);
        json_release(event);
        if (problem)
            return malformed(replay, number, problem);
    }
    return replay->recordings.count ? NULL : malformed(replay, 1, "there are no events");
}

static Error *read_log(Replay *replay) {
    Arena *scratch = arena_new();
    Str text = {0};
    Error *error =
        error_copy(replay->arena, file_read(scratch, replay->options->log, LARGEST_LOG, &text));
    if (!error)
        error = read_lines(replay, text);
    arena_free(scratch);
    return error;
}

static const char *place_of(const Replay *replay, const char *path) {
    const char *relative = replay->moves_project ? path_beneath(replay->first_project, path) : NULL;
    return path_join(replay->arena, replay->folder, relative ? relative : path);
}

static Error *find_projects(Replay *replay) {
    const char *folder = replay->options->folder;
    TRY(path_resolve(replay->arena, folder ? folder : ".", &replay->folder));
    replay->moves_project = folder && replay->first_project && replay->first_project[0] == '/';
    array_each (recording, &replay->recordings)
        array_each (step, &(*recording)->steps) {
            step->path = place_of(replay, step->path);
            if (step->kind == STEP_RUN && !file_is_folder(step->path))
                return error_new(replay->arena, ERROR_INPUT,
                                 "name the project's present folder with -C DIR",
                                 "%s:%zu: the project was in %s, which is no folder now",
                                 replay->options->log, step->line, step->path);
        }
    return NULL;
}

typedef struct {
    const char *path;
    Arena *arena; // of the text
    Str text;
} ReplayFile;

typedef struct {
    Flags flags;
    Live *live;
} ReplayLoop;

// One recording as it plays.
typedef struct {
    const Replay *replay;
    Array(ReplayFile *) files;
    Map files_by_path;
    Array(ReplayLoop *) loops;
} Player;

static ReplayFile *file_at(Player *player, const char *path) {
    Arena *arena = player->replay->arena;
    ReplayFile *file = map_get(&player->files_by_path, str_of(path));
    if (!file) {
        file = NEW(arena, ReplayFile);
        file->path = path;
        map_put(arena, &player->files_by_path, str_of(path), file);
        array_push(arena, &player->files, file);
    }
    return file;
}

static void tell(Live *live, const ReplayFile *file) {
    if (file->text.data)
        live_set_buffer(live, file->path, file->text);
    else
        live_drop_buffer(live, file->path);
}

static void play_edit(Player *player, const ReplayStep *step) {
    ReplayFile *file = file_at(player, step->path);
    Arena *arena = arena_new();
    Splice splice = step->splice;
    if (step->kind == STEP_CHANGE)
        splices_apply(arena, file->text, (Splices){&splice, 1}, &file->text);
    else
        file->text = splice.text;
    arena_free(file->arena);
    file->arena = arena;
    array_each (loop, &player->loops)
        tell((*loop)->live, file);
}

static Live *live_at(Player *player, const char *root) {
    array_each (loop, &player->loops)
        if (strcmp((*loop)->flags.folder, root) == 0)
            return (*loop)->live;
    ReplayLoop *loop = NEW(player->replay->arena, ReplayLoop);
    LiveOptions options = player->replay->options->live;
    loop->flags = *options.flags;
    loop->flags.folder = root;
    options.flags = &loop->flags;
    loop->live = live_open(&options);
    array_push(player->replay->arena, &player->loops, loop);
    array_each (file, &player->files)
        tell(loop->live, *file);
    return loop->live;
}

static void play_run(Player *player, const ReplayStep *step) {
    const ReplayOptions *options = player->replay->options;
    Live *live = live_at(player, step->path);
    Arena *arena = arena_new();
    FixResult result = {0};
    const Error *error = live_run(live, arena, &(LiveRequest){step->goal, options->stop}, &result);
    if (!stop_is_due(options->stop)) {
        options->on_run(options->context, step->line, &result, error,
                        findings_write_run(&result, error, COLUMNS_UTF16));
        live_prepare(live);
    }
    arena_free(arena);
}

static void play(const Replay *replay, const RecordedSession *recording) {
    Player player = {replay};
    Map seen = {0};
    array_each (step, &recording->steps)
        if (map_add(replay->arena, &seen, str_of(step->path)) && step->is_opening)
            play_edit(&player, step);
    for (size_t i = 0; i < recording->steps.count && !stop_is_due(replay->options->stop); i++) {
        const ReplayStep *step = &recording->steps.items[i];
        if (step->kind == STEP_RUN)
            play_run(&player, step);
        else
            play_edit(&player, step);
    }
    array_each (loop, &player.loops)
        live_close((*loop)->live);
    array_each (file, &player.files)
        arena_free((*file)->arena);
}

Error *replay_log(Arena *arena, const ReplayOptions *options) {
    Replay replay = {arena, options};
    TRY(read_log(&replay));
    TRY(find_projects(&replay));
    array_each (recording, &replay.recordings)
        play(&replay, *recording);
    return stop_is_due(options->stop) ? stop_error(options->stop, arena) : NULL;
}
