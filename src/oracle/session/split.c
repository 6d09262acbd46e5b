#include "oracle/session/split.h"

#include "oracle/session/private.h"

// Tests that share a server or a file outside the project could fail each other, and a runner that
// builds in the tree learns from its first run how to build. The filter sees who takes a port.
bool session_can_split_lanes(const Session *session) {
    Confinement has = box_confinement(session_lane(session, 0)->box);
    return session_lane_count(session) > 1 && !session_runner(session)->builds_in_tree &&
           (has.own_network || has.filter) && (has.sealed || has.landlock_abi > 0) &&
           !has.permits.network && !has.permits.sockets.count && !has.permits.writes.count;
}

bool session_lanes_have_clashed(const Session *session) {
    size_t takers = 0;
    for (size_t i = 0; i < session->shared->box_count; i++)
        takers += box_has_taken_port(session->shared->lanes[i].box);
    return takers > 1;
}

static void hand_over(const SessionShared *part, const Target *target) {
    for (size_t i = 0; i < part->box_count; i++) {
        lane_end_workers(&part->lanes[i]);
        part->lanes[i].target = target;
    }
}

Session *session_split(Session *session, Arena *arena, bool is_concurrent) {
    SessionShared *whole = session->shared;
    SessionShared *own = arena_copy(arena, whole, sizeof *whole);
    own->target.fallback = NULL;
    own->target.guesses_tests = own->skips_objections = true;
    own->lanes += is_concurrent;
    own->box_count = own->lane_count -= is_concurrent;
    whole->lent_lanes = is_concurrent ? own->lane_count : 0;
    whole->lane_count -= whole->lent_lanes;
    hand_over(own, &own->target);
    Session *part = NEW(arena, Session);
    *part =
        (Session){own, .suite.noun = session->suite.noun, .suite.reader = session->suite.reader};
    return part;
}

void session_rejoin(Session *session, Session *part) {
    SessionShared *whole = session->shared;
    hand_over(part->shared, &whole->target);
    whole->lane_count += whole->lent_lanes;
    whole->lent_lanes = 0;
    session_limit_lanes(session);
}

void session_guess_tests(Session *part, Strings patterns) {
    SessionShared *own = part->shared;
    own->narrowed = *own->config;
    own->narrowed.test_patterns = patterns;
    own->target.config = &own->narrowed;
}

double session_tests_started(const Session *session) {
    return session->shared->tests_started;
}

Session *session_selective(const Session *session, Arena *arena) {
    Session *fork = session_fork(session, arena);
    fork->is_selective = true;
    return fork;
}
