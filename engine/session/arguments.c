#include "engine/session/arguments.h"

#include "engine/wire/each.h"

#include <math.h>

uint32_t drt_arguments_decode(const char *signature, const DrtEvent *event, DrtArgument *arguments)
{
    uint32_t count = 0;
    for (uint32_t used = 0; signature[0] && signature[1] == ':';) {
        bool is_wide = drt_arg_is_wide(signature[0]);
        if (used + is_wide >= DRT_EVENT_ARGS)
            break;
        DrtArgument *argument = &arguments[count++];
        *argument = (DrtArgument){event->args[used++], signature + 2,
                                  (int)strcspn(signature + 2, ","), signature[0]};
        if (is_wide)
            argument->value |= (uint64_t)event->args[used++] << 32;
        signature = argument->name + argument->name_length;
        signature += *signature == ',';
    }
    return count;
}

double drt_event_get_bandwidth(const char *signature, const DrtEvent *event, double duration_ns)
{
    DrtArgument arguments[DRT_EVENT_ARGS];
    uint32_t count = event->kind == DRT_KIND_TRANSFER && duration_ns > 0
                         ? drt_arguments_decode(signature, event, arguments)
                         : 0;
    DRT_FOR_EACH (const DrtArgument, argument, arguments, count) {
        if (argument->type == DRT_ARG_BYTES && argument->value != UINT64_MAX &&
            argument->name_length == strlen("size") && g_str_has_prefix(argument->name, "size"))
            return (double)argument->value * 1e9 / duration_ns;
    }
    return NAN;
}

const char *drt_argument_look_up(DrtNames *names, const DrtArgument *argument)
{
    if (argument->type == DRT_ARG_STRING)
        return drt_names_get_string(names, argument->value);
    if (argument->type == DRT_ARG_PIPELINE)
        return argument->value ? drt_names_get_pipeline(names, argument->value) : "";
    return NULL;
}
