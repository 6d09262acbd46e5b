// The keeper knows what it has refused or killed. What the kernel refuses by itself shows only in
// the words of a failure.
#include "oracle/hindrance.h"

#include "os/file.h"

#include <signal.h>
#include <string.h>

enum { MOST_LISTED = 3 };

typedef struct {
    const Lab *lab;
    Arena *arena;
    const Error *error;
    Strings notes;
} Inquest;

typedef struct {
    const char *who; // NULL when no failure has the words
    Str line;
} Witness;

// `signs` has | between its phrases.
static bool find_line(Str text, const char *signs, Str *line) {
    while (str_next(&text, '\n', line)) {
        Str rest = str_of(signs);
        for (Str sign; str_next(&rest, '|', &sign);)
            if (str_contains(*line, sign))
                return true;
    }
    return false;
}

// The first failure that holds one of `signs`, or that ended by `signal`.
static Witness find_witness(const Inquest *inquest, const char *signs, int signal) {
    const Lab *lab = inquest->lab;
    Str line = {0};
    if (inquest->error)
        return (Witness){
            find_line(str_of(inquest->error->message), signs, &line) ? "A command" : NULL, line};
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++) {
        const Outcome *outcome = &lab->baseline.outcomes[probe];
        if (lab->baseline.judgements[probe].verdict != VERDICT_BROKEN &&
            lab_was_failing(lab, probe) &&
            (find_line(outcome->output, signs, &line) || find_line(outcome->errors, signs, &line) ||
             (outcome->ending == ENDING_SIGNAL && outcome->code == signal)))
            return (Witness){format(inquest->arena, "The %s %s", lab->suite.noun,
                                    lab->suite.probes.items[probe].name),
                             line};
    }
    return (Witness){0};
}

static void add_note(Inquest *inquest, Witness witness, const char *what, const char *setting) {
    Arena *arena = inquest->arena;
    const char *anyone =
        inquest->error ? "A command" : format(arena, "A %s", inquest->lab->suite.noun);
    array_push(arena, &inquest->notes,
               format(arena, "%s %s. If it needs to, put `allow: {%s}` in darn.yml.",
                      witness.who ? witness.who : anyone, what, setting));
}

static const char *listed(Arena *arena, Strings items, const char *quote) {
    Buffer list = {.arena = arena};
    for (size_t i = 0; i < MIN(items.count, (size_t)MOST_LISTED); i++)
        buffer_format(&list, "%s%s%s%s", i ? ", " : "", quote, items.items[i], quote);
    return buffer_str(&list).data;
}

#define UNREACHABLE                                                                                \
    "Network is unreachable|ENETUNREACH|EAI_AGAIN|in name resolution|"                             \
    "Cannot assign requested address|EADDRNOTAVAIL"
#define REFUSED "Connection refused|ECONNREFUSED"
#define DENIED "Permission denied|EACCES"

static void note_network(Inquest *inquest, const Confinement *has, Strings addresses) {
    bool is_certain = addresses.count > 0;
    Witness witness =
        find_witness(inquest, is_certain || !has->gate ? UNREACHABLE "|" REFUSED : UNREACHABLE, 0);
    if (is_certain || (witness.who && has->own_network))
        add_note(inquest, witness,
                 format(inquest->arena, "tried to reach %s, which darn blocks",
                        is_certain ? listed(inquest->arena, addresses, "") : "the network"),
                 "network: true");
}

static void note_sockets(Inquest *inquest, Strings sockets) {
    Arena *arena = inquest->arena;
    add_note(inquest, find_witness(inquest, DENIED "|" REFUSED, 0),
             format(arena, "tried to reach %s, which darn blocks", listed(arena, sockets, "")),
             format(arena, "sockets: [%s]", listed(arena, sockets, "'")));
}

