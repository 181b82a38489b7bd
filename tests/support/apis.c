/* Gives a test that launches programs by itself the agents that Drawtime's own main() sets. */
#include "app/apis.h"

__attribute__((constructor)) static void set_apis(void)
{
    drt_apis_set(drt_app_apis);
}
