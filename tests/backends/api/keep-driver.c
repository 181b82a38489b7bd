/* Stands before the example's call to kit_close(), which would unload the driver. */
#include "app/demo/kit/kit.h"
#include "tests/workloads/sanitizers.h"

void __real_kit_close(Kit *kit);
void __wrap_kit_close(Kit *kit);

void __wrap_kit_close(Kit *kit)
{
    sanitizers_keep_foreign_libraries();
    __real_kit_close(kit);
}
