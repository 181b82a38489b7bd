#include "engine/agent/probe.h"

#include <stdio.h>
#include <unistd.h>

int drt_probe_run(const char *choice, void (*examine)(DrtProbe *probe))
{
    /* Whatever a driver prints must not mix with the messages. */
    DrtProbe probe = {{dup(STDOUT_FILENO)}, .choice = choice};
    FILE *file = fdopen(probe.out.fd, "we");
    if (!file || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return 1;
    drt_connection_say_hello(&probe.out);
    examine(&probe);

    /* The drivers are left as they are: the answer is complete, and they need not be waited for. */
    const DrtBytes *answer = &probe.out.out;
    _exit(fwrite(answer->at, 1, answer->count, file) != answer->count || fclose(file));
}

void drt_probe_add_device(DrtProbe *probe, const DrtStreamInfo *info)
{
    drt_stream_describe(info, drt_now_ns(), &probe->out, ++probe->stream);
}

void drt_probe_note(DrtProbe *probe, const char *text)
{
    drt_connection_send(&probe->out,
                        &(DrtPacket){DRT_MESSAGE_NOTE, probe->stream, .texts = {text}});
}

void drt_probe_add_plan(DrtProbe *probe, DrtCounting *counting)
{
    if (probe->choice && drt_counting_choose(counting, probe->choice, false))
        drt_plan_send(counting->plan, &probe->out, probe->stream);
}
