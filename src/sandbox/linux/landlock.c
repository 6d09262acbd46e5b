// The constants are the kernel's. They are repeated here because distributions ship older headers.
// Landlock's rights over TCP and UDP are not used: they go by port, and so cannot tell a test's own
// server from another.
#include "sandbox/linux/landlock.h"

#include "os/descriptor.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum { SCOPE_ABSTRACT_SOCKET = 1 << 0, SCOPE_SIGNAL = 1 << 1 };
enum { REFER_ABI = 2, CONTROL_DEVICE_ABI = 5 };

enum {
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    REMOVE_FOLDER = 1 << 4,
    REMOVE_FILE = 1 << 5,
    MAKE_CHARACTER_DEVICE = 1 << 6,
    MAKE_FOLDER = 1 << 7,
    MAKE_FILE = 1 << 8,
    MAKE_SOCKET = 1 << 9,
    MAKE_PIPE = 1 << 10,
    MAKE_BLOCK_DEVICE = 1 << 11,
    MAKE_LINK = 1 << 12,
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,
    CONTROL_DEVICE = 1 << 15,
    REACH_SOCKET = 1 << 16,

    // The kernel refuses a rule that gives a file any others.
    FILE_RIGHTS = WRITE_FILE | READ_FILE | TRUNCATE | CONTROL_DEVICE | REACH_SOCKET,
    FIRST_CHANGES = WRITE_FILE | REMOVE_FOLDER | REMOVE_FILE | MAKE_FOLDER | MAKE_FILE |
                    MAKE_SOCKET | MAKE_PIPE | MAKE_LINK,
};

static const uint64_t rights_of[] = {
    [RIGHT_TO_CHANGE] = FIRST_CHANGES | REFER | TRUNCATE | CONTROL_DEVICE | REACH_SOCKET,
    [RIGHT_TO_WRITE] = WRITE_FILE | CONTROL_DEVICE,
    [RIGHT_TO_KEEP_FILES] = MAKE_FILE | WRITE_FILE | TRUNCATE | REMOVE_FILE,
    [RIGHT_TO_CONNECT] = REACH_SOCKET,
    [RIGHT_TO_READ] = READ_FILE,
};

typedef struct {
    uint64_t files, network, scopes;
} Handled;

typedef struct __attribute__((packed)) {
    uint64_t allowed;
    int32_t parent;
} PathBeneath;

int landlock_abi(void) {
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
    return (int)MAX(abi, 0);
}

bool landlock_allow(const LandlockRules *rules, LandlockRight right, const char *path) {
    int place = open(path, O_PATH | O_CLOEXEC);
    struct stat status;
    bool done = place >= 0 && fstat(place, &status) == 0;
    PathBeneath rule = {rights_of[right] & rules->handled, place};
    if (done && !S_ISDIR(status.st_mode))
        rule.allowed &= FILE_RIGHTS;
    if (done && rule.allowed)
        done = syscall(SYS_landlock_add_rule, rules->descriptor, RULE_PATH_BENEATH, &rule, 0) == 0;
    descriptor_close(&place);
    return done;
}

// Landlock can only allow. So in each folder that leads to something hidden, all else is allowed.
static bool allow_around(const LandlockRules *rules, const HiddenPaths *hidden,
                         char path[PATH_MAX]) {
    if (!hidden_paths_divide(hidden, path))
        return file_facts(path).is_link || landlock_allow(rules, RIGHT_TO_READ, path) ||
               errno == ENOENT || errno == EACCES;
    FolderReader listing = {.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    bool done = listing.folder >= 0 || errno == EACCES;
    size_t end = strlen(path);
    for (const char *name; done && (name = folder_reader_next(&listing));) {
        snprintf(path + end, PATH_MAX - end, "%s%s", end > 1 ? "/" : "", name);
        done = hidden_paths_hide(hidden, path) || allow_around(rules, hidden, path);
    }
    path[end] = '\0';
    descriptor_close(&listing.folder);
    return done;
}

static bool allow_reading(const LandlockRules *rules, const HiddenPaths *hidden) {
    char path[PATH_MAX] = "/";
    bool done = hidden_paths_hide(hidden, path) || allow_around(rules, hidden, path);
    array_each (entry, hidden) {
        snprintf(path, sizeof path, "%s", entry->path);
        done = done && (entry->hides || allow_around(rules, hidden, path));
    }
    return done;
}

LandlockRules landlock_open(int abi, bool network, const HiddenPaths *hidden) {
    Handled handled = {FIRST_CHANGES | MAKE_CHARACTER_DEVICE | MAKE_BLOCK_DEVICE};
    handled.files |= (hidden->count ? READ_FILE : 0U) | (abi >= REFER_ABI ? REFER : 0U) |
                     (abi >= LANDLOCK_TRUNCATE_ABI ? TRUNCATE : 0U) |
                     (abi >= CONTROL_DEVICE_ABI ? CONTROL_DEVICE : 0U) |
                     (abi >= LANDLOCK_SOCKET_FILE_ABI ? REACH_SOCKET : 0U);
    if (abi >= LANDLOCK_SCOPE_ABI)
        handled.scopes = SCOPE_SIGNAL | (network ? 0U : SCOPE_ABSTRACT_SOCKET);
    LandlockRules rules = {(int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0),
                           handled.files};
    if (rules.descriptor >= 0 && hidden->count && !allow_reading(&rules, hidden))
        descriptor_close(&rules.descriptor);
    return rules;
}

bool landlock_enforce(int rules) {
    return syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}
