// The constants are the kernel's. They are repeated here because distributions ship older headers.
#include "os/landlock.h"

#include "os/descriptor.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1, SCOPE_SIGNAL = 1 << 1 };
enum { ABI_REFER = 2, ABI_TRUNCATE = 3, ABI_SCOPES = 6 };

enum {
    WRITE_FILE = 1 << 1,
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
};

typedef struct {
    uint64_t files, network, scopes;
} Handled;

typedef struct __attribute__((packed)) {
    uint64_t allowed;
    int32_t parent;
} PathBeneath;

static uint64_t changes(int abi) {
    uint64_t rights = WRITE_FILE | REMOVE_FOLDER | REMOVE_FILE | MAKE_FOLDER | MAKE_FILE |
                      MAKE_SOCKET | MAKE_PIPE | MAKE_LINK;
    if (abi >= ABI_REFER)
        rights |= REFER;
    if (abi >= ABI_TRUNCATE)
        rights |= TRUNCATE;
    return rights;
}

int landlock_abi(void) {
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
    return (int)MAX(abi, 0);
}

int landlock_open(int abi) {
    Handled handled = {.files = changes(abi) | MAKE_CHARACTER_DEVICE | MAKE_BLOCK_DEVICE,
                       .scopes = abi >= ABI_SCOPES ? SCOPE_SIGNAL : 0};
    return (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
}

static bool allow(int rules, const char *path, uint64_t rights) {
    int place = open(path, O_PATH | O_CLOEXEC);
    PathBeneath rule = {rights, place};
    bool done =
        place >= 0 && syscall(SYS_landlock_add_rule, rules, RULE_PATH_BENEATH, &rule, 0) == 0;
    descriptor_close(&place);
    return done;
}

bool landlock_allow_changes(int rules, int abi, const char *folder) {
    return allow(rules, folder, changes(abi));
}

bool landlock_allow_writes(int rules, const char *path) {
    return allow(rules, path, WRITE_FILE);
}

bool landlock_enforce(int rules) {
    return syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}
