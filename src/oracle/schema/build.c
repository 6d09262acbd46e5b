// A build that fails is repeated without what its messages blame. Where they blame nothing, parts
// are left out until it works, and then put back by halves.
#include "oracle/schema/build.h"

#include "lang/language.h"
#include "lang/make.h"
#include "oracle/schema/build_errors.h"

enum {
    FEW_FILES = 4,             // so few are all instrumented, whatever the failing probes reach
    MAX_BUILD_ATTEMPTS = 12,   // each drops the switches that the compiler blames
    MAX_BISECTING_BUILDS = 24, // to find what fails a build when nothing is blamed
};

typedef struct {
    const SwitchedRequest *request;
    Arena *arena;
    MutantSchema *schema;
    Build *build;
    Map blamed; // the ids of sites
    size_t blamed_builds, bisecting_builds;
} Builder;

// In a large project, a file with no site that no failing probe reaches is not compiled again: it
// stays as it is, or where builds are incremental, as it was for coverage.
static Map choose_units(const SwitchedRequest *request, Arena *arena, const MutantSchema *schema) {
    Map chosen = {0};
    bool takes_all = !request->is_needed || request->units.count <= FEW_FILES ||
                     session_runner(request->session)->is_incremental;
    array_each (site, &schema->sites) {
        uintptr_t unit = (uintptr_t)(*site)->node->unit;
        bool is_reached =
            (*site)->id < schema->marks && (takes_all || request->is_needed[(*site)->id]);
        if (!(*site)->is_omitted &&
            (is_reached || site_is_live(*site) || (*site)->kind == SITE_CALL))
            map_add(arena, &chosen, KEY_OF(unit));
    }
    return chosen;
}

static Sources instrumented(const SwitchedRequest *request, Arena *arena,
                            const MutantSchema *schema) {
    Map chosen = choose_units(request, arena, schema);
    Sources files = {0};
    array_each (unit, &request->units) {
        uintptr_t key = (uintptr_t)*unit;
        Source file = {(*unit)->source.path};
        if (map_get(&chosen, KEY_OF(key)))
            file.bytes = (*unit)->language->instrument(arena, *unit, schema);
        if (file.bytes.data)
            array_push(arena, &files, file);
    }
    size_t count = files.count;
    array_each (changed, &request->changed) {
        bool is_instrumented = false;
        for (size_t i = 0; i < count; i++)
            is_instrumented |= str_is(str_of(files.items[i].path), changed->path);
        if (!is_instrumented)
            array_push(arena, &files, *changed);
    }
    return files;
}

// False when the log gives no reason to hope for more from the next build.
static bool drop_what_errors_blame(Builder *builder) {
    const SwitchedRequest *request = builder->request;
    Arena *arena = builder->arena;
    Str log = str_copy(arena, builder->build->log);
    if (builder->blamed_builds++ >= MAX_BUILD_ATTEMPTS)
        return false;
    bool has_names = build_errors_exclude_names(arena, log, builder->schema, request->lasting,
                                                request->excluded);
    exclusions_apply(arena, *request->excluded, builder->schema);
    // A switch that does not parse also causes errors in the code after it.
    return build_errors_drop_blamed(arena, log, builder->schema, &builder->blamed) || has_names ||
           build_errors_drop_around(arena, log, request->units, builder->schema);
}

static bool has_hooks(const MutantSchema *schema) {
    array_each (site, &schema->sites)
        if ((*site)->kind == SITE_CALL)
            return true;
    return false;
}

// `left_out` holds for this build alone.
static Error *build_without(Builder *builder, Exclusions left_out) {
    Arena *arena = builder->arena;
    Build *build = builder->build;
    do {
        exclusions_apply(arena, *builder->request->excluded, builder->schema);
        MutantSchema schema =
            left_out.count ? mutant_schema_copy(arena, builder->schema) : *builder->schema;
        exclusions_apply(arena, left_out, &schema);
        *build = (Build){instrumented(builder->request, arena, &schema), .switched = true,
                         .flavour = build->flavour, .wanted = builder->request->wanted,
                         .has_hooks = has_hooks(&schema)};
        TRY(lane_build(session_lane(builder->request->session, 0), arena, build));
    } while (!build->succeeded && drop_what_errors_blame(builder));
    return NULL;
}

typedef struct {
    Exclusions parts;
    bool *is_in;          // by part
    bool has_no_switches; // whatever the parts are
} Bisection;

