// The calls that the kernel refuses by itself in a box: changes to files outside it, those that
// need a privilege, and allocations past a limit. The filter lets each through, and records the
// ones that are going to fail.
#pragma once

#include "sandbox/linux/syscall_filter.h"

#include <linux/filter.h>
#include <linux/seccomp.h>

#define FILTER_LOAD(field)                                                                         \
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)offsetof(struct seccomp_data, field))
#define FILTER_ANSWER(action) BPF_STMT(BPF_RET | BPF_K, action)
// For one system call: `then` when an argument passes a test, and else `otherwise`.
#define FILTER_FOR_CALL(number, argument, test, value, then, otherwise)                            \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 4), FILTER_LOAD(args[argument]),                \
        BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), FILTER_ANSWER(then),                      \
        FILTER_ANSWER(otherwise)

enum { FILTER_MOST_STEPS = 330 };

// Writes the steps of a filter that has loaded the call's number. Returns how many they are.
size_t denied_calls_filter(const BoxLaunch *launch, struct sock_filter *steps);
void denied_calls_record(const SyscallFilter *filter, const struct seccomp_notif *request);

// Reads the memory of a process that waits at the filter. Returns the bytes read, or -1.
ssize_t filter_read(pid_t process, uint64_t from, void *to, size_t size);
