#include "run/python/python.h"

const Runner runner_python = {
    .runs_tests = true,
    .keeps_worker = true,
    .flavours = 1,
    .least_steps = PYTHON_LEAST_STEPS,
    .least_seconds = PYTHON_LEAST_SECONDS,
    .seconds_per_file = 0.01,
    .detect = python_detect_tests,
    .build = python_build,
    .run_plain = python_run_tests,
    .stand_by = python_stand_by,
    .worker = python_worker,
};
