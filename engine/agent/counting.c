#include "engine/agent/counting.h"

#include "engine/counters/choice.h"
#include "engine/counters/schedule.h"
#include "engine/wire/translatable.h"

#include <string.h>

/* The driver answers each; this keeps planning to a fraction of a second. */
#define MAX_QUESTIONS 4000

bool drt_counting_init(DrtCounting *counting)
{
    counting->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    counting->catalogue = drt_catalogue_new();
    return counting->catalogue;
}

static void free_plan(DrtPlan *plan)
{
    for (size_t i = 0; i < plan->passes.count; i++) {
        drt_array_finish(&plan->passes.at[i].counters);
        free(plan->passes.at[i].data);
    }
    drt_array_finish(&plan->passes);
    drt_array_finish(&plan->planned);
    drt_array_finish(&plan->chosen);
    free(plan->request);
    free(plan);
}

void drt_counting_finish(DrtCounting *counting)
{
    for (DrtPlan *plan = counting->newest_plan, *older; plan; plan = older) {
        older = plan->older;
        free_plan(plan);
    }
    if (counting->catalogue)
        drt_catalogue_free(counting->catalogue);
}

bool drt_counting_offer(DrtCounting *counting, const DrtCounter *counter)
{
    uint32_t before = counting->offered;
    if (before < DRT_MAX_COUNTERS && drt_catalogue_add(counting->catalogue, counter))
        counting->offered = drt_catalogue_get_count(counting->catalogue);
    return counting->offered > before;
}

const DrtCatalogue *drt_counting_get_catalogue(DrtCounting *counting)
{
    pthread_mutex_lock(&counting->lock);
    if (!counting->has_formulas && drt_catalogue_add_shipped(counting->catalogue))
        drt_catalogue_compile(counting->catalogue);
    counting->has_formulas = true;
    pthread_mutex_unlock(&counting->lock);
    return counting->catalogue;
}

static bool fits(const uint32_t *numbers, uint32_t count, void *counting)
{
    return ((DrtCounting *)counting)->fits(counting, numbers, count);
}

static bool add_to_plan(DrtPlan *plan, uint32_t number, uint32_t pass)
{
    DrtPassCounter counter = {number,
                              drt_catalogue_get(plan->catalogue, number - 1)->traits.aggregation ==
                                  DRT_AGGREGATE_SUM};
    bool is_added = drt_array_push(&plan->planned, (DrtPlannedCounter){number, pass});
    for (size_t i = 0; is_added && i < plan->passes.count; i++) {
        if (pass == i || pass == DRT_EVERY_PASS)
            is_added = drt_array_push(&plan->passes.at[i].counters, counter);
    }
    return is_added;
}

/* `numbers` and `passes` have room for all that is measured. */
static bool fill_plan(DrtCounting *counting, DrtPlan *plan, DrtChoice *choice, uint32_t *numbers,
                      uint32_t *passes)
{
    DrtScheduleRequest request = {numbers, 0,        choice->groups, choice->groups_length,
                                  fits,    counting, MAX_QUESTIONS};
    for (uint32_t i = 0; i < choice->groups_length; i++)
        choice->groups[i] += choice->groups[i] != DRT_GROUP_END;
    for (uint32_t i = 0; i < choice->measured_count; i++) {
        if (counting->takes_turns(counting, choice->measured[i] + 1))
            numbers[request.count++] = choice->measured[i] + 1;
    }
    DrtSchedule schedule = {0};
    if (request.count && !drt_schedule(&request, passes, &schedule))
        return false;

    bool is_whole = true;
    uint32_t pass_count = DRT_MAX(schedule.pass_count, request.count < choice->measured_count);
    for (uint32_t i = 0; i < pass_count; i++)
        is_whole &= drt_array_push(&plan->passes, (DrtCounterPass){0});
    for (uint32_t i = 0, turn = 0; i < choice->measured_count; i++) {
        uint32_t number = choice->measured[i] + 1;
        if (turn == request.count || numbers[turn] != number)
            is_whole &= add_to_plan(plan, number, DRT_EVERY_PASS);
        else if (passes[turn++] != DRT_NO_PASS)
            is_whole &= add_to_plan(plan, number, passes[turn - 1]);
        else
            plan->left_out++;
    }
    for (uint32_t i = 0; i < choice->chosen_count; i++)
        is_whole &= drt_array_push(&plan->chosen, choice->chosen[i]);
    for (size_t i = 0; is_whole && counting->prepare_pass && i < plan->passes.count; i++)
        is_whole = counting->prepare_pass(counting, &plan->passes.at[i]);
    return is_whole;
}

static DrtPlan *get_plan(DrtCounting *counting, const char *request, DrtChoice *choice)
{
    DrtPlan *plan = counting->newest_plan;
    while (plan && strcmp(plan->request, request) != 0)
        plan = plan->older;
    if (plan || !(plan = malloc(sizeof *plan)))
        return plan;

    *plan = (DrtPlan){counting->newest_plan, counting->catalogue, strdup(request)};
    uint32_t *room = calloc(choice->measured_count + 1, 2 * sizeof *room);
    if (plan->request && room &&
        fill_plan(counting, plan, choice, room, room + choice->measured_count)) {
        counting->newest_plan = plan;
    } else {
        free_plan(plan);
        plan = NULL;
    }
    free(room);
    return plan;
}

bool drt_counting_choose(DrtCounting *counting, const char *request, bool is_strict)
{
    DrtChoice choice;
    bool is_valid = drt_choice_init(&choice, drt_counting_get_catalogue(counting), request) &&
                    !(is_strict && (choice.unknown_count || choice.unavailable_count));
    pthread_mutex_lock(&counting->lock);
    DrtPlan *plan = is_valid ? get_plan(counting, request, &choice) : NULL;
    if (plan)
        counting->plan = plan;
    pthread_mutex_unlock(&counting->lock);
    drt_choice_finish(&choice);
    return plan;
}

void drt_counting_send_offer(DrtCounting *counting, DrtConnection *connection, uint32_t stream)
{
    pthread_mutex_lock(&counting->lock);
    for (uint32_t i = 0; i < counting->offered; i++) {
        const DrtCounter *counter = drt_catalogue_get(counting->catalogue, i);
        DrtCounterMessage message = {counter->traits, i + 1};
        drt_connection_send(connection,
                            &(DrtPacket){DRT_MESSAGE_COUNTER, stream, DRT_BODY(message),
                                         .texts = {counter->id, counter->name, counter->group,
                                                   counter->description}});
    }
    pthread_mutex_unlock(&counting->lock);
}

void drt_plan_send(const DrtPlan *plan, DrtConnection *connection, uint32_t stream)
{
    DrtCounterPlanMessage message = {plan->passes.count, plan->planned.count};
    drt_connection_send(connection, &(DrtPacket){DRT_MESSAGE_COUNTER_PLAN, stream,
                                                 DRT_BODY(message), plan->planned.at,
                                                 plan->planned.count * sizeof *plan->planned.at});
    if (plan->left_out)
        drt_connection_send(
            connection,
            &(DrtPacket){
                DRT_MESSAGE_NOTE, stream,
                .texts = {
                    N_("Some chosen counters are not collected: each alone needs several passes, "
                       "which would mean running the program's work again.")}});
}
