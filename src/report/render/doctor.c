// `darn doctor`, for a terminal.
#include "report/render.h"

static void add_project(Page *page, const Config *config, const Diagnosis *diagnosis) {
    page_line(page, INK_BOLD, "root", "%s", page_name(page, config->root));
    page_line(page, INK_BOLD, "config", "%s",
              config->file ? page_name(page, config->file) : "no darn.yml");
    if (diagnosis->baseline.runner)
        render_baseline(page, &diagnosis->baseline);
    else if (!diagnosis->runner)
        page_line(page, INK_BOLD, "found", "nothing to run");
    else if (diagnosis->cases)
        page_line(page, INK_BOLD, "found", "%s, %s", page_name(page, diagnosis->runner),
                  page_count(page, diagnosis->cases, "case"));
    else
        page_line(page, INK_BOLD, "found", "%s", page_name(page, diagnosis->runner));
    page_line(page, INK_BOLD, "edits", "%s",
              diagnosis->editable.count ? page_names(page, diagnosis->editable) : "no file");
    for (size_t i = diagnosis->baseline.denial_notes.count; i < diagnosis->notes.count; i++)
        page_line(page, INK_YELLOW, "note", "%s", diagnosis->notes.items[i]);
}

static void add_tools(Page *page, const Diagnosis *diagnosis) {
    for (size_t i = 0; i < diagnosis->tools.count; i++) {
        const LanguageTool *tool = &diagnosis->tools.items[i];
        if (tool->found)
            page_line(page, INK_GREEN, "have", "%s: %s", tool->name, page_name(page, tool->found));
        else
            page_line(page, INK_YELLOW, "missing", "%s: %s", tool->name, tool->needed);
    }
}

static void add_confinement(Page *page, Confinement confinement) {
    if (confinement.overlay)
        page_line(page, INK_GREEN, "tree", "runs see a private overlay of the project");
    else
        page_line(page, INK_YELLOW, "tree", "runs see a private copy of the project%s%s",
                  confinement.why_copy ? ": " : "",
                  confinement.why_copy ? confinement.why_copy : "");
    if (confinement.remedy)
        page_line(page, INK_BOLD, "hint", "for an overlay, %s", confinement.remedy);
    if (confinement.landlock_abi)
        page_line(page, INK_GREEN, "writes", "elsewhere are blocked by Landlock (ABI %d)",
                  confinement.landlock_abi);
    else if (confinement.sealed)
        page_line(page, INK_GREEN, "writes", "elsewhere are blocked by read-only mounts");
    else
        page_line(page, INK_YELLOW, "writes", "elsewhere are not blocked: there is no Landlock");
    page_line(page, confinement.pid_namespace ? INK_GREEN : INK_YELLOW, "strays",
              "are ended by a %s", confinement.pid_namespace ? "PID namespace" : "subreaper");
    Weaknesses weaknesses = confinement_weaknesses(page->text.arena, &confinement);
    array_each (weakness, &weaknesses)
        page_line(page, INK_YELLOW, "weaker", "\"%s\": %s", weakness->promise, weakness->how);
}

void render_diagnosis(Page *page, const Config *config, const Diagnosis *diagnosis) {
    add_project(page, config, diagnosis);
    page_add(page, INK_PLAIN, "\n");
    add_tools(page, diagnosis);
    page_add(page, INK_PLAIN, "\n");
    add_confinement(page, diagnosis->confinement);
    page_add(page, INK_PLAIN, "\n");
    if (diagnosis->problem) {
        page_line(page, INK_RED, "problem", "%s", diagnosis->problem->message);
        page_line(page, INK_BOLD, "hint", "%s", diagnosis->problem->hint);
    } else {
        page_line(page, INK_GREEN, "ready", "darn fix can run here");
    }
}
