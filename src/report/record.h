// The engine's results as the JSON objects that scripts read. Fields may be added, never renamed.
#pragma once

#include "engine/engine.h"
#include "report/json.h"

// An object with only "schema". The others add their fields to it.
Json *record_new(void);

Json *record_set_aside(SetAsides tests);
// One patch, as `darn fix` lists it.
Json *record_patch(const Patch *patch);
Json *record_patches(Patches patches);
// Adds the fields that every command has to the object `json`, and returns it.
Json *record_stats(Json *json, const Stats *stats);

// Adds nothing for NULL.
void record_error(Json *record, const Error *error);
// `applied` is the number of the patch that was written, or 0.
void record_fix(Json *record, const FixResult *result, size_t applied);
// What a teacher marks by: the tests that the unedited program passes, and why it does not build.
void record_marks(Json *record, const FixResult *result);
void record_check(Json *record, CheckResults results, bool cut_short);
// Lists the first `most` lines.
void record_locate(Json *record, const LocateResult *result, size_t most);
void record_diagnosis(Json *record, const Config *config, const Diagnosis *diagnosis);
