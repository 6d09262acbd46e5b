// What a project's session does next. Triggers leave wishes, and the most urgent becomes the task
// once the session is free.
#include "os/file.h"
#include "serve/lsp/root.h"
#include "serve/lsp/server.h"

#include <math.h>
#include <string.h>

// How long a session stays warm after its last file was closed.
static const double LINGER_SECONDS = 120;

static bool is_search(Wish wish) {
    return wish == WISH_FIX || wish == WISH_FIX_ALL;
}

const char *task_goal_name(Wish wish) {
    static const LiveGoal goals[] = {[WISH_FIX_ALL] = LIVE_FIX_ALL,
                                     [WISH_FIX] = LIVE_FIX_CHANGED,
                                     [WISH_REFRESH_ALL] = LIVE_REFRESH_ALL,
                                     [WISH_REFRESH] = LIVE_REFRESH_CHANGED};
    return wish == WISH_EXPLAIN ? LOOP_PROCESS_EXPLAIN : offer_goal_name(goals[wish]);
}

static bool is_busy(const Project *project) {
    return project->session && project->session->is_busy;
}

static void cut_short(Server *server, Project *project) {
    if (project->task.cause && !project->task.is_logged)
        log_task(server, project, NULL);
    project->task.is_logged = true;
}

void task_wish(Server *server, Project *project, Wish wish, Cause cause) {
    project->wishes[wish] = MAX(project->wishes[wish], cause);
    const Task *task = &project->task;
    bool outranks = cause == CAUSE_COMMAND && (task->cause == CAUSE_TIMER || wish == WISH_FIX_ALL);
    if (!task->cause && cause == CAUSE_COMMAND && project->session) {
        loop_process_cancel(project->session);
    } else if (task->cause && outranks && project->is_warm && task->wish != wish) {
        cut_short(server, project);
        loop_process_cancel(project->session);
    }
}

void task_stop(Server *server, Project *project) {
    memset(project->wishes, 0, sizeof project->wishes);
    project->idle_at = INFINITY;
    cut_short(server, project);
    if (project->session)
        loop_process_cancel(project->session);
}

void task_touch(Project *project, const char *path) {
    Arena *arena = project->touched_arena;
    if (project->session && map_add(arena, &project->is_touched, str_of(path)))
        array_push(arena, &project->touched, str_terminated(arena, str_of(path)));
}

static void forget_touched(Project *project) {
    arena_reset(project->touched_arena);
    project->touched = (Strings){0};
    project->is_touched = (Map){0};
}

// The first run of all the tests goes on to its end even when stale: every later run builds on it,
// and steady typing would otherwise never let it finish.
void task_outdate(Server *server, Project *project) {
    server->has_news |= project->offers.count > 0 || !project->is_outdated;
    project->is_outdated = true;
    if (project->offers.count > 0)
        project->withdrawn = project->offers;
    project->offers = (Offers){0};
    cut_short(server, project);
    project->task.is_stale = true;
    bool is_first = project->task.cause && project->task.wish != WISH_EXPLAIN && !project->is_warm;
    if (project->session && !is_first)
        loop_process_cancel(project->session);
}

static void end_task(Server *server, Project *project) {
    progress_end(server, project);
    project->task = (Task){0};
    server->has_news = true;
}

void task_abandon(Server *server, Project *project) {
    end_task(server, project);
    if (project->session) {
        loop_process_dismiss(project->session);
        array_push(server->arena, &server->dismissed, project->session);
    }
    project->session = NULL;
    project->is_warm = false;
    project->refresh_at = INFINITY;
    forget_touched(project);
}

static void take_failings(Server *server, Project *project, Json *list) {
    held_replace(&project->held_failings, list);
    project->failings = offer_read_failures(project->held_failings.arena, list);
    server->has_news = true;
}

