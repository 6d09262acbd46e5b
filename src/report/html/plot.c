// An explanation's plot, as SVG.
#include "report/html/markup.h"

#include "report/printable.h"

#include <math.h>

enum { WIDTH = 880, HEIGHT = 420, LEFT = 76, RIGHT = 12, TOP = 10, BOTTOM = 54 };
enum { MOST_POINTS = 1200, MOST_CUTS = 6, TICKS = 7, TICK_GAP = 46 };
// Values further than this many usual distances from the centre would squeeze the others together.
static const double wide_spread = 12;

typedef struct {
    const PlotAxis *axis;
    double centre;
    double unit; // when not 0, the scale is logarithmic on both sides of the centre
    double low, high, step;
    double start, end; // in the picture
} Scale;

static bool is_drawn(const PlotPoint *point) {
    return fabs(point->at[0]) < 1e300 && fabs(point->at[1]) < 1e300;
}

static double to_scale(const Scale *scale, double value) {
    return scale->unit > 0 ? asinh((value - scale->centre) / scale->unit) : value;
}

static double position(const Scale *scale, double value) {
    return scale->start + (to_scale(scale, value) - scale->low) / (scale->high - scale->low) *
                              (scale->end - scale->start);
}

static int by_value(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

static Scale scale_of(Arena *arena, const Plot *plot, size_t side) {
    const PlotAxis *axis = &plot->axes[side];
    Scale scale = {axis, axis->cuts.count ? axis->cuts.items[0] : 0,
                   .start = side ? HEIGHT - BOTTOM : LEFT, .end = side ? TOP : WIDTH - RIGHT};
    Array(double) distances = {0};
    double low = axis->cuts.count ? scale.centre : (double)INFINITY;
    double high = axis->cuts.count ? array_last(&axis->cuts) : (double)-INFINITY;
    bool is_whole = true;
    array_each (point, &plot->points) {
        if (!is_drawn(point))
            continue;
        low = MIN(low, point->at[side]);
        high = MAX(high, point->at[side]);
        is_whole &= point->at[side] == floor(point->at[side]);
        if (point->at[side] != scale.centre)
            array_push(arena, &distances, fabs(point->at[side] - scale.centre));
    }
    array_sort(&distances, by_value);
    if (distances.count &&
        array_last(&distances) > wide_spread * distances.items[distances.count / 2])
        scale.unit = pow(10, floor(log10(distances.items[distances.count / 10])));
    low = axis->is_truth ? -0.4 : to_scale(&scale, low);
    high = axis->is_truth ? 1.4 : to_scale(&scale, high);
    double margin = high > low ? (high - low) * 0.05 : MAX(1, fabs(low) / 10);
    scale.low = low - margin;
    scale.high = high + margin;
    double rough = (scale.high - scale.low) / TICKS;
    double power = pow(10, floor(log10(rough)));
    scale.step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    scale.step = is_whole ? MAX(scale.step, 1) : scale.step;
    return scale;
}

static const char *pixels(const Buffer *out, double value) {
    return format(out->arena, "%.1f", value);
}

// A line across the plot.
static void add_rule(Buffer *out, const char *kind, size_t side, double at) {
    HTML(out, "<path class=\"{}\" d=\"{}\"/>", kind,
         side ? format(out->arena, "M%d %.1fH%d", LEFT, at, WIDTH - RIGHT)
              : format(out->arena, "M%.1f %dV%d", at, TOP, HEIGHT - BOTTOM));
}

typedef Array(double) Positions;

// Unless it lies outside the plot, or on top of another.
static void add_tick(Buffer *out, const Scale *scale, size_t side, double value, Positions *taken) {
    double at = position(scale, value);
    if (!(at >= MIN(scale->start, scale->end) && at <= MAX(scale->start, scale->end)))
        return;
    array_each (other, taken)
        if (fabs(*other - at) < TICK_GAP * (side ? 0.6 : 1.3))
            return;
    array_push(out->arena, taken, at);
    add_rule(out, "grid", side, at);
    HTML(out, "<text x=\"{}\" y=\"{}\" text-anchor=\"{}\">{}</text>",
         pixels(out, side ? LEFT - 8 : at), pixels(out, side ? at + 4 : HEIGHT - BOTTOM + 18),
         side ? "end" : "middle",
         scale->axis->is_truth ? (value > 0 ? "yes" : "no")
                               : format(out->arena, "%.6g", value + 0.0));
}

static void add_axis(Buffer *out, const Scale *scale, size_t side) {
    Positions taken = {0};
    for (size_t i = 0; !scale->axis->is_truth && i < MIN(scale->axis->cuts.count, MOST_CUTS); i++)
        add_tick(out, scale, side, scale->axis->cuts.items[i], &taken);
    for (int power = 0; scale->unit > 0 && power < 300; power++)
        for (int sign = -1; sign <= 1; sign += 2)
            add_tick(out, scale, side, scale->centre + sign * scale->unit * pow(10, power), &taken);
    for (int i = 0; scale->unit == 0 && i <= TICKS; i++)
        add_tick(out, scale, side, (ceil(scale->low / scale->step) + i) * scale->step, &taken);
    HTML(out, "<text class=\"name\" text-anchor=\"middle\" transform=\"{}\">{}{}</text>\n",
         side ? format(out->arena, "translate(16 %d) rotate(-90)", (TOP + HEIGHT - BOTTOM) / 2)
              : format(out->arena, "translate(%d %d)", (LEFT + WIDTH - RIGHT) / 2, HEIGHT - 10),
         printable_within(out->arena, str_of(scale->axis->name), side ? 36 : 90),
         scale->unit > 0 ? " (log)" : "");
}

// The value at the low side of a band between cuts.
static double band_edge(const Scale *scale, size_t band) {
    return band == 0                        ? (double)-INFINITY
           : band > scale->axis->cuts.count ? (double)INFINITY
                                            : scale->axis->cuts.items[band - 1];
}

static double band_position(const Scale *scale, size_t band) {
    double edge = band_edge(scale, band);
    return isfinite(edge) ? position(scale, edge) : edge < 0 ? scale->start : scale->end;
}

// A cell between the cuts is shaded when the explanation holds for every input strictly in it.
static void add_cell(Buffer *out, const Plot *plot, const Scale *scales, const size_t *bands) {
    size_t inside = 0;
    array_each (point, &plot->points) {
        bool is_inside = true;
        for (size_t side = 0; side < 2; side++)
            is_inside &= point->at[side] > band_edge(&scales[side], bands[side]) &&
                         point->at[side] < band_edge(&scales[side], bands[side] + 1);
        if (is_inside && !point->is_predicted)
            return;
        inside += is_inside;
    }
    if (inside)
        HTML(out, "<path class=\"region\" d=\"M{} {}H{}V{}H{}Z\"/>",
             pixels(out, band_position(scales, bands[0])),
             pixels(out, band_position(scales + 1, bands[1])),
             pixels(out, band_position(scales, bands[0] + 1)),
             pixels(out, band_position(scales + 1, bands[1] + 1)),
             pixels(out, band_position(scales, bands[0])));
}

static void add_boundary(Buffer *out, const Plot *plot, const Scale *scales) {
    for (size_t x = 0; x <= MIN(plot->axes[0].cuts.count, MOST_CUTS); x++)
        for (size_t y = 0; y <= MIN(plot->axes[1].cuts.count, MOST_CUTS); y++)
            add_cell(out, plot, scales, (size_t[]){x, y});
    for (size_t side = 0; side < 2; side++)
        array_each (cut, &plot->axes[side].cuts)
            add_rule(out, "boundary", side, position(&scales[side], *cut));
}

// Points on an axis of yes and no are spread out, always in the same way.
static double point_position(const Scale *scales, const PlotPoint *point, size_t side) {
    double jitter = (double)(str_hash(point->input.text, side) % 1000) / 1000 - 0.5;
    return position(&scales[side],
                    point->at[side] + (scales[side].axis->is_truth ? 0.6 * jitter : 0));
}

// Colour is not the only sign: changed inputs are diamonds, and the others rings.
static void add_points(Buffer *out, const ExplainAccount *account, const Scale *scales,
                       bool differs) {
    Map taken = {0};
    array_each (point, &account->explanation.plot.points) {
        if (point->differs != differs || !is_drawn(point) || taken.count == MOST_POINTS / 2)
            continue;
        const char *at = format(out->arena, "%.0f %.0f", point_position(scales, point, 0),
                                point_position(scales, point, 1));
        if (map_add(out->arena, &taken, str_of(at)))
            HTML(out, "<path class=\"point {}\" d=\"M{}{}\"><title>{}</title></path>\n",
                 differs ? "changed" : "unchanged", at,
                 differs ? "m0-5 5 5-5 5-5-5z" : "m-3 0a3 3 0 0 0 6 0a3 3 0 0 0-6 0",
                 witness_show(out->arena, account,
                              &(ExplainWitness){point->input, point->comparison}));
    }
}

void html_plot(Buffer *out, const ExplainAccount *account) {
    const Plot *plot = &account->explanation.plot;
    size_t counts[2] = {0};
    array_each (point, &plot->points)
        counts[point->differs] += is_drawn(point);
    if (counts[false] + counts[true] == 0)
        return;
    Scale scales[] = {scale_of(out->arena, plot, 0), scale_of(out->arena, plot, 1)};
    HTML(out,
         "<figure class=\"plot\"><figcaption><span class=\"key changed\">{} changed</span>"
         "<span class=\"key unchanged\">{} unchanged</span>",
         html_number(out, counts[true]), html_number(out, counts[false]));
    if (plot->axes[0].cuts.count)
        HTML(out, "<span class=\"key boundary\">boundary of the condition</span>");
    if (counts[false] + counts[true] < plot->points.count)
        HTML(out, "<span>{} more have no place on these axes</span>",
             html_number(out, plot->points.count - counts[false] - counts[true]));
    HTML(out,
         "</figcaption>\n<svg viewBox=\"0 0 {} {}\" tabindex=\"0\" role=\"img\" "
         "aria-label=\"The inputs that were tried, by {} and {}\">\n",
         html_number(out, WIDTH), html_number(out, HEIGHT), plot->axes[0].name, plot->axes[1].name);
    for (size_t side = 0; side < 2; side++)
        add_axis(out, &scales[side], side);
    add_boundary(out, plot, scales);
    add_points(out, account, scales, false);
    add_points(out, account, scales, true);
    HTML(out, "</svg><output></output></figure>\n");
}