// The first absolute path in a message, or NULL.
static const char *path_in(Arena *arena, Str line) {
    const char *text = str_terminated(arena, line);
    for (const char *slash = text; (slash = strchr(slash, '/')); slash++) {
        char before = (char)(slash == text ? ' ' : slash[-1]);
        const char *ends = before == '\'' ? "'" : before == '"' ? "\"" : ": ";
        if (strchr(" '\"", before) && (slash != text || !strstr(text, ": /")))
            return format(arena, "%.*s", (int)strcspn(slash, ends), slash);
    }
    return NULL;
}

static void note_writes(Inquest *inquest, const Confinement *has) {
    Arena *arena = inquest->arena;
    Witness witness =
        find_witness(inquest, has->sealed ? "Read-only file system|EROFS" : DENIED, 0);
    if (!witness.who || !(has->sealed || has->landlock_abi))
        return;
    const char *path = path_in(arena, witness.line);
    if (path && path_beneath(inquest->lab->target.config->root, path))
        return;
    const char *place = path;
    while (place && !file_exists(place))
        place = path_folder(arena, place);
    // The refusal of a semaphore, as Python's multiprocessing makes, names no path.
    if (!place && !has->pid_namespace && !has->shares_shm)
        place = "/dev/shm";
    add_note(inquest, witness,
             format(arena, "%s to write %s, which darn blocks",
                    has->sealed ? "tried" : "may have tried", path ? path : "outside the project"),
             place ? format(arena, "writes: ['%s']", place) : "writes: [FOLDER]");
}

static void note_bounds(Inquest *inquest, const Permits *permits, const bool broke[BOUND_COUNT]) {
    Arena *arena = inquest->arena;
    const struct {
        const char *signs;
        int signal;
        const char *what, *setting;
    } bounds[BOUND_COUNT] = {
        [BOUND_MEMORY] = {"MemoryError|Cannot allocate memory|ENOMEM|out of memory|"
                          "allocation failed|bad_alloc",
                          0, "took more memory than darn allows",
                          format(arena, "memory: %s", size_text(arena, 2 * permits->memory))},
        [BOUND_PROCESSES] = {"Cannot fork|fork: Resource temporarily|can't start new thread", 0,
                             "started more processes or threads than darn allows",
                             format(arena, "processes: %zu", 4 * permits->processes)},
        [BOUND_DISK] = {"No space left on device|ENOSPC|File too large|EFBIG", SIGXFSZ,
                        "wrote more than darn allows, or than the disk of TMPDIR holds",
                        format(arena, "disk: %s", size_text(arena, 4 * permits->disk))},
    };
    for (size_t i = 0; i < BOUND_COUNT; i++) {
        Witness witness = find_witness(inquest, bounds[i].signs, bounds[i].signal);
        if (broke[i] && !witness.who)
            witness = find_witness(inquest, "", SIGKILL);
        if (broke[i] || witness.who)
            add_note(inquest, witness, bounds[i].what, bounds[i].setting);
    }
}

void hindrance_listen(const Lab *lab) {
    for (size_t i = 0; i < lab->lane_count; i++)
        box_listen(lab->lanes[i].box);
}

Strings hindrance_notes(const Lab *lab, Arena *arena, Error *error) {
    Hindrances hindrances = {0};
    for (size_t i = 0; i < lab->lane_count; i++)
        box_take_hindrances(lab->lanes[i].box, arena, &hindrances);
    if (error ? error->kind != ERROR_PROJECT : lab->baseline.failing == 0)
        return (Strings){0};
    Confinement confinement = box_confinement(lab->lanes[0].box);
    Inquest inquest = {lab, arena, error};
    note_network(&inquest, &confinement, hindrances.addresses);
    if (hindrances.sockets.count)
        note_sockets(&inquest, hindrances.sockets);
    if (confinement.sealed || hindrances.sockets.count == 0)
        note_writes(&inquest, &confinement);
    note_bounds(&inquest, &confinement.permits, hindrances.broke);
    array_each (note, &inquest.notes)
        if (error)
            error->hint = format(arena, "%s\n%s", error->hint, *note);
    return inquest.notes;
}
