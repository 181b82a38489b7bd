#include "backends/opencl/device.h"

#include "backends/opencl/execution.h"
#include "backends/opencl/extensions.h"
#include "engine/agent/text.h"
#include "engine/agent/worker.h"

#include <unistd.h>

/* A program that only moves data has frames too, but a few transfers are no sign of one. */
#define TRANSFERS_BEFORE_FRAMES 32
/* Nor does every program wait. */
#define MAX_FRAME_COMMANDS 16384

/* These are missing from some versions of the headers. */
#define PCI_BUS_NV 0x4008
#define PCI_SLOT_NV 0x4009
#define PCI_DOMAIN_NV 0x400A

static void end_frame(DrtClDevice *device)
{
    device->frame_commands = 0;
    drt_stream_add_boundary(&device->stream, DRT_DELIMITER_WAIT);
}

void drt_cl_note_wait(DrtClDevice *device)
{
    uint32_t kinds = device->enqueued_kinds ? atomic_exchange(&device->enqueued_kinds, 0) : 0;
    if (kinds & 1u << DRT_KIND_DISPATCH) {
        device->waits_since_kernel = 0;
        end_frame(device);
    } else if (kinds && device->waits_since_kernel < TRANSFERS_BEFORE_FRAMES) {
        device->waits_since_kernel++;
    } else if (kinds) {
        end_frame(device);
    }
}

void drt_cl_note_submission(DrtClDevice *device)
{
    drt_stream_add_boundary(&device->stream, DRT_DELIMITER_SUBMIT);
    if (++device->frame_commands != MAX_FRAME_COMMANDS)
        return;
    if (drt_stream_get_delimiter(&device->stream) == DRT_DELIMITER_WAIT)
        drt_stream_note_incident(&device->stream,
                                 "The program enqueued %u commands without a wait that ends a "
                                 "frame, so frames were cut after that many.",
                                 MAX_FRAME_COMMANDS);
    device->enqueued_kinds = 0;
    end_frame(device);
}

void drt_cl_settle(DrtClDevice *device)
{
    if (drt_stream_is_timing(&device->stream) && !drt_cl_is_releasing())
        drt_worker_flush(&device->stream);
}

static void sample(DrtStream *stream, int64_t now_ns)
{
    DrtInventory *inventory = &((DrtClDevice *)stream)->inventory;
    if (!drt_inventory_is_due(inventory, now_ns))
        return;
    drt_inventory_sample(inventory, now_ns, (DrtBudget[DRT_CL_HOST_HEAP + 1]){0});
    drt_cl_note_extensions(stream);
}

