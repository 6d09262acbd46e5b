// Logging the calls of traced functions. The tracers of all languages append lines with tabs
// between these fields, one line as a call begins and one as it ends:
//
//   c FUNCTION IS_EXACT ARGUMENTS RECEIVER
//   r FUNCTION IS_EXACT ARGUMENTS RECEIVER RESULT EXCEPTION ARGUMENTS_AFTER RECEIVER_AFTER MARKS
//
// Values are JSON, cut short where they are large. IS_EXACT is 1 when the function could be given
// the same arguments from that JSON. EXCEPTION is empty, or names the class of the one that the
// call raised, whose RESULT is then null. MARKS are the numbers of those reached during the call,
// each followed by a space. A call that begins as an earlier one of its process did is not logged,
// and neither is any once a function has used up its share.
#pragma once

typedef enum {
    LAYOUT_OPAQUE,
    LAYOUT_SCALAR,  // `inner` is its Scalar
    LAYOUT_TEXT,    // a pointer to characters, or with a `count` an array of them
    LAYOUT_POINTER, // to an `inner`, or to what cannot be read when that is negative
    LAYOUT_ARRAY,   // of `count` times an `inner`
    LAYOUT_RECORD,  // its `count` members start at `inner`
    LAYOUT_MEMBER,  // an `inner` at the offset `size`
    // Its `count` parameters start at `inner`, and its result follows them. Each is a member, whose
    // `count` is the number from 1 of the parameter that holds its length.
    LAYOUT_FUNCTION,
} LayoutKind;

// One entry of a traced file's table of types. lang/c/trace.c declares the same, and what follows.
typedef struct {
    int kind, inner, count, size;
    const char *name;
} DarnLayout;

typedef struct DarnCall DarnCall;

// `arguments` are the addresses of the parameters. NULL when the call is not logged.
DarnCall *darn_trace_enter(const char *log, int function, const DarnLayout *layouts, int layout,
                           const void *const *arguments);
void darn_trace_give(DarnCall *call, const void *result);
void darn_trace_leave(DarnCall *const *held);
void darn_trace_hit(int mark);
