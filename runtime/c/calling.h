// What the files behind a hook share. hook.h says what a hook does.
#pragma once

#include "codec.h"
#include "runtime.h"

// What hooked code uses. lang/c/hook.c declares the same.

// `addresses` are those of the parameters, the globals and the function's frame. When it returns
// true the variables have been set, and the function is to be called on them; all hooks then let
// calls through.
int darn_hook_enter(const FunctionLayout *function, void *const *addresses);
// `result` is NULL when there is none. It returns only if the function is to enter its hook again,
// for a further call.
void darn_hook_leave(void *result);
// A cleanup, for a function that cannot call itself: leaves with `*result` unless that is NULL.
void darn_hook_end(void *const *result);
// Whether the trial wants a call of that function with no origin.
int darn_hook_is_wanted(int site);

// hook.c

// The order of one of the trial's settings, or NULL when that is no hook's.
const DarnOrder *darn_order_of(size_t setting);
// Logs the call that has just ended, if it has reached a mark.
void darn_note_hit(size_t setting);
void darn_log(const DarnOrder *order, const char *line, size_t size);

// make_call.c

// Holds a process at this call, and returns true in each process that is then to make a call there.
// While capturing, it returns false in the test's own; otherwise the test ends.
bool darn_replay(const FunctionLayout *function, void *const *addresses, size_t setting,
                 uint64_t number);
// After darn_hook_leave has returned, waits for the next call and sets its values. Otherwise false.
bool darn_replay_again(void);
// Writes a live call, as it is captured.
void darn_encode_call(Codec *codec, Json *json, const FunctionLayout *function,
                      void *const *addresses);
// Ends the call with that fault. Outside a call it does nothing.
void darn_fault(const char *words);

// held.c

// Returns in a new process, which is held at this call from then on. The test waits for it to be
// ready. While capturing, the test then goes on, and gets NULL.
DarnHeld *darn_hold(size_t setting, uint64_t number);
// Returns in a child of the held process, for each trial that asks for a call. With `is_asked`,
// this one does.
void darn_serve_calls(DarnHeld *held, bool is_asked);
// For such a child that has made its call, and can make another.
void darn_await_call(DarnHeld *held);
// Ends the test, with all its processes.
_Noreturn void darn_end_test(void);

// streams.c

typedef struct Streams Streams;

// If stdin is a pipe, makes a file of what that still brings, so that two processes can read it.
void darn_streams_drain_input(void);
// Cuts the process off from the test's files and pipes, so that it can neither disturb nor be
// disturbed by them.
Streams *darn_streams_detach(Memory *memory);
// Gives a call the streams as they were then.
void darn_streams_renew(Streams *streams);
// Writes a reply's "printed" and "errors", each followed by a comma.
void darn_streams_report(const Streams *streams, Memory *memory, Json *json);

// faults.c

void darn_catch_memory_errors(void);
