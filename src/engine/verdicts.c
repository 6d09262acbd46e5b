#include "engine/verdicts.h"

#include "engine/title.h"
#include "os/file.h"

static void place_failure(Arena *arena, const Config *config, const Probe *probe,
                          Failure *failure) {
    Arena *scratch = arena_new();
    Str text;
    if (probe->file && !file_read(scratch, path_join(scratch, config->root, probe->file),
                                  SOURCE_SIZE_LIMIT, &text)) {
        failure->file = str_terminated(arena, str_of(probe->file));
        failure->line = text_line_number(text, title_find(text, probe->title).start);
    }
    arena_free(scratch);
}

CheckResult verdicts_list(Arena *arena, const Lab *lab, const char *patch) {
    const Suite *suite = &lab->suite;
    CheckResult result = {patch, .noun = suite->noun, .notes = lab_notes(lab, arena)};
    array_each (note, &lab->hindrances)
        array_push(arena, &result.notes, *note);
    for (size_t probe = 0; probe < suite->probes.count && !suite_made_duty(suite, probe); probe++) {
        const Outcome *outcome = &lab->baseline.outcomes[probe];
        const Duty *duty = suite_duty(suite, probe);
        result.total++;
        if (lab->baseline.judgements[probe].verdict == VERDICT_PASS) {
            array_push(arena, &result.passed, suite->probes.items[probe].name);
            continue;
        }
        Failure failure = {suite->probes.items[probe].name,
                           suite_explain(suite, arena, probe, outcome)};
        place_failure(arena, lab->target.config, &suite->probes.items[probe], &failure);
        Str actual = duty ? suite_essence(suite, arena, outcome->output) : STR("");
        if (duty && outcome->ending == ENDING_EXIT && !str_equal(actual, duty->essence)) {
            failure.expected = duty->essence;
            failure.actual = actual;
        }
        array_push(arena, &result.failures, failure);
    }
    array_each (report, &lab->skipped)
        array_push(arena, &result.skipped, report->probe.name);
    return result;
}
