#include "os/process_tree.h"

#include "os/descriptor.h"
#include "os/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

// Each generation takes two descriptors and some stack.
enum { MOST_GENERATIONS = 200 };

bool process_tree_is_known(void) {
    return access("/proc/thread-self/children", R_OK) == 0 || (errno != ENOENT && errno != EACCES);
}

bool process_visit_children(pid_t parent, ProcessVisit *visit, void *context) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", parent);
    FolderReader threads = {.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    bool goes_on = true;
    for (const char *thread; goes_on && (thread = folder_reader_next(&threads));) {
        KernelFile children;
        kernel_file_open(&children, "%s/%s/children", path, thread);
        for (const char *child; goes_on && (child = kernel_file_next(&children, ' '));) {
            pid_t process = (pid_t)strtol(child, NULL, 10);
            goes_on = process <= 0 || visit(context, process);
        }
        descriptor_close(&children.file);
    }
    descriptor_close(&threads.folder);
    return goes_on;
}

typedef struct {
    ProcessVisit *visit;
    void *context;
    size_t generation;
} Descent;

static bool descend(void *context, pid_t process) {
    Descent next = *(Descent *)context;
    return next.visit(next.context, process) && ++next.generation < MOST_GENERATIONS &&
           process_visit_children(process, descend, &next);
}

bool process_tree_visit(pid_t head, ProcessVisit *visit, void *context) {
    return descend(&(Descent){visit, context}, head);
}