static void take_offers(Server *server, Project *project, Json *list) {
    held_replace(&project->held_offers, list);
    project->offers = offer_read_fixes(project->held_offers.arena, list);
    project->withdrawn = (Offers){0};
    server->has_news = true;
}

static void show_new_notes(Server *server, const Project *project, Json *run) {
    Strings known = json_get_texts(server->turn, project->held_run.json, "notes");
    Strings notes = json_get_texts(server->turn, run, "notes");
    array_each (note, &notes)
        if (!strings_contain(known, *note))
            rpc_show(server, MESSAGE_WARNING, "%s", *note);
}

static void take_verdict(Server *server, Project *project, Json *run) {
    Json *error = json_get(run, "error");
    const char *known = json_get_text(project->held_run.json, "error.message");
    if (error && !(known && json_is(error, "message", known)))
        rpc_log(server, MESSAGE_WARNING, "%s: %s", project->root, status_error(server, error));
    if (json_is(run, "status", "misconfigured") && root_config(server->turn, project->root))
        held_replace(&project->held_problem, error);
    else
        project_check_config(server, project);
    if (!error && !is_search(project->task.wish))
        return;
    show_new_notes(server, project, run);
    held_replace(&project->held_run, run);
    project->is_outdated = false;
    take_offers(server, project, json_get(run, "suggestions"));
    if (!json_is(run, "status", "incomplete"))
        take_failings(server, project, json_get(run, "failures"));
    project->has_verdict = true;
}

static void take_run(Server *server, Project *project, Json *run) {
    Task task = project->task;
    bool is_whole = !task.is_stale && !json_is(run, "status", "cancelled");
    if (!task.is_logged)
        log_task(server, project, run);
    if (is_whole && task.wish != WISH_EXPLAIN)
        take_verdict(server, project, run);
    end_task(server, project);
    project->task.is_stale = !is_whole;
    if (is_whole && task.cause == CAUSE_COMMAND)
        commands_report(server, project, task.wish, run);
}

static void take_message(Server *server, Project *project, Json *message) {
    const Task *task = &project->task;
    if (json_get(message, "failures")) {
        project->is_warm = true;
        if (task->is_stale)
            loop_process_cancel(project->session);
    }
    if (json_get(message, "run"))
        take_run(server, project, json_get(message, "run"));
    else if (task->is_stale)
        return;
    else if (json_get(message, "activity"))
        progress_report(server, project, json_get_text(message, "activity"));
    else if (json_get(message, "failures"))
        take_failings(server, project, json_get(message, "failures"));
    else if (json_get(message, "suggestions") && is_search(task->wish))
        take_offers(server, project, json_get(message, "suggestions"));
}

// The task gets one more try in a new session.
static void survive_loss(Server *server, Project *project) {
    Task task = project->task;
    bool is_wanted = task.cause && !task.is_stale && !project->session->is_cancelled;
    cut_short(server, project);
    task_abandon(server, project);
    rpc_log(server, MESSAGE_ERROR, "%s: darn's process for this project was lost", project->root);
    project->is_retrying = is_wanted && !task.is_retry;
    if (project->is_retrying)
        project->wishes[task.wish] = task.cause;
    else if (is_wanted)
        rpc_show(server, MESSAGE_ERROR,
                 "darn crashed twice on %s, and tries again at the next change. If `darn fix` "
                 "crashes there too, report it as a bug in darn.",
                 project->root);
}

static void listen_to(Server *server, Project *project) {
    for (Json *message; (message = loop_process_receive(project->session)); json_release(message))
        take_message(server, project, message);
    if (loop_process_is_over(project->session))
        survive_loss(server, project);
}