static Bisection bisection_of(Arena *arena, Exclusions parts) {
    return (Bisection){parts, NEW_ARRAY(arena, bool, parts.count),
                       parts.count && parts.items[0].kind == EXCLUDES_CODE};
}

static Exclusions parts_left_out(Arena *arena, const Bisection *bisection) {
    Exclusions left_out = {0};
    for (size_t i = 0; i < bisection->parts.count; i++)
        if (!bisection->is_in[i])
            array_push(arena, &left_out, bisection->parts.items[i]);
    return left_out;
}

static Error *build_bisected(Builder *builder, const Bisection *bisection) {
    Exclusions left_out = parts_left_out(builder->arena, bisection);
    if (bisection->has_no_switches)
        array_push(builder->arena, &left_out, (Exclusion){EXCLUDES_SWITCHES});
    builder->bisecting_builds++;
    return build_without(builder, left_out);
}

static bool are_in(const Bisection *bisection, size_t from, size_t to) {
    while (from < to && bisection->is_in[from])
        from++;
    return from == to;
}

// Puts back as many of these parts as it can. With `fail_together`, all of them are known to be too
// many.
static Error *put_back(Builder *builder, Bisection *bisection, size_t from, size_t to,
                       bool fail_together) {
    if (builder->bisecting_builds >= MAX_BISECTING_BUILDS)
        return NULL;
    if (!fail_together) {
        for (size_t i = from; i < to; i++)
            bisection->is_in[i] = true;
        TRY(build_bisected(builder, bisection));
        if (builder->build->succeeded)
            return NULL;
        for (size_t i = from; i < to; i++)
            bisection->is_in[i] = false;
    }
    size_t middle = from + (to - from) / 2;
    if (middle == from)
        return NULL;
    TRY(put_back(builder, bisection, from, middle, false));
    return put_back(builder, bisection, middle, to, are_in(bisection, from, middle));
}

// The parts without which the build works; none when it fails without them all.
static Error *find_culprits(Builder *builder, Exclusions parts, Exclusions others,
                            Exclusions *culprits) {
    size_t count = parts.count;
    *culprits = (Exclusions){0};
    if (count == 0)
        return NULL;
    array_append(builder->arena, &parts, others);
    Bisection bisection = bisection_of(builder->arena, parts);
    TRY(build_bisected(builder, &bisection));
    if (!builder->build->succeeded)
        return NULL;
    TRY(put_back(builder, &bisection, 0, count, true));
    bisection.parts.count = count;
    *culprits = parts_left_out(builder->arena, &bisection);
    return NULL;
}

// The live sites of these places, or of all when there are none.
static Exclusions site_parts(const Builder *builder, Exclusions places) {
    Exclusions parts = {0};
    array_each (site, &builder->schema->sites)
        if (site_is_live(*site) && (places.count == 0 || exclusions_omit(places, (*site)->node)))
            array_push(builder->arena, &parts, (Exclusion){EXCLUDES_SWITCHES, .site = *site});
    return parts;
}

static Exclusions name_parts(const Builder *builder) {
    Arena *arena = builder->arena;
    Exclusions parts = {0};
    array_each (site, &builder->schema->sites) {
        const Unit *unit = (*site)->node->unit;
        Strs names = {0};
        site_new_names(arena, *site, &names);
        array_each (name, &names) {
            const Symbol *symbol = unit_lookup(unit, *name, (*site)->node->span.start);
            if (!symbol || !symbol->is_local)
                exclusions_add(arena, &parts,
                               (Exclusion){EXCLUDES_NAME, unit->source.path, .name = *name});
        }
    }
    return parts;
}

// The functions of these files that are still instrumented; with no files, the files that are.
static Exclusions code_parts(const Builder *builder, Exclusions files) {
    Exclusions parts = {0};
    for (size_t mark = 0; mark < builder->schema->marks; mark++) {
        const Site *site = builder->schema->sites.items[mark];
        const Node *place = files.count ? site->node : site->node->unit->root;
        if (!site->is_omitted && (files.count == 0 || exclusions_omit(files, place)))
            exclusions_add(builder->arena, &parts, exclusion_around(EXCLUDES_CODE, place));
    }
    return parts;
}

