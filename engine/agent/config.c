#include "engine/agent/config.h"

#include "engine/agent/array.h"
#include "engine/wire/message.h"
#include "engine/wire/translatable.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "vk_layer_settings.txt"
#define MAX_FILE_BYTES (4 << 20)

static pthread_mutex_t warnings_lock = PTHREAD_MUTEX_INITIALIZER;
static char *warnings[16];

__attribute__((format(printf, 1, 2))) static void warn(const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    for (char *c = text; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    }

    pthread_mutex_lock(&warnings_lock);
    size_t i = 0;
    while (i < DRT_COUNT(warnings) && warnings[i] && strcmp(warnings[i], text) != 0)
        i++;
    if (i < DRT_COUNT(warnings) && !warnings[i]) {
        warnings[i] = strdup(text);
        fprintf(stderr, "drawtime: %s\n", text);
    }
    pthread_mutex_unlock(&warnings_lock);
}

const char *drt_config_get_warning(size_t index)
{
    pthread_mutex_lock(&warnings_lock);
    const char *text = index < DRT_COUNT(warnings) ? warnings[index] : NULL;
    pthread_mutex_unlock(&warnings_lock);
    return text;
}

void drt_config_init(DrtConfig *config)
{
    config->from_launch = 0;
    for (int id = 0; id < DRT_SETTING_COUNT; id++)
        config->values[id] = drt_settings[id].default_value;
}

DrtSettingId drt_config_find(const char *name)
{
    DrtSettingId id = 0;
    while (id < DRT_SETTING_COUNT && !drt_is_among(name, drt_settings[id].name))
        id++;
    return id;
}

bool drt_config_set(DrtConfig *config, const char *name, const char *value, const char *source,
                    bool is_for_drawtime)
{
    DrtSettingId id = drt_config_find(name);
    if (id == DRT_SETTING_COUNT) {
        if (is_for_drawtime)
            warn(N_("Ignoring \"%.100s\" in %s: there is no such setting."), name, source);
        return false;
    }
    if (drt_setting_parse(id, value, &config->values[id]))
        return true;
    char choices[256];
    drt_setting_list_choices(id, choices, sizeof choices);
    warn(N_("Ignoring \"%.100s\" for %s in %s. Use %s."), value, drt_settings[id].name, source,
         choices);
    return false;
}

/* Cuts off spaces, no-break spaces and quotes, in place. */
static char *trim(char *text)
{
    static const char padding[] = " \t\"'\xc2\xa0";
    text += strspn(text, padding);
    size_t length = strlen(text);
    while (length && strchr(padding, text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

static void read_line(DrtConfig *config, char *line, const char *path, bool wants_own)
{
    line[strcspn(line, "#;")] = '\0';
    char *comment = strstr(line, "//");
    if (comment)
        *comment = '\0';
    /* After a digit, it is a value's. */
    char *dot = memchr(line, '.', strcspn(line, "=:0123456789"));
    char *name = trim(dot ? dot + 1 : line);
    char *value = name + strcspn(name, strchr(name, '=') ? "=" : " \t:");
    if (*value)
        *value++ = '\0';
    if (dot)
        *dot = '\0';

    const char *layer = dot ? trim(line) : "drawtime";
    if (drt_is_among(layer, wants_own ? "drawtime drawtime_profiler" : "profiler_unified"))
        drt_config_set(config, trim(name), trim(value), path, wants_own && dot);
}

/* Settings are ASCII, so dropping the NULs and byte order marks reads UTF-16 as well as UTF-8. */
static void strip_encoding(char *text, size_t size_bytes)
{
    size_t length = 0;
    for (size_t i = 0; i < size_bytes; i++) {
        if (text[i] && (length || !strchr("\xef\xbb\xbf\xff\xfe", text[i])))
            text[length++] = text[i];
    }
    text[length] = '\0';
}

/* NULL if there is nothing to read. It does not wait on a pipe. */
static char *load(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return NULL;
    struct stat status;
    char *text = NULL;
    if (!fstat(fd, &status) && S_ISREG(status.st_mode)) {
        if (status.st_size > MAX_FILE_BYTES)
            warn(N_("Ignoring %s: it is larger than %d MB."), path, MAX_FILE_BYTES >> 20);
        else
            text = malloc(status.st_size + 1);
    }
    if (text) {
        ssize_t size_bytes = read(fd, text, status.st_size);
        strip_encoding(text, DRT_MAX(size_bytes, 0));
    }
    close(fd);
    return text;
}

void drt_config_read_file(DrtConfig *config, const char *path)
{
    /* One file may be reached in several ways, and is still warned of once. */
    char real_path[PATH_MAX];
    char *text = realpath(path, real_path) ? load(real_path) : NULL;

    /* Drawtime's own keys override VulkanProfiler's, wherever they stand. */
    for (int wants_own = 0; text && wants_own < 2; wants_own++) {
        char *copy = strdup(text);
        for (char *rest = copy; rest;)
            read_line(config, strsep(&rest, "\r\n"), real_path, wants_own);
        free(copy);
    }
    free(text);
}

static void read_folder(DrtConfig *config, const char *base, const char *folder)
{
    char path[PATH_MAX];
    if (base && *base && snprintf(path, sizeof path, "%s%s/" FILE_NAME, base, folder) < PATH_MAX)
        drt_config_read_file(config, path);
}

void drt_config_read_files(DrtConfig *config)
{
    const char *data_home = secure_getenv("XDG_DATA_HOME");
    if (data_home && *data_home)
        read_folder(config, data_home, "/vulkan/settings.d");
    else
        read_folder(config, secure_getenv("HOME"), "/.local/share/vulkan/settings.d");

    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program)) {
        *strrchr(program, '/') = '\0';
        read_folder(config, program, "");
    }
    read_folder(config, ".", "");

    const char *named = secure_getenv("VK_LAYER_SETTINGS_PATH");
    if (named) {
        drt_config_read_file(config, named);
        read_folder(config, named, "");
    }
}

void drt_config_read_environment(DrtConfig *config)
{
    static const char *const prefixes[] = {"VKPROF_", "DRAWTIME_"};
    for (int id = 0; id < DRT_SETTING_COUNT; id++) {
        const DrtSetting *setting = &drt_settings[id];
        const char *spellings[] = {setting->name, strchr(setting->variable, '_') + 1};
        for (size_t i = 0; i < DRT_COUNT(prefixes) * 2; i++) {
            char variable[128];
            snprintf(variable, sizeof variable, "%s%s", prefixes[i / 2], spellings[i % 2]);
            const char *value = secure_getenv(variable);
            char *copy = value && *value ? strdup(value) : NULL;
            if (copy && drt_config_set(config, setting->name, trim(copy), variable, true) &&
                !strcmp(variable, setting->variable))
                config->from_launch |= 1u << id;
            free(copy);
        }
    }
}

/* Vulkan's loader passes over the variable if the program asks for the layer by name. */
bool drt_is_bystander(void)
{
    const char *disable = secure_getenv(DRT_ENV_DISABLE);
    return (disable && *disable) ||
           drt_is_among(program_invocation_short_name,
                        "drawtime drawtime-window gamescope gamescope-wl gnome-shell mutter "
                        "kwin_wayland kwin_x11 sway hyprland weston cosmic-comp xorg xwayland");
}
