#include "engine/record/gpu.h"

static char *read_device_file(const char *card_folder, const char *name)
{
    g_autofree char *path = g_build_filename(card_folder, "device", name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static GStrv read_properties(const char *card_folder)
{
    g_autofree char *text = read_device_file(card_folder, "uevent");
    return g_strsplit(text ? text : "", "\n", -1);
}

/* "renderD128", or NULL. */
static char *dup_render_name(const char *card_folder)
{
    g_autofree char *path = g_build_filename(card_folder, "device", "drm", NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_str_has_prefix(name, "renderD"))
            return g_strdup(name);
    }
    return NULL;
}

static gboolean is_card_of(const DrtGpu *self, const char *card_folder)
{
    if (!self->pci_slot && self->render_node) {
        g_autofree char *name = dup_render_name(card_folder);
        return name && g_str_equal(name, strrchr(self->render_node, '/') + 1);
    }
    g_auto(GStrv) properties = read_properties(card_folder);
    if (self->pci_slot)
        return g_strcmp0(g_environ_getenv(properties, "PCI_SLOT_NAME"), self->pci_slot) == 0;
    g_autofree char *ids = g_strdup_printf("%04X:%04X", self->vendor_id, self->device_id);
    return g_strcmp0(g_environ_getenv(properties, "PCI_ID"), ids) == 0;
}

/* Connectors, such as "card0-DP-1", lie in the same folder. */
static gboolean is_card_name(const char *name)
{
    return g_str_has_prefix(name, "card") && !strchr(name, '-');
}

static char *find_card(const DrtGpu *self)
{
    g_autofree char *path = g_strconcat(self->root, "/sys/class/drm", NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autofree char *found = NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *card = g_build_filename(path, name, NULL);
        if (!is_card_name(name) || !is_card_of(self, card))
            continue;
        if (found)
            return NULL;
        found = g_steal_pointer(&card);
    }
    return g_steal_pointer(&found);
}

DrtGpu *drt_gpu_find(const char *root, const DrtStreamMessage *stream)
{
    const DrtDeviceAddress *address = &stream->address;
    DrtGpu *self = g_new(DrtGpu, 1);
    *self = (DrtGpu){stream->vendor_id, stream->device_id, *address, g_strdup(root)};
    if (address->has_pci)
        self->pci_slot = g_strdup_printf("%04x:%02x:%02x.%x", address->pci_domain, address->pci_bus,
                                         address->pci_device, address->pci_function);
    if (address->render_minor)
        self->render_node = g_strdup_printf("%s/dev/dri/renderD%u", root, address->render_minor);

    self->card_folder = find_card(self);
    if (!self->card_folder)
        return self;
    g_auto(GStrv) properties = read_properties(self->card_folder);
    self->driver = g_strdup(g_environ_getenv(properties, "DRIVER"));
    if (!self->pci_slot)
        self->pci_slot = g_strdup(g_environ_getenv(properties, "PCI_SLOT_NAME"));
    g_autofree char *render_name = dup_render_name(self->card_folder);
    if (!self->render_node && render_name)
        self->render_node = g_strconcat(root, "/dev/dri/", render_name, NULL);
    return self;
}

gboolean drt_gpu_describe_node(const char *root, const char *node, DrtStreamMessage *device)
{
    g_autofree char *folder = g_strconcat(root, "/sys/class/drm/", node, NULL);
    g_autofree char *render_name = dup_render_name(folder);
    if (!render_name)
        return FALSE;
    *device = (DrtStreamMessage){0};
    device->address.render_minor = g_ascii_strtoull(render_name + strlen("renderD"), NULL, 10);

    g_auto(GStrv) properties = read_properties(folder);
    const char *ids = g_environ_getenv(properties, "PCI_ID");
    if (ids && strchr(ids, ':')) {
        device->vendor_id = g_ascii_strtoull(ids, NULL, 16);
        device->device_id = g_ascii_strtoull(strchr(ids, ':') + 1, NULL, 16);
    }
    return TRUE;
}

void drt_gpu_free(DrtGpu *self)
{
    g_free(self->root);
    g_free(self->pci_slot);
    g_free(self->card_folder);
    g_free(self->driver);
    g_free(self->render_node);
    g_free(self);
}

gboolean drt_gpu_has_uuid(const DrtGpu *self)
{
    static const uint8_t none[sizeof self->address.uuid];
    return memcmp(self->address.uuid, none, sizeof none) != 0;
}

gboolean drt_gpu_is_asleep(const DrtGpu *self)
{
    g_autofree char *status =
        self->card_folder ? read_device_file(self->card_folder, "power/runtime_status") : NULL;
    return status && g_str_has_prefix(status, "suspended");
}

gboolean drt_gpu_is_same(const DrtGpu *self, const DrtGpu *other)
{
    if (self->vendor_id != other->vendor_id || g_strcmp0(self->card_folder, other->card_folder))
        return FALSE;
    if (drt_gpu_has_uuid(self) && drt_gpu_has_uuid(other))
        return !memcmp(self->address.uuid, other->address.uuid, sizeof self->address.uuid);
    return self->card_folder != NULL;
}