static void list_heaps(DrtClDevice *device, cl_device_id handle)
{
    cl_ulong size_bytes = 0;
    cl_bool is_unified = false;
    (void)DRT_CL_GET(clGetDeviceInfo, &size_bytes, handle, CL_DEVICE_GLOBAL_MEM_SIZE);
    (void)DRT_CL_GET(clGetDeviceInfo, &is_unified, handle, CL_DEVICE_HOST_UNIFIED_MEMORY);
    drt_inventory_add_heap(&device->inventory, size_bytes,
                           DRT_HEAP_ON_DEVICE | (is_unified ? DRT_HEAP_MAPPABLE : 0));
    if (!is_unified)
        drt_inventory_add_heap(&device->inventory,
                               (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize(),
                               DRT_HEAP_MAPPABLE);
}

static DrtDeviceAddress get_address(cl_device_id handle)
{
    DrtDeviceAddress address = {0};
    size_t size_bytes;
    char *extensions = DRT_CL_DUP(clGetDeviceInfo, &size_bytes, handle, CL_DEVICE_EXTENSIONS);
    if (!extensions)
        return address;
    if (strstr(extensions, "cl_khr_device_uuid"))
        (void)DRT_CL_GET(clGetDeviceInfo, &address.uuid, handle, CL_DEVICE_UUID_KHR);

    cl_device_pci_bus_info_khr pci = {0};
    cl_uint slot = 0;
    if (strstr(extensions, "cl_khr_pci_bus_info")) {
        address.has_pci = DRT_CL_GET(clGetDeviceInfo, &pci, handle, CL_DEVICE_PCI_BUS_INFO_KHR);
    } else if (strstr(extensions, "cl_nv_device_attribute_query")) {
        address.has_pci = DRT_CL_GET(clGetDeviceInfo, &pci.pci_bus, handle, PCI_BUS_NV) &&
                          DRT_CL_GET(clGetDeviceInfo, &slot, handle, PCI_SLOT_NV) &&
                          DRT_CL_GET(clGetDeviceInfo, &pci.pci_domain, handle, PCI_DOMAIN_NV);
        pci.pci_device = slot >> 3;
        pci.pci_function = slot & 7;
    }
    address.pci_domain = pci.pci_domain;
    address.pci_bus = pci.pci_bus;
    address.pci_device = pci.pci_device;
    address.pci_function = pci.pci_function;
    free(extensions);
    return address;
}

static bool start_stream(DrtClDevice *device, cl_device_id handle)
{
    static const DrtBackend backend = {
        .commands = drt_cl_commands,
        .command_count = DRT_CL_COMMAND_COUNT,
        .poll = drt_cl_execution_poll,
        .release = drt_cl_execution_release,
        .sample = sample,
        .build_tree = drt_cl_execution_build_tree,
    };
    char name[256] = "", version[256] = "", driver[512] = "", driver_version[256] = "";
    cl_platform_id platform;
    cl_uint vendor_id = 0;
    (void)DRT_CL_GET(clGetDeviceInfo, &name, handle, CL_DEVICE_NAME);
    (void)DRT_CL_GET(clGetDeviceInfo, &version, handle, CL_DEVICE_VERSION);
    (void)DRT_CL_GET(clGetDeviceInfo, &driver_version, handle, CL_DRIVER_VERSION);
    (void)DRT_CL_GET(clGetDeviceInfo, &vendor_id, handle, CL_DEVICE_VENDOR_ID);
    if (DRT_CL_GET(clGetDeviceInfo, &platform, handle, CL_DEVICE_PLATFORM))
        (void)DRT_CL_GET(clGetPlatformInfo, &driver, platform, CL_PLATFORM_NAME);
    drt_text_append(driver, sizeof driver, " ", driver_version);
    /* It is "OpenCL 3.0 " and the vendor's own words. */
    char *number = version + strcspn(version, "0123456789");
    number[strcspn(number, " ")] = '\0';

    DrtConfig config;
    drt_config_init(&config);
    drt_config_read_environment(&config);
    DrtStreamInfo info = {"OpenCL",
                          number,
                          name,
                          driver,
                          "",
                          "",
                          vendor_id,
                          .address = get_address(handle),
                          .counting = &device->counting};
    return drt_counting_init(&device->counting) &&
           drt_stream_init(&device->stream, &backend, &info, &config);
}

static DrtClDevice *add_device(cl_device_id handle)
{
    DrtClDevice *device = malloc(sizeof *device);
    if (!device)
        return NULL;
    *device = (DrtClDevice){
        .shelf.rows = DRT_MAP_INIT,
        .pipelines = DRT_MAP_INIT,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    drt_inventory_init(&device->inventory, &device->stream);
    if (!start_stream(device, handle)) {
        drt_counting_finish(&device->counting);
        free(device);
        return NULL;
    }
    drt_stream_offer_delimiter(&device->stream, DRT_DELIMITER_WAIT);
    list_heaps(device, handle);
    return device;
}

DrtClDevice *drt_cl_get_device(cl_device_id handle)
{
    static const uint64_t failed = 1;
    for (cl_device_id parent;
         DRT_CL_GET(clGetDeviceInfo, &parent, handle, CL_DEVICE_PARENT_DEVICE) && parent &&
         parent != handle;)
        handle = parent;

    pthread_mutex_lock(&drt_cl_objects.lock);
    DrtClDevice *device = drt_cl_find(&drt_cl_objects.devices, handle);
    if (!device) {
        device = add_device(handle);
        drt_map_set(&drt_cl_objects.devices, (uintptr_t)handle, (uintptr_t)device ?: failed);
        if (!device)
            drt_stream_report_failure("device");
    }
    pthread_mutex_unlock(&drt_cl_objects.lock);
    return (uintptr_t)device == failed ? NULL : device;
}
