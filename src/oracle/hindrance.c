#include "oracle/hindrance.h"

#include "oracle/session/private.h"
#include "os/file.h"

#include <string.h>

enum { MOST_NOTES = 5 };

static const char *reason_for(Arena *arena, const Denial *denial) {
    switch (denial->kind) {
    case DENIAL_ADDRESS:
    case DENIAL_SOCKET: return format(arena, "tried to reach %s, which darn blocks", denial->what);
    case DENIAL_WRITE: return format(arena, "tried to write %s, which darn blocks", denial->what);
    case DENIAL_MOVE:
        return format(arena, "tried to move %s, which the mounts of darn's box prevent",
                      denial->what);
    case DENIAL_PRIVILEGE: return format(arena, "tried to %s, which darn blocks", denial->what);
    case DENIAL_HEAP:
    case DENIAL_MEMORY: return "took more memory than darn allows";
    case DENIAL_PROCESSES: return "started more processes or threads than darn allows";
    case DENIAL_DISK: break;
    }
    return "wrote more than darn allows";
}

static const char *quoted(Arena *arena, const char *path) {
    Buffer text = {.arena = arena};
    for (; *path; path++)
        buffer_add(&text, *path == '\'' ? STR("''") : (Str){path, 1});
    return format(arena, "['%.*s']", STR_ARG(buffer_str(&text)));
}

// What to put in `allow`, or NULL when nothing would help.
static const char *setting_for(const Session *session, Arena *arena, const Denial *denial) {
    Permits permits = box_confinement(session_lane(session, 0)->box).permits;
    const char *root = session_config(session)->root;
    switch (denial->kind) {
    case DENIAL_ADDRESS: return "network: true";
    case DENIAL_SOCKET: return format(arena, "sockets: %s", quoted(arena, denial->place));
    case DENIAL_WRITE:
        return path_beneath(root, denial->place) || path_beneath(denial->place, root)
                   ? NULL
                   : format(arena, "writes: %s", quoted(arena, denial->place));
    case DENIAL_HEAP:
    case DENIAL_MEMORY: return format(arena, "memory: %s", size_text(arena, 2 * permits.memory));
    case DENIAL_PROCESSES: return format(arena, "processes: %zu", 4 * permits.processes);
    case DENIAL_DISK: return format(arena, "disk: %s", size_text(arena, 4 * permits.disk));
    default: return NULL;
    }
}

// A sentence with a space before it, or "".
static const char *remedy_for(const Session *session, Arena *arena, const Denial *denial) {
    const char *setting = setting_for(session, arena, denial);
    if (setting)
        return format(arena, " If it needs to, put `allow: {%s}` in darn.yml.", setting);
    return denial->kind == DENIAL_MOVE ? " DARN_WORKSPACE=copy has no such mounts." : "";
}

static Strings notes_on_blames(const Session *session, Arena *arena, Blames blames) {
    Strings notes = {0};
    Denials told = {0};
    array_each (blame, &blames) {
        if (denials_find(told, &blame->denial) || notes.count == MOST_NOTES)
            continue;
        denials_add(arena, &told, blame->denial);
        size_t others = 0;
        array_each (other, &blames)
            others += other != blame && denials_find((Denials){&other->denial, 1}, &blame->denial);
        bool is_made =
            blame->index != SIZE_MAX && suite_made_duty(session_suite(session), blame->index);
        array_push(arena, &notes,
                   format(arena, "The %s %s %s%s, so it was set aside%s.%s",
                          is_made ? "check" : session_suite(session)->noun, blame->probe->name,
                          blame->index == SIZE_MAX ? "was skipped after it " : "",
                          reason_for(arena, &blame->denial),
                          others ? format(arena, ", with %zu more", others) : "",
                          remedy_for(session, arena, &blame->denial)));
    }
    return notes;
}

static const char *note_on_command(const Session *session, Arena *arena, const Denial *denial) {
    return format(arena, "A command %s.%s", reason_for(arena, denial),
                  remedy_for(session, arena, denial));
}

// Without its server a test may not even be defined, or may pass and have tried nothing.
static void note_unblamed_servers(Session *session, Arena *arena, Denials denials, Blames blames) {
    array_each (denial, &denials) {
        bool is_told = denial->kind != DENIAL_ADDRESS && denial->kind != DENIAL_SOCKET;
        array_each (blame, &blames)
            is_told |= blame->denial.kind == denial->kind;
        if (!is_told && session->hindrances.count < MOST_NOTES)
            array_push(arena, &session->hindrances, note_on_command(session, arena, denial));
    }
}

static void set_aside(Session *session, Arena *arena, Blames blames) {
    array_each (blame, &blames) {
        bool was_skipped = blame->index == SIZE_MAX;
        const char *reason = reason_for(arena, &blame->denial);
        array_push(
            arena, &session->set_aside,
            (SetAside){blame->probe->name,
                       was_skipped ? format(arena, "was skipped after it %s", reason) : reason,
                       remedy_for(session, arena, &blame->denial), was_skipped});
        if (was_skipped)
            continue;
        session->baseline.failing -= session_was_failing(session, blame->index);
        session_set_aside(session, blame->index);
        session->baseline.outcomes[blame->index].output = str_of(reason);
    }
    strings_append(arena, &session->hindrances, notes_on_blames(session, arena, blames));
}

Error *hindrance_conclude(Session *session, Arena *arena, Error *error) {
    Denials denials = blame_take_denials(session, arena);
    session->set_aside = (SetAsides){0};
    session->hindrances = (Strings){0};
    for (size_t i = 0; error && error->kind == ERROR_PROJECT && i < MIN(denials.count, MOST_NOTES);
         i++)
        error->hint = format(arena, "%s\n%s", error->hint,
                             note_on_command(session, arena, &denials.items[i]));
    TRY(error);
    Blames blames = {0};
    TRY(blame_find(session, arena, &session->baseline, session_skipped(session), denials, &blames));
    set_aside(session, arena, blames);
    note_unblamed_servers(session, arena, denials, blames);
    return NULL;
}

Error *hindrance_reconsider(Session *session, Arena *arena) {
    Denials denials = blame_take_denials(session, arena);
    Blames blames = {0};
    TRY(blame_find(session, arena, &session->baseline, (Reports){0}, denials, &blames));
    set_aside(session, arena, blames);
    return NULL;
}

void hindrance_sift_duties(Session *session, Arena *arena) {
    const Denial *denial = blame_first_certain(blame_take_denials(session, arena));
    Blames blames = {0};
    Map named = {0};
    for (size_t probe = 0; denial && probe < session_probe_count(session); probe++) {
        const Probe *made = session_probe(session, probe);
        if (!suite_made_duty(session_suite(session), probe) || !session_was_failing(session, probe))
            continue;
        if (map_add(arena, &named, str_of(made->name)))
            array_push(arena, &blames, (Blame){made, probe, .denial = *denial});
        session_set_aside(session, probe);
    }
    set_aside(session, arena, blames);
}
