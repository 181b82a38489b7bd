/* Programs and loaders that are newer than the oldest supported headers. */
#include "backends/vulkan/chain.h"
#include "backends/vulkan/layer.h"
#include "tests/workloads/extensions.h"

#include <glib.h>

#define VULKAN_1_4_FEATURES ((VkStructureType)55)

static void test_recent_structures(void)
{
    Features last = {SHADER_OBJECT_FEATURES};
    Features boundary = {FRAME_BOUNDARY_FEATURES, &last, {VK_TRUE}};
    Features nested = {NESTED_FEATURES, &boundary, {1, 2, 3}};
    struct {
        VkStructureType type;
        const void *next;
        VkBool32 enabled[21];
    } core = {VULKAN_1_4_FEATURES, &nested, {[20] = 4}};
    Features first = {MAINTENANCE_5_FEATURES, &core, {5}};

    DrtVkScratch scratch = {0};
    const void *chain = &first;
    drt_vk_chain_remove(&scratch, &chain, FRAME_BOUNDARY_FEATURES);
    g_assert_null(drt_vk_chain_find(chain, FRAME_BOUNDARY_FEATURES));
    g_assert_true(nested.next == &boundary);

    const Features *first_copy = chain;
    const typeof(core) *core_copy = first_copy->next;
    const Features *nested_copy = core_copy->next;
    g_assert_cmpuint(first_copy->enabled[0], ==, 5);
    g_assert_cmpuint(core_copy->enabled[20], ==, 4);
    g_assert_cmpuint(nested_copy->enabled[2], ==, 3);
    g_assert_true(nested_copy->next == &last);
    drt_vk_scratch_finish(&scratch);
}

static void test_unknown_structure(void)
{
    Features boundary = {FRAME_BOUNDARY_FEATURES};
    Features unknown = {EXTENSION_TYPE(9999, 0), &boundary};
    Features first = {MAINTENANCE_5_FEATURES, &unknown};
    g_assert_true(drt_vk_chain_can_edit(&first, MAINTENANCE_5_FEATURES));
    g_assert_false(drt_vk_chain_can_edit(&first, FRAME_BOUNDARY_FEATURES));
    g_assert_false(drt_vk_chain_can_edit(&boundary, MAINTENANCE_5_FEATURES));

    DrtVkScratch scratch = {0};
    const void *chain = &first;
    g_assert_null(drt_vk_chain_edit(&scratch, &chain, FRAME_BOUNDARY_FEATURES));
    g_assert_true(chain == &first);
    drt_vk_scratch_finish(&scratch);
}

static void fail_if_called(void)
{
    g_assert_not_reached();
}

/* A loader has every name, and aborts if the driver lacks the one that is called. */
static PFN_vkVoidFunction look_up(VkInstance instance, const char *name)
{
    return g_str_has_suffix(name, "EXT") ? (PFN_vkVoidFunction)look_up : fail_if_called;
}

static void test_promoted_commands(void)
{
    DrtVkInstance instance = {0};
    drt_vk_load_instance_table(&instance, look_up);
    g_assert_true((PFN_vkVoidFunction)instance.vk.GetPhysicalDeviceCalibrateableTimeDomainsEXT ==
                  (PFN_vkVoidFunction)look_up);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/newer/recent-structures", test_recent_structures);
    g_test_add_func("/newer/unknown-structure", test_unknown_structure);
    g_test_add_func("/newer/promoted-commands", test_promoted_commands);
    return g_test_run();
}
