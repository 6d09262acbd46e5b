#include "run/spare.h"

bool spare_is_waiting(const Spare *spare) {
    return spare->standby.service && !spare->standby.is_spent;
}

void spare_end_runner(Spare *spare) {
    service_close(spare->standby.service);
    spare->standby = (Standby){0};
}

// Leaves the box as if nothing had run in it.
static Error *clear(Spare *spare, Arena *arena) {
    spare_end_runner(spare);
    return box_was_written(spare->box) ? box_reset(spare->box, arena) : NULL;
}

Error *spare_prepare(Spare *spare, Arena *arena, const Target *target) {
    if (spare_is_waiting(spare) || !target->runner->stand_by)
        return NULL;
    TRY(clear(spare, arena));
    TRY(box_restore(spare->box, arena));
    TRY(build_put_files(arena, spare->box, &(Build){target->unsaved}));
    // Its runner is to tell of denials as one that is started for the run would.
    box_listen(spare->box);
    return target->runner->stand_by(arena, target, spare->box, &spare->standby.service);
}

Error *spare_run(Spare *spare, Arena *arena, const Target *target, const Build *build, PlainRun run,
                 Reports *reports) {
    if (!spare_is_waiting(spare))
        TRY(clear(spare, arena));
    TRY(box_restore(spare->box, arena));
    TRY(build_put_files(arena, spare->box, build));
    run.standby = spare_is_waiting(spare) ? &spare->standby : NULL;
    Error *error = target->runner->run_plain(arena, target, spare->box, build, &run, reports);
    spare->standby.is_spent |= box_was_written(spare->box);
    return error;
}
