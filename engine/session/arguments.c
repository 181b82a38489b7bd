#include "engine/session/arguments.h"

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

const char *drt_argument_look_up(DrtNames *names, const DrtArgument *argument)
{
    if (argument->type == DRT_ARG_STRING)
        return drt_names_get_string(names, argument->value);
    if (argument->type == DRT_ARG_PIPELINE)
        return argument->value ? drt_names_get_pipeline(names, argument->value) : "";
    return NULL;
}
