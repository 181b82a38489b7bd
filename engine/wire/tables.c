#include "engine/wire/tables.h"

#define INTEGER(name)                                                                              \
    {                                                                                              \
        name, DRT_COLUMN_INTEGER                                                                   \
    }
#define TIME(name)                                                                                 \
    {                                                                                              \
        name, DRT_COLUMN_TIME                                                                      \
    }
#define END_TIME(name)                                                                             \
    {                                                                                              \
        name, DRT_COLUMN_END_TIME                                                                  \
    }
#define TEXT(name)                                                                                 \
    {                                                                                              \
        name, DRT_COLUMN_TEXT                                                                      \
    }
#define BLOB(name)                                                                                 \
    {                                                                                              \
        name, DRT_COLUMN_BLOB                                                                      \
    }

const DrtTable drt_tables[DRT_TABLE_COUNT] = {
    [DRT_TABLE_MARKS] = {"marks",
                         {
                             [DRT_MARK_TIME] = TIME("time_ns"),
                             [DRT_MARK_TEXT] = TEXT("text"),
                         }},
    [DRT_TABLE_OVERHEAD] = {"overhead",
                            {
                                [DRT_OVERHEAD_START] = TIME("start_ns"),
                                [DRT_OVERHEAD_END] = END_TIME("end_ns"),
                                [DRT_OVERHEAD_FRAMES] = INTEGER("frames"),
                                [DRT_OVERHEAD_TIMESTAMPS] = INTEGER("timestamps"),
                                [DRT_OVERHEAD_SUBMIT_NS] = INTEGER("submit_ns"),
                                [DRT_OVERHEAD_WORKER_NS] = INTEGER("worker_ns"),
                                [DRT_OVERHEAD_CLOCK_ERROR] = INTEGER("clock_error_ns"),
                            }},
    [DRT_TABLE_COMPILES] = {"compiles",
                            {
                                [DRT_COMPILE_START] = TIME("start_ns"),
                                [DRT_COMPILE_END] = END_TIME("end_ns"),
                                [DRT_COMPILE_THREAD] = INTEGER("thread"),
                                [DRT_COMPILE_POSITION] = INTEGER("position"),
                                [DRT_COMPILE_KIND] = INTEGER("kind"),
                                [DRT_COMPILE_PIPELINE] = INTEGER("pipeline"),
                                [DRT_COMPILE_HASH] = INTEGER("hash"),
                                [DRT_COMPILE_DURATION] = INTEGER("duration_ns"),
                                [DRT_COMPILE_CACHE_HIT] = INTEGER("cache_hit"),
                            },
                            {"end_ns", "end_ns - start_ns"}},
    [DRT_TABLE_PIPELINE_DETAILS] = {"pipeline_details",
                                    {
                                        [DRT_DETAILS_MADE_AS] = INTEGER("made_as"),
                                        [DRT_DETAILS_CREATED] = TIME("created_ns"),
                                        [DRT_DETAILS_COMPILE_NS] = INTEGER("compile_ns"),
                                        [DRT_DETAILS_CACHE_HIT] = INTEGER("cache_hit"),
                                        [DRT_DETAILS_STAGES] = TEXT("stages"),
                                        [DRT_DETAILS_STATES] = INTEGER("creation_state"),
                                        [DRT_DETAILS_STATES + 1] = INTEGER("input_state"),
                                        [DRT_DETAILS_STATES + 2] = INTEGER("geometry_state"),
                                        [DRT_DETAILS_STATES + 3] = INTEGER("fragment_state"),
                                        [DRT_DETAILS_STATES + 4] = INTEGER("output_state"),
                                    }},
    [DRT_TABLE_PIPELINE_STATES] = {"pipeline_states", {[DRT_STATE_TEXT] = TEXT("text")}},
    [DRT_TABLE_SHADER_CODE] = {"shader_code",
                               {[DRT_CODE_SPIRV] = BLOB("spirv")},
                               .holds_shaders = true},
    [DRT_TABLE_EXECUTABLES] = {"executables",
                               {
                                   [DRT_EXECUTABLE_NAME] = TEXT("name"),
                                   [DRT_EXECUTABLE_DESCRIPTION] = TEXT("description"),
                                   [DRT_EXECUTABLE_SUBGROUP_SIZE] = INTEGER("subgroup_size"),
                                   [DRT_EXECUTABLE_STATISTICS] = BLOB("statistics"),
                               },
                               .holds_shaders = true},
    [DRT_TABLE_LISTINGS] = {"listings",
                            {
                                [DRT_LISTING_NAME] = TEXT("name"),
                                [DRT_LISTING_DESCRIPTION] = TEXT("description"),
                                [DRT_LISTING_TEXT] = BLOB("text"),
                            },
                            .holds_shaders = true},
    [DRT_TABLE_INDIRECT_ARGUMENTS] = {"indirect_arguments",
                                      {
                                          [DRT_INDIRECT_SUBMIT] = END_TIME("submit_end_ns"),
                                          [DRT_INDIRECT_TRACK] = INTEGER("track"),
                                          [DRT_INDIRECT_COMMANDS] = BLOB("commands"),
                                      },
                                      {"submit_end_ns"}},
    [DRT_TABLE_THREAD_TIMES] = {"thread_times",
                                {
                                    [DRT_THREAD_START] = TIME("start_ns"),
                                    [DRT_THREAD_END] = END_TIME("end_ns"),
                                    [DRT_THREAD_ID] = INTEGER("thread"),
                                    [DRT_THREAD_NAME] = TEXT("name"),
                                    [DRT_THREAD_RUNNING_NS] = INTEGER("running_ns"),
                                    [DRT_THREAD_WAITING_NS] = INTEGER("waiting_ns"),
                                },
                                {"end_ns"}},
    [DRT_TABLE_HEAPS] = {"heaps",
                         {
                             [DRT_HEAP_SIZE] = INTEGER("size_bytes"),
                             [DRT_HEAP_FLAGS] = INTEGER("flags"),
                             [DRT_HEAP_CLOSED] = TIME("closed_ns"),
                         }},
    [DRT_TABLE_HEAP_SAMPLES] = {"heap_samples",
                                {
                                    [DRT_HEAP_SAMPLE_TIME] = END_TIME("time_ns"),
                                    [DRT_HEAP_SAMPLE_HEAP] = INTEGER("heap"),
                                    [DRT_HEAP_SAMPLE_ALLOCATED] = INTEGER("allocated_bytes"),
                                    [DRT_HEAP_SAMPLE_PEAK] = INTEGER("peak_bytes"),
                                    [DRT_HEAP_SAMPLE_USAGE] = INTEGER("usage_bytes"),
                                    [DRT_HEAP_SAMPLE_BUDGET] = INTEGER("budget_bytes"),
                                }},
    [DRT_TABLE_RESOURCES] = {"resources",
                             {
                                 [DRT_RESOURCE_CREATED] = TIME("created_ns"),
                                 [DRT_RESOURCE_DESTROYED] = END_TIME("destroyed_ns"),
                                 [DRT_RESOURCE_KIND] = INTEGER("kind"),
                                 [DRT_RESOURCE_SIZE] = INTEGER("size_bytes"),
                                 [DRT_RESOURCE_HEAP] = INTEGER("heap"),
                                 [DRT_RESOURCE_PARENT] = INTEGER("parent"),
                                 [DRT_RESOURCE_OFFSET] = INTEGER("offset_bytes"),
                                 [DRT_RESOURCE_TYPE] = INTEGER("type"),
                                 [DRT_RESOURCE_NAME] = TEXT("name"),
                                 [DRT_RESOURCE_WIDTH] = INTEGER("width"),
                                 [DRT_RESOURCE_HEIGHT] = INTEGER("height"),
                                 [DRT_RESOURCE_DEPTH] = INTEGER("depth"),
                                 [DRT_RESOURCE_LAYERS] = INTEGER("layers"),
                                 [DRT_RESOURCE_LEVELS] = INTEGER("levels"),
                                 [DRT_RESOURCE_SAMPLES] = INTEGER("samples"),
                             },
                             {"destroyed_ns, created_ns, kind, size_bytes, parent", "created_ns"}},
    [DRT_TABLE_RESOURCE_TYPES] = {"resource_types",
                                  {
                                      [DRT_RESOURCE_TYPE_USAGE] = TEXT("usage"),
                                      [DRT_RESOURCE_TYPE_FORMAT] = TEXT("format"),
                                  }},
    [DRT_TABLE_ATTACHMENTS] = {"attachments",
                               {
                                   [DRT_ATTACHMENT_ROLE] = INTEGER("role"),
                                   [DRT_ATTACHMENT_IMAGE] = INTEGER("image"),
                                   [DRT_ATTACHMENT_FORMAT] = TEXT("format"),
                                   [DRT_ATTACHMENT_WIDTH] = INTEGER("width"),
                                   [DRT_ATTACHMENT_HEIGHT] = INTEGER("height"),
                                   [DRT_ATTACHMENT_LAYERS] = INTEGER("layers"),
                                   [DRT_ATTACHMENT_LEVEL] = INTEGER("level"),
                                   [DRT_ATTACHMENT_SAMPLES] = INTEGER("samples"),
                                   [DRT_ATTACHMENT_LOAD] = INTEGER("load"),
                                   [DRT_ATTACHMENT_STORE] = INTEGER("store"),
                               }},
    [DRT_TABLE_DISPLAYS] = {"displays",
                            {
                                [DRT_DISPLAY_SUBMIT] = TIME("submit_ns"),
                                [DRT_DISPLAY_PRESENT] = TIME("present_ns"),
                                [DRT_DISPLAY_SHOWN] = END_TIME("shown_ns"),
                            },
                            {"present_ns"}},
    [DRT_TABLE_SWAPCHAINS] = {"swapchains",
                              {
                                  [DRT_SWAPCHAIN_START] = TIME("start_ns"),
                                  [DRT_SWAPCHAIN_ENDED] = END_TIME("ended_ns"),
                                  [DRT_SWAPCHAIN_WIDTH] = INTEGER("width"),
                                  [DRT_SWAPCHAIN_HEIGHT] = INTEGER("height"),
                                  [DRT_SWAPCHAIN_MODE] = TEXT("present_mode"),
                              }},
    [DRT_TABLE_SETUPS] = {"setups",
                          {
                              [DRT_SETUP_BUILD] = TEXT("build"),
                              [DRT_SETUP_STABLE_CLOCKS] = INTEGER("stable_clocks"),
                          }},
    [DRT_TABLE_OUTER_FRAMES] = {"outer_frames",
                                {
                                    [DRT_OUTER_START] = TIME("start_ns"),
                                    [DRT_OUTER_END] = TIME("end_ns"),
                                    [DRT_OUTER_GPU_BUSY_NS] = INTEGER("gpu_busy_ns"),
                                    [DRT_OUTER_GPU_START] = TIME("gpu_start_ns"),
                                    [DRT_OUTER_GPU_END] = TIME("gpu_end_ns"),
                                    [DRT_OUTER_FLAGS] = INTEGER("flags"),
                                    [DRT_OUTER_SUBMITS] = INTEGER("submits"),
                                }},
    [DRT_TABLE_WAVE_ENGINES] = {"wave_engines",
                                {
                                    [DRT_ENGINE_FORMAT] = TEXT("format"),
                                    [DRT_ENGINE_CLOCK_HZ] = INTEGER("clock_hz"),
                                    [DRT_ENGINE_ORIGIN_NS] = INTEGER("origin_ns"),
                                    [DRT_ENGINE_END] = INTEGER("end_cycle"),
                                    [DRT_ENGINE_WAVES] = INTEGER("waves"),
                                    [DRT_ENGINE_EARLY_WAVES] = INTEGER("early_waves"),
                                    [DRT_ENGINE_WHOLE_WAVES] = INTEGER("whole_waves"),
                                    [DRT_ENGINE_LIFETIMES] = INTEGER("lifetime_cycles"),
                                    [DRT_ENGINE_LONGEST] = INTEGER("longest_cycles"),
                                    [DRT_ENGINE_FIRST] = INTEGER("first_cycle"),
                                    [DRT_ENGINE_LAST] = INTEGER("last_cycle"),
                                    [DRT_ENGINE_BUSY] = INTEGER("busy_cycles"),
                                    [DRT_ENGINE_WAVE_CYCLES] = INTEGER("wave_cycles"),
                                    [DRT_ENGINE_PEAK] = INTEGER("peak"),
                                    [DRT_ENGINE_TRACED_WAVES] = INTEGER("traced_waves"),
                                    [DRT_ENGINE_TRACED_CYCLES] = INTEGER("traced_cycles"),
                                }},
    [DRT_TABLE_WAVE_UNITS] = {"wave_units",
                              {
                                  [DRT_WAVE_UNIT_NAME] = TEXT("name"),
                                  [DRT_WAVE_UNIT_WAVES] = INTEGER("waves"),
                                  [DRT_WAVE_UNIT_TRACED_WAVES] = INTEGER("traced_waves"),
                              }},
    [DRT_TABLE_WAVE_CLASSES] = {"wave_classes",
                                {
                                    [DRT_CLASS_INSTRUCTIONS] = INTEGER("instructions"),
                                    [DRT_CLASS_CYCLES] = INTEGER("cycles"),
                                    [DRT_CLASS_STALL_CYCLES] = INTEGER("stall_cycles"),
                                }},
    [DRT_TABLE_WAVE_MARKERS] = {"wave_markers",
                                {
                                    [DRT_MARKER_QUEUE] = INTEGER("queue"),
                                    [DRT_MARKER_KIND] = INTEGER("kind"),
                                    [DRT_MARKER_DEPTH] = INTEGER("depth"),
                                    [DRT_MARKER_START] = INTEGER("start_cycle"),
                                    [DRT_MARKER_END] = INTEGER("end_cycle"),
                                    [DRT_MARKER_NAME] = TEXT("name"),
                                }},
    [DRT_TABLE_WAVE_PAGES] = {"wave_pages",
                              {
                                  [DRT_WAVE_PAGE_DATA] = BLOB("data"),
                              }},
    [DRT_TABLE_TRACE_FILES] = {"trace_files",
                               {
                                   [DRT_TRACE_FILE_TIME] = TIME("time_ns"),
                                   [DRT_TRACE_FILE_SIZE] = INTEGER("size_bytes"),
                                   [DRT_TRACE_FILE_NAME] = TEXT("name"),
                               },
                               .holds_shaders = true},
    [DRT_TABLE_TRACE_PARTS] = {"trace_parts",
                               {[DRT_TRACE_PART_DATA] = BLOB("data")},
                               .holds_shaders = true},
};

unsigned drt_table_count_columns(DrtTableId table)
{
    unsigned count = 0;
    while (count < DRT_MAX_COLUMNS && drt_tables[table].columns[count].name)
        count++;
    return count;
}