// Of a file that will not build, perhaps only some functions do not.
static Error *narrow_to_functions(Builder *builder, Exclusions *files) {
    for (size_t left = files->count; left--;) {
        Exclusions others = {0};
        for (size_t i = 0; i < files->count; i++)
            if (i != left)
                array_push(builder->arena, &others, files->items[i]);
        Exclusions functions = {0};
        if (builder->bisecting_builds < MAX_BISECTING_BUILDS)
            TRY(find_culprits(builder, code_parts(builder, (Exclusions){&files->items[left], 1}),
                              others, &functions));
        array_append(builder->arena, &others, functions);
        if (functions.count)
            *files = others;
    }
    return NULL;
}

// Tries the likely and the cheap causes first.
static Error *find_any_culprits(Builder *builder, Str log, Exclusions *culprits) {
    const Exclusions none = {0};
    Exclusions places = build_errors_places(builder->arena, log, builder->request->units);
    *culprits = none;
    TRY(build_without(builder, (Exclusions){&(Exclusion){EXCLUDES_SWITCHES}, 1}));
    if (builder->build->succeeded) {
        Exclusions likely = places.count ? site_parts(builder, places) : name_parts(builder);
        TRY(find_culprits(builder, likely, none, culprits));
        return culprits->count ? NULL
                               : find_culprits(builder, site_parts(builder, none), none, culprits);
    }
    places = build_errors_places(builder->arena, str_copy(builder->arena, builder->build->log),
                                 builder->request->units);
    TRY(find_culprits(builder, places, none, culprits));
    if (culprits->count)
        return NULL;
    TRY(find_culprits(builder, code_parts(builder, none), none, culprits));
    return narrow_to_functions(builder, culprits);
}

static bool leave_marks(const Builder *builder, Exclusions culprits) {
    for (size_t mark = 0; mark < builder->schema->marks; mark++) {
        const Site *site = builder->schema->sites.items[mark];
        if (!site->is_omitted && !exclusions_omit(culprits, site->node))
            return true;
    }
    return false;
}

// Sets `*is_found` when something is left out that should let the next build work.
static Error *isolate(Builder *builder, bool *is_found) {
    const SwitchedRequest *request = builder->request;
    Build failed = *builder->build;
    failed.log = str_copy(builder->arena, failed.log);
    Exclusions culprits;
    TRY(find_any_culprits(builder, failed.log, &culprits));
    *builder->build = failed;
    *is_found = culprits.count && leave_marks(builder, culprits);
    if (!*is_found)
        return NULL;
    exclusions_apply(builder->arena, culprits, builder->schema);
    array_each (culprit, &culprits)
        if (!culprit->site)
            exclusions_add(request->lasting, request->excluded, *culprit);
    return NULL;
}

// Code may build only in the last flavour, as when it relies on being optimised. Once coverage is
// known, it has built in this one.
static Error *try_last_flavour(Builder *builder) {
    Build failed = *builder->build;
    size_t flavours = session_runner(builder->request->session)->flavours;
    if (failed.succeeded || builder->request->is_needed || failed.flavour + 1 >= flavours)
        return NULL;
    failed.log = str_copy(builder->arena, failed.log);
    builder->build->flavour = flavours - 1;
    TRY(build_without(builder, (Exclusions){0}));
    if (!builder->build->succeeded)
        *builder->build = failed;
    return NULL;
}

void switched_release(const Session *session) {
    for (size_t i = 0; i < session_lane_count(session); i++)
        lane_release(session_lane(session, i));
}

Error *switched_build(const SwitchedRequest *request, Arena *arena, MutantSchema *schema,
                      Build *build) {
    Builder builder = {request, arena, schema, build};
    switched_release(request->session);
    TRY(build_without(&builder, (Exclusions){0}));
    TRY(try_last_flavour(&builder));
    // The first time may find the code that cannot be instrumented, and the second the switches.
    for (int turn = 0; turn < 2 && !build->succeeded; turn++) {
        bool is_found;
        TRY(isolate(&builder, &is_found));
        if (!is_found)
            break;
        TRY(build_without(&builder, (Exclusions){0}));
    }
    return NULL;
}

// The statement runs only if a formula holds, and that is `true`.
void switched_watch(Arena *arena, const Site *site, Trial *trial) {
    const Unit *unit = site->node->unit;
    const Node *always = make_boolean((Maker){arena, unit}, true);
    array_push(
        arena, &trial->settings,
        (TrialSetting){site->id, WIRE_FORMULA, unit->language->encode(arena, site, always, false)});
    array_each (atom, &site->atoms)
        array_push(arena, &trial->atoms, unit->language->encode(arena, site, *atom, true));
    trial->records = true;
}
