#include "engine/agent/submission.h"

bool drt_submission_add(DrtSubmission *submission, DrtRecording *recording)
{
    if (!drt_array_push(&submission->parts, (DrtPart){recording, DRT_NO_SLOT}))
        return false;
    drt_recording_ref(recording);
    recording->submit_count++;
    for (size_t i = 0; i < recording->secondaries.count; i++) {
        if (!drt_submission_add(submission, recording->secondaries.at[i]))
            return false;
    }
    return true;
}

void drt_submission_clear(DrtSubmission *submission)
{
    for (size_t i = 0; i < submission->parts.count; i++)
        drt_recording_unref(submission->parts.at[i].recording);
    drt_array_clear(&submission->parts);
    drt_array_clear(&submission->waits);
    drt_array_clear(&submission->signals);
    drt_array_clear(&submission->names);
    drt_array_clear(&submission->text);
    submission->name = submission->queue_name = 0;
    submission->timestamp_count = 0;
    submission->ticks = NULL;
    submission->next = NULL;
}

void drt_submission_finish(DrtSubmission *submission)
{
    drt_submission_clear(submission);
    drt_array_finish(&submission->parts);
    drt_array_finish(&submission->waits);
    drt_array_finish(&submission->signals);
    drt_array_finish(&submission->names);
    drt_array_finish(&submission->text);
}

DrtCounts drt_submission_count_commands(const DrtSubmission *submission)
{
    DrtCounts counts = submission->counts;
    for (size_t i = 0; i < submission->parts.count;) {
        const DrtRecording *primary = submission->parts.at[i].recording;
        drt_counts_add(&counts, &primary->state.counts);
        i += primary->state.part_count;
    }
    return counts;
}

size_t drt_submission_count_records(const DrtSubmission *submission)
{
    size_t count = 1;
    for (size_t i = 0; i < submission->parts.count; i++)
        count += submission->parts.at[i].recording->records.count;
    return count;
}
