#include "repair/switched.h"

#include "lang/language.h"
#include "lang/make.h"
#include "repair/tuning.h"

// WIRE_ORIGINAL stands for every choice of the site.
static bool drop_choice(Switchboard *board, size_t id, size_t choice) {
    Site *site = id < board->sites.count ? board->sites.items[id] : NULL;
    if (!site || !site_is_live(site))
        return false;
    if (choice == WIRE_FORMULA && !site->has_formula)
        choice = WIRE_ORIGINAL;
    site->has_formula &= choice > WIRE_FORMULA;
    for (size_t i = 0; i < site->alternatives.count; i++)
        if (choice == WIRE_ORIGINAL || choice == WIRE_FIRST_ALTERNATIVE + i)
            site->alternatives.items[i] = NULL;
    return true;
}

// False when the log blames nothing that can be dropped.
static bool drop_blamed(Arena *arena, Switchboard *board, Str log, bool whole_sites) {
    Map dropped = {0};
    bool has_dropped = false;
    for (size_t at; (at = str_find(log, STR(BLAME_PREFIX))) != STR_NOT_FOUND;) {
        log = str_from(log, at + sizeof BLAME_PREFIX - 1);
        char *end;
        size_t blamed[2] = {strtoul(log.data, &end, 10)};
        blamed[1] = *end == ':' && !whole_sites ? strtoul(end + 1, NULL, 10) : WIRE_ORIGINAL;
        if (map_add(arena, &dropped, KEY_OF(blamed)))
            has_dropped |= drop_choice(board, blamed[0], blamed[1]);
    }
    return has_dropped;
}

static bool is_excluded(const SwitchedRequest *request, const Unit *unit) {
    array_each (path, request->excluded)
        if (*path == unit->source.path)
            return true;
    return false;
}

// In a large project, a file with no site that no failing probe reaches is not compiled again.
static bool *choose_units(const SwitchedRequest *request, Arena *arena, const Switchboard *board) {
    bool *chosen = NEW_ARRAY(arena, bool, request->units.count);
    Map with_sites = {0};
    array_each (site, &board->sites) {
        uintptr_t unit = (uintptr_t)(*site)->node->unit;
        bool is_reached = request->known && (*site)->id < board->marks &&
                          spectrum_count(request->known, request->known->failing, (*site)->id) > 0;
        if (is_reached || site_is_live(*site))
            map_add(arena, &with_sites, KEY_OF(unit));
    }
    for (size_t i = 0; i < request->units.count; i++) {
        const Unit *unit = request->units.items[i];
        uintptr_t key = (uintptr_t)unit;
        bool is_needed = !request->known || request->units.count <= FEW_FILES ||
                         map_get(&with_sites, KEY_OF(key));
        chosen[i] = is_needed && unit->marked.count && !is_excluded(request, unit);
    }
    return chosen;
}

static Sources instrumented(const SwitchedRequest *request, Arena *arena, Switchboard *board) {
    array_each (site, &board->sites)
        if (request->excluded->count && is_excluded(request, (*site)->node->unit))
            drop_choice(board, (*site)->id, WIRE_ORIGINAL);
    const bool *chosen = choose_units(request, arena, board);
    Sources files = {0};
    for (size_t i = 0; i < request->units.count; i++) {
        const Unit *unit = request->units.items[i];
        Source file = {unit->source.path,
                       chosen[i] ? unit->language->instrument(arena, unit, board) : (Str){0}};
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

// False when the log names no file that is still instrumented, or when no other would be left.
static bool exclude_named(const SwitchedRequest *request, Arena *arena, Str log) {
    size_t before = request->excluded->count;
    for (Str line; str_next(&log, '\n', &line);) {
        for (size_t i = 0; str_contains(line, STR("error")) && i < request->units.count; i++) {
            const Unit *unit = request->units.items[i];
            if (str_starts_with(line, str_of(format(arena, "%s:", unit->source.path))) &&
                !is_excluded(request, unit) && request->excluded->count + 1 < request->units.count)
                array_push(request->lasting, request->excluded, unit->source.path);
        }
    }
    return request->excluded->count > before;
}

void switched_release(const Lab *lab) {
    for (size_t i = 0; i < lab->lane_count; i++)
        lane_release(&lab->lanes[i]);
}

Error *switched_build(const SwitchedRequest *request, Arena *arena, Switchboard *board,
                      Build *build) {
    switched_release(request->lab);
    for (size_t attempt = 0; attempt < MAX_BUILD_ATTEMPTS; attempt++) {
        *build = (Build){instrumented(request, arena, board), .switched = true,
                         .flavour = build->flavour};
        TRY(lane_build(request->lab->lanes, arena, build));
        Str log = str_copy(arena, build->log);
        // Errors that go on after the first were dropped come from the site, not its alternatives.
        if (build->succeeded ||
            !(drop_blamed(arena, board, log, attempt > 0) || exclude_named(request, arena, log)))
            break;
    }
    return NULL;
}

// The statement runs only if a formula holds, and that is `true`.
void switched_watch(Arena *arena, const Site *site, Trial *trial) {
    const Unit *unit = site->node->unit;
    const Node *always = make_boolean((Maker){arena, unit}, true);
    array_push(
        arena, &trial->settings,
        (Setting){site->id, WIRE_FORMULA, unit->language->encode(arena, site, always, false)});
    array_each (atom, &site->atoms)
        array_push(arena, &trial->atoms, unit->language->encode(arena, site, *atom, true));
    trial->records = true;
}