static bool have_session(Server *server, Project *project) {
    size_t jobs = server->preferences.jobs ? server->preferences.jobs : server->options->jobs;
    if (project->session && project->session->options.jobs != jobs)
        task_abandon(server, project);
    if (project->session)
        return true;
    LoopProcessOptions options = {project_flags(server, project), jobs, server->options->seed,
                                  server->client.columns};
    const Error *error = loop_process_open(server->turn, options, &project->session);
    if (error) {
        rpc_show(server, MESSAGE_ERROR, "darn %s; %s.", error->message, error->hint);
        return false;
    }
    project->refresh_at = clock_now() + server->preferences.refresh_seconds;
    Strings paths = documents_beneath(server, project->root);
    array_each (path, &paths)
        task_touch(project, *path);
    return true;
}

static Json *write_files(const Server *server, Strings paths) {
    Json *files = json_list();
    array_each (path, &paths) {
        const Document *document = root_is_config(*path) ? NULL : documents_at(server, *path);
        Json *file = json_with("path", json_text(*path));
        if (document)
            json_put(file, "text", json_verbatim(document->text));
        json_append(files, file);
    }
    return files;
}

static void start(Server *server, Project *project, Wish wish, Cause cause) {
    if (!have_session(server, project))
        return;
    project->task = (Task){wish, cause, .is_retry = project->is_retrying};
    project->is_retrying = false;
    if (is_search(wish)) {
        project->wishes[WISH_FIX] = CAUSE_NONE;
        project->idle_at = INFINITY;
    }
    Json *task = json_with("goal", json_text(task_goal_name(wish)));
    json_put(task, "files", write_files(server, project->touched));
    if (wish == WISH_EXPLAIN)
        json_put(task, "unsaved", write_files(server, documents_beneath(server, project->root)));
    forget_touched(project);
    loop_process_start(project->session, task);
    progress_begin(server, project);
    server->has_news = true;
}

// The settings may have arrived since a file was opened, so only now can they decide.
static void grant_a_wish(Server *server, Project *project) {
    for (Wish wish = 0; wish < WISH_COUNT && !is_busy(project); wish++) {
        Cause cause = project->wishes[wish];
        project->wishes[wish] = CAUSE_NONE;
        if (cause && (cause != CAUSE_OPEN || server->preferences.runs_on_open))
            start(server, project, wish, cause);
    }
}

static void follow_timers(Server *server, Project *project, double now) {
    if (now >= project->idle_at) {
        project->idle_at = INFINITY;
        task_wish(server, project, WISH_FIX, CAUSE_IDLE);
    }
    if (now >= project->refresh_at) {
        project->refresh_at = now + server->preferences.refresh_seconds;
        if (project->is_warm && !project->task.cause && isinf(project->idle_at))
            task_wish(server, project, WISH_REFRESH, CAUSE_TIMER);
    }
    if (!project->session || project->task.cause || project_has_documents(server, project))
        project->rest_at = INFINITY;
    else if (isinf(project->rest_at))
        project->rest_at = now + LINGER_SECONDS;
    else if (now >= project->rest_at)
        project_rest(server, project);
}

static double advance(Server *server, Project *project) {
    if (project->session)
        listen_to(server, project);
    double now = clock_now();
    follow_timers(server, project, now);
    if (now < server->settings_due)
        return server->settings_due;
    grant_a_wish(server, project);
    double due = MIN(project->idle_at, MIN(project->refresh_at, project->rest_at));
    return project->session ? MIN(due, project->session->give_up_at) : due;
}

static double see_off_dismissed(Server *server) {
    double due = INFINITY;
    size_t kept = 0;
    array_each (session, &server->dismissed) {
        for (Json *message; (message = loop_process_receive(*session));)
            json_release(message);
        if (loop_process_is_over(*session)) {
            loop_process_close(*session);
            continue;
        }
        due = MIN(due, (*session)->give_up_at);
        server->dismissed.items[kept++] = *session;
    }
    server->dismissed.count = kept;
    return due;
}

double tasks_advance(Server *server) {
    double due = INFINITY;
    array_each (project, &server->projects) {
        double next = advance(server, *project);
        due = MIN(due, next);
    }
    projects_sweep(server, false);
    double next = see_off_dismissed(server);
    return MIN(due, next);
}
