// The variables through which darn instructs the tools that it puts into a project's build.
#pragma once

// The shim appends to this file, for each call of a compiler: its exit status, its folder, its
// arguments and an empty string, each ended by a NUL.
#define COMPILE_LOG_VARIABLE "DARN_COMPILE_LOG"
// Lines that the shim adds to every call, and those that it adds when the call links.
#define COMPILE_FLAGS_VARIABLE "DARN_COMPILE_FLAGS"
#define LINK_FLAGS_VARIABLE "DARN_LINK_FLAGS"
// A file with a line for each output that the shim only touches, as its path in the project.
#define SKIPPED_VARIABLE "DARN_SKIPPED"
#define BUILD_FOLDER ".darn-build"
#define SKIPPED_FILE BUILD_FOLDER "/.skipped"
// The shim stands in this folder of the project under each compiler's name.
#define SHIM_FOLDER BUILD_FOLDER "/.bin"

// The shim's own file, to which the witness hands a compiler that was not started through PATH. The
// shim unsets it.
#define SHIM_VARIABLE "DARN_SHIM"

// The witness watches the programs beneath this folder.
#define WITNESS_TREE_VARIABLE "DARN_WITNESS_TREE"
// It ends each of them after this many seconds of processor time.
#define WITNESS_SECONDS_VARIABLE "DARN_WITNESS_SECONDS"
// One that is still printing by then may go on, for at most this many times as long.
#define WITNESS_PATIENCE_VARIABLE "DARN_WITNESS_PATIENCE"
// With this set, it prints two lines around the output of each test program that is started
// directly: WITNESS_BEGIN and the program's name, which is its path in the project and its
// arguments; and WITNESS_END, its status as `wait` gives it, and its milliseconds. The value has
// the names of the programs that get WITNESS_VERBOSE as a last argument, each between newlines.
#define WITNESS_PARTS_VARIABLE "DARN_WITNESS_PARTS"
#define WITNESS_BEGIN "\036darn-begin "
#define WITNESS_END "\036darn-end "
#define WITNESS_VERBOSE "-v"
// With this file named, it appends the folder, the variables set for it, the program, its other
// arguments and an empty string for each test program that is started directly. Any
// other program of the project only creates the file.
#define WITNESS_LOG_VARIABLE "DARN_WITNESS_LOG"
// With this set too, it ends each such program at once, with status 0. The value may give one of
// them another status, as in "1 /project/test an-argument".
#define WITNESS_ENDS_VARIABLE "DARN_WITNESS_ENDS"
// With this as the value, it ends every program of the project, with status 1.
#define WITNESS_ENDS_ALL "all"
// It keeps each program that it ends in this folder of the project, under its path in the project,
// since the command may go on to remove it.
#define KEPT_FOLDER BUILD_FOLDER "/.kept"
// For a test that automake's driver starts, the last variable is this one, and the test's command
// follows. It holds "tap" or "status", "yes" or "no" for an expected failure, and the test's name.
#define WITNESS_AUTOMAKE_VARIABLE "DARN_AUTOMAKE"
// For each program of the project that runs, it appends to this file the name of the test, the
// program's path in the project and an empty string.
#define WITNESS_RAN_VARIABLE "DARN_WITNESS_RAN"
#define WITNESS_TEST_VARIABLE "DARN_WITNESS_TEST"
// With this set, it ends each test that `meson test` starts at once, with that status.
#define WITNESS_MESON_VARIABLE "DARN_WITNESS_MESON"
// It keeps these values at the start of PYTHONPATH and of NODE_OPTIONS.
#define WITNESS_PYTHON_VARIABLE "DARN_WITNESS_PYTHON"
#define WITNESS_NODE_VARIABLE "DARN_WITNESS_NODE"

// The folder of the files "files", which lists Python's tests, and "log"; see
// run/project/skipped_checks.c.
#define CHECKS_VARIABLE "DARN_CHECKS"

// Set for a worker that serves a test program. A trial's input then selects tests and is not stdin,
// and stderr joins stdout. It names one test, or after "!" those to leave out, each between
// newlines.
#define TESTS_VARIABLE "DARN_TESTS"
// In such a worker's environment or as its last argument, with a value of FILTER_SIZE bytes: each
// trial's input takes the place of the whole, and so reaches a framework as a variable or an
// argument.
#define FILTER_VARIABLE "DARN_FILTER"
enum { FILTER_SIZE = 1024 };
// A program that runs switched code outside any trial appends a line with its path to this file.
#define GENERATORS_VARIABLE "DARN_GENERATORS"
#define GENERATORS_FILE BUILD_FOLDER "/.generators"
// The file that holds the trial, for switched programs that a test starts.
#define TRIAL_VARIABLE "DARN_TRIAL"
// The folder of the files "requests" and "replies", for switched scripts that a test starts.
#define GUEST_VARIABLE "DARN_GUEST"
// The file that holds the arguments of the next trial of a `command` subject, each ended by a NUL.
#define ARGUMENTS_VARIABLE "DARN_ARGUMENTS"
