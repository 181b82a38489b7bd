#include "engine/analysis/units.h"

#include "engine/analysis/statistics.h"
#include "engine/wire/event.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
    const char *symbol;
    int digits; /* of nanoseconds in it */
} Unit;

static const Unit units[] = {{"ns", 0}, {"µs", 3}, {"ms", 6}, {"s", 9}};

G_GNUC_PRINTF(1, 2) static DrtText print(const char *format, ...)
{
    DrtText result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static const Unit *choose_unit(double size_ns)
{
    const Unit *unit = units;
    while (unit + 1 < units + G_N_ELEMENTS(units) && size_ns >= 999.5 * exp10(unit->digits))
        unit++;
    return unit;
}

DrtText drt_format_duration(int64_t duration_ns)
{
    if (duration_ns == DRT_UNMEASURED)
        return (DrtText){""};
    double size_ns = fabs((double)duration_ns);
    const char *sign = duration_ns < 0 ? "-" : "";
    long long seconds = llround(size_ns / 1e9);
    if (seconds >= 3600)
        return print("%s%lld h %lld min", sign, (seconds + 30) / 3600, (seconds + 30) / 60 % 60);
    if (size_ns >= 59.95e9)
        return print("%s%lld min %lld s", sign, seconds / 60, seconds % 60);

    const Unit *unit = choose_unit(size_ns);
    double value = size_ns / exp10(unit->digits);
    int decimals = unit == units ? 0 : (value < 99.95) + (value < 9.995);
    return print("%s%.*f %s", sign, decimals, value, unit->symbol);
}

DrtText drt_format_time(int64_t time_ns, int64_t step_ns)
{
    if (time_ns == DRT_UNMEASURED)
        return (DrtText){""};
    const Unit *unit = choose_unit(MAX(fabs((double)time_ns), (double)step_ns));
    int decimals = unit->digits;
    for (; decimals && step_ns >= 10; step_ns /= 10)
        decimals--;
    return print("%.*f %s", decimals, (double)time_ns / exp10(unit->digits), unit->symbol);
}

DrtText drt_format_fps(double frames_per_s)
{
    const int decimals = (frames_per_s < 99.95) + (frames_per_s > 0 && frames_per_s < 0.995);
    return isnan(frames_per_s) ? (DrtText){""} : print(_("%.*f fps"), decimals, frames_per_s);
}

DrtText drt_format_rate(int64_t mean_ns)
{
    return drt_format_fps(drt_rate_of(mean_ns));
}

DrtText drt_format_hash(uint64_t hash)
{
    return print("%016" G_GINT64_MODIFIER "x", hash);
}

DrtText drt_format_size(uint64_t size_bytes)
{
    g_autofree char *text = g_format_size(size_bytes);
    return print("%s", text);
}

DrtText drt_format_count(uint64_t count)
{
    return print("%'" G_GUINT64_FORMAT, count);
}

DrtText drt_format_share(double share)
{
    return isnan(share) ? (DrtText){""} : print("%.1f %%", share * 100);
}

/* Three significant digits, down to a thousandth. */
static int count_decimals(double value)
{
    double size = fabs(value);
    return size == 0 ? 0 : (size < 99.95) + (size < 9.995) + (size < 0.9995);
}

DrtText drt_format_counter(double value, DrtUnit unit)
{
    static const struct {
        const char *symbol;
        bool takes_prefixes;
    } symbols[DRT_UNITS] = {
        [DRT_UNIT_COUNT] = {""},
        [DRT_UNIT_RATIO] = {""},
        [DRT_UNIT_NANOSECONDS] = {"ns"},
        [DRT_UNIT_BYTES] = {"B", true},
        [DRT_UNIT_BYTES_PER_SECOND] = {"B/s", true},
        [DRT_UNIT_PER_SECOND] = {"/s", true},
        [DRT_UNIT_HERTZ] = {"Hz", true},
        [DRT_UNIT_CYCLES] = {""},
        [DRT_UNIT_WATTS] = {"W"},
        [DRT_UNIT_VOLTS] = {"V"},
        [DRT_UNIT_AMPERES] = {"A"},
        [DRT_UNIT_CELSIUS] = {"°C"},
        [DRT_UNIT_RPM] = {"rpm"},
    };
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    double size = fabs(value);
    if (!isfinite(value))
        return (DrtText){""};
    if (unit == DRT_UNIT_PERCENT)
        return drt_format_share(value / 100);
    if (unit == DRT_UNIT_NANOSECONDS && size >= 999.5 && size < 1e18)
        return drt_format_duration(llround(value));

    const char *symbol = symbols[unit].symbol;
    size_t prefix = 0;
    for (; symbols[unit].takes_prefixes && fabs(value) >= 999.5 &&
           prefix + 1 < G_N_ELEMENTS(prefixes);
         prefix++)
        value /= 1000;
    const char *space = *symbol ? " " : "";
    if (fabs(value) >= 1e15 || (size > 0 && size < 0.01))
        return print("%.3g%s%s%s", value, space, prefixes[prefix], symbol);
    bool is_exact = !prefix && unit != DRT_UNIT_RATIO && value == floor(value);
    return print("%'.*f%s%s%s", is_exact ? 0 : count_decimals(value), value, space,
                 prefixes[prefix], symbol);
}

/* Those that reorder the rest of a line. */
static bool is_direction_control(gunichar character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void drt_append_escaped(GString *to, const char *text, const char *kept)
{
    const char *plain = text;
    while (g_ascii_isprint(*text))
        text++;
    g_string_append_len(to, plain, text - plain);
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (is_direction_control(character))
            g_string_append_printf(to, "\\u%04x", character);
        else if (g_unichar_iscntrl(character) && !strchr(kept, *text))
            g_string_append_printf(to, "\\x%02x", character);
        else
            g_string_append_unichar(to, character);
    }
}

char *drt_escape_controls(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *escaped = g_string_new(NULL);
    drt_append_escaped(escaped, valid, "");
    return g_string_free(escaped, FALSE);
}

void drt_append_line(GString *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *escaped = drt_escape_controls(line);
    g_string_append(to, g_strchomp(escaped));
    g_string_append_c(to, '\n');
}
