/* First fit gives a packing, repacking improves it, and a branch and bound looks for fewer passes
 * and then for fewer split groups. Counters are known here by their rank, from 0. */
#include "engine/counters/schedule.h"

#include "engine/counters/private.h"
#include "engine/wire/each.h"

#define DEFAULT_QUESTIONS 20000
#define STEPS_FOR_A_QUESTION 100
#define REPACKINGS 8
#define MAX_SEARCHED 256 /* counters: bounds the recursion */

typedef struct {
    const uint32_t *members; /* ascending */
    uint32_t count;
} Group;

typedef struct {
    const DrtScheduleRequest *request;
    uint32_t count;
    uint32_t *counters; /* the caller's numbers, ascending, of those that fit alone */
    uint32_t *asked;    /* the set being asked about */
    uint32_t *order;    /* in which they are placed */
    uint32_t *passes;   /* of the packing in the making */
    uint64_t *hashes;   /* of each of its passes: the sum of its counters' */
    uint32_t *best;
    DrtSchedule result;

    uint32_t *members;
    Group *groups; /* those that fit in a pass */
    uint32_t group_count;
    uint32_t hopeless_groups;

    uint64_t *answers; /* a set's hash, with the answer as its lowest bit; 0 is free */
    size_t answer_count;
    size_t answer_capacity;

    int64_t questions_left;
    int64_t steps_left;
    bool starved;
} Packer;

static uint64_t hash_counter(uint32_t number)
{
    return drt_scramble(number + UINT64_C(1)) << 1;
}

static uint64_t *find_answer(const Packer *self, uint64_t hash)
{
    for (size_t i = hash >> 32;; i++) {
        uint64_t *answer = &self->answers[i & (self->answer_capacity - 1)];
        if (!*answer || *answer >> 1 == hash >> 1)
            return answer;
    }
}

static bool make_room(Packer *self)
{
    if (self->answer_count * 2 < self->answer_capacity)
        return true;
    uint64_t *old = self->answers;
    size_t old_capacity = self->answer_capacity;
    size_t capacity = old ? old_capacity * 2 : 256;
    uint64_t *answers = calloc(capacity, sizeof *answers);
    if (!answers) {
        self->starved = true;
        return false;
    }
    self->answers = answers;
    self->answer_capacity = capacity;
    for (size_t i = 0; old && i < old_capacity; i++) {
        if (old[i])
            *find_answer(self, old[i]) = old[i];
    }
    free(old);
    return true;
}

/* Whether a pass of the packing in the making fits. */
static bool fits(Packer *self, uint32_t pass)
{
    self->steps_left--;
    if (!make_room(self))
        return true;
    uint64_t *answer = find_answer(self, self->hashes[pass]);
    if (!*answer) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < self->count; i++) {
            if (self->passes[i] == pass)
                self->asked[count++] = self->counters[i];
        }
        *answer = self->hashes[pass] |
                  (count == 1 || self->request->fits(self->asked, count, self->request->data));
        self->answer_count++;
        self->questions_left--;
    }
    return *answer & 1;
}

static void move(Packer *self, uint32_t counter, uint32_t pass)
{
    uint64_t hash = hash_counter(self->counters[counter]);
    if (self->passes[counter] != DRT_NO_PASS)
        self->hashes[self->passes[counter]] -= hash;
    if (pass != DRT_NO_PASS)
        self->hashes[pass] += hash;
    self->passes[counter] = pass;
}

static void clear(Packer *self)
{
    memset(self->passes, 0xff, self->count * sizeof *self->passes);
    memset(self->hashes, 0, (self->count + 1) * sizeof *self->hashes);
}

/* Puts those that have no pass yet in this one, if it has room for them all. */
static bool try_pass(Packer *self, const uint32_t *counters, uint32_t count, uint32_t pass)
{
    for (uint32_t i = 0; i < count; i++) {
        if (self->passes[counters[i]] != DRT_NO_PASS && self->passes[counters[i]] != pass)
            return false;
    }
    uint64_t moved[DRT_MAX_SCHEDULED / 64] = {0};
    for (uint32_t i = 0; i < count; i++) {
        moved[i / 64] |= (uint64_t)(self->passes[counters[i]] == DRT_NO_PASS) << i % 64;
        move(self, counters[i], pass);
    }
    if (fits(self, pass))
        return true;
    for (uint32_t i = 0; i < count; i++) {
        if (moved[i / 64] >> i % 64 & 1)
            move(self, counters[i], DRT_NO_PASS);
    }
    return false;
}

/* Among the counters that have a pass so far. */
static uint32_t count_splits(Packer *self)
{
    uint32_t splits = 0;
    DRT_FOR_EACH (const Group, group, self->groups, self->group_count) {
        uint32_t shared = DRT_NO_PASS;
        bool split = false;
        for (uint32_t i = 0; i < group->count && !split; i++) {
            uint32_t pass = self->passes[group->members[i]];
            split = pass != DRT_NO_PASS && shared != DRT_NO_PASS && pass != shared;
            shared = pass == DRT_NO_PASS ? shared : pass;
        }
        splits += split;
    }
    self->steps_left -= self->group_count / 4;
    return splits;
}

static void offer(Packer *self, uint32_t pass_count)
{
    DrtSchedule *best = &self->result;
    uint32_t splits = count_splits(self);
    if (pass_count > best->pass_count ||
        (pass_count == best->pass_count && splits >= best->split_groups))
        return;
    best->pass_count = pass_count;
    best->split_groups = splits;
    memcpy(self->best, self->passes, self->count * sizeof *self->best);
}

/* Each goes to the first pass with room. Returns the number of passes. */
static uint32_t pack_first_fit(Packer *self, uint32_t group_count)
{
    uint32_t pass_count = 0;
    clear(self);
    for (uint32_t i = 0; i < group_count + self->count; i++) {
        Group placed =
            i < group_count ? self->groups[i] : (Group){&self->order[i - group_count], 1};
        uint32_t pass = 0;
        while (pass <= pass_count && !try_pass(self, placed.members, placed.count, pass))
            pass++;
        pass_count += pass == pass_count;
    }
    offer(self, pass_count);
    return pass_count;
}

static bool is_spent(const Packer *self)
{
    return self->questions_left <= 0 || self->steps_left <= 0 || self->starved;
}

static void grant(Packer *self)
{
    uint32_t questions = self->request->max_questions;
    self->questions_left = (questions ? questions : DEFAULT_QUESTIONS) / 3 + 1;
    self->steps_left = self->questions_left * STEPS_FOR_A_QUESTION;
}

/* First fit never needs more passes when it is given a packing's passes one by one, and given the
 * last first it often needs fewer. */
static void repack(Packer *self, uint32_t pass_count)
{
    for (uint32_t round = 0; round < REPACKINGS && !is_spent(self); round++) {
        uint32_t placed = 0;
        for (uint32_t step = 0; step < pass_count; step++) {
            uint32_t pass = (pass_count - 1 - step + round / 2) % pass_count;
            for (uint32_t i = 0; i < self->count; i++) {
                if (self->passes[i] == pass)
                    self->order[placed++] = i;
            }
        }
        pass_count = pack_first_fit(self, 0);
    }
}

static bool is_promising(Packer *self, uint32_t pass_count, bool for_groups)
{
    const DrtSchedule *best = &self->result;
    if (!for_groups) /* and one pass is known not to do */
        return pass_count < best->pass_count && best->pass_count > 2;
    return pass_count <= best->pass_count && count_splits(self) < best->split_groups;
}

static void search(Packer *self, uint32_t placed, uint32_t pass_count, bool for_groups)
{
    if (placed == self->count)
        return offer(self, pass_count);
    uint32_t counter = self->order[placed];
    for (uint32_t pass = 0; pass <= pass_count && !is_spent(self); pass++) {
        uint32_t needed = pass_count + (pass == pass_count);
        move(self, counter, pass);
        self->steps_left--;
        if (is_promising(self, needed, for_groups) && fits(self, pass))
            search(self, placed + 1, needed, for_groups);
    }
    move(self, counter, DRT_NO_PASS);
}

/* The counters of the last passes are the hard ones, and dead ends show soonest with them first. */
static void order_for_passes(Packer *self)
{
    uint32_t placed = 0;
    for (uint32_t pass = self->result.pass_count; pass-- > 0;) {
        for (uint32_t i = 0; i < self->count; i++) {
            if (self->best[i] == pass)
                self->order[placed++] = i;
        }
    }
}

static void order_for_groups(Packer *self)
{
    uint32_t placed = 0;
    clear(self);
    for (uint32_t i = 0; i < self->group_count + self->count; i++) {
        uint32_t single = i - self->group_count;
        Group group = i < self->group_count ? self->groups[i] : (Group){&single, 1};
        for (uint32_t j = 0; j < group.count; j++) {
            if (self->passes[group.members[j]] == DRT_NO_PASS)
                self->order[placed++] = group.members[j];
            self->passes[group.members[j]] = 0;
        }
    }
}

static int compare_groups(const void *a, const void *b)
{
    const Group *first = a;
    const Group *second = b;
    int order = drt_compare_numbers(&second->count, &first->count);
    for (uint32_t i = 0; !order && i < first->count; i++)
        order = drt_compare_numbers(&first->members[i], &second->members[i]);
    return order;
}

/* The largest first, each once, in an order that owes nothing to the request's. */
static void read_groups(Packer *self)
{
    const DrtScheduleRequest *request = self->request;
    uint32_t *members = self->members;
    uint32_t count = 0;
    uint32_t group_count = 0;
    for (uint32_t i = 0; i < request->groups_length; i++) {
        members[count] = drt_search(self->counters, self->count, request->groups[i]);
        count += members[count] != UINT32_MAX;
        if (request->groups[i] != DRT_GROUP_END)
            continue;
        count = drt_sort_distinct(members, count);
        if (count > 1)
            self->groups[group_count++] = (Group){members, count};
        members += count;
        count = 0;
    }
    qsort(self->groups, group_count, sizeof(Group), compare_groups);
    Group previous = {0};
    for (uint32_t i = 0; i < group_count; i++) {
        Group group = self->groups[i];
        if (compare_groups(&group, &previous) == 0)
            continue;
        previous = group;
        clear(self);
        if (try_pass(self, group.members, group.count, 0))
            self->groups[self->group_count++] = group;
        else
            self->hopeless_groups++;
    }
}

static void pack(Packer *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        self->order[i] = i;
    clear(self);
    if (!self->count || try_pass(self, self->order, self->count, 0)) {
        self->result = (DrtSchedule){.pass_count = self->count > 0};
        return;
    }
    self->result.pass_count = UINT32_MAX;
    read_groups(self);
    pack_first_fit(self, self->group_count);
    uint32_t pass_count = pack_first_fit(self, 0);
    grant(self);
    if (self->result.pass_count > 2)
        repack(self, pass_count);

    for (int for_groups = 0; for_groups < 2 && self->count <= MAX_SEARCHED; for_groups++) {
        (for_groups ? order_for_groups : order_for_passes)(self);
        clear(self);
        grant(self);
        search(self, 0, 0, for_groups);
    }
    self->result.split_groups += self->hopeless_groups;
}

bool drt_schedule(const DrtScheduleRequest *request, uint32_t *passes, DrtSchedule *schedule)
{
    size_t room = (size_t)request->count + 1;
    uint32_t *numbers = calloc(room, 5 * sizeof *numbers);
    Packer self = {
        .request = request,
        .hashes = calloc(room, sizeof(uint64_t)),
        .members = calloc((size_t)request->groups_length + 1, sizeof(uint32_t)),
        .groups = calloc((size_t)request->groups_length / 2 + 1, sizeof(Group)),
    };
    bool done = numbers && self.hashes && self.members && self.groups;
    uint32_t distinct = 0;
    if (done) {
        for (uint32_t i = 0; i < request->count; i++)
            numbers[i] = request->counters[i];
        distinct = drt_sort_distinct(numbers, request->count);
        done = distinct <= DRT_MAX_SCHEDULED;
    }
    if (done) {
        self.counters = numbers;
        self.asked = numbers + room;
        self.order = numbers + room * 2;
        self.passes = numbers + room * 3;
        self.best = numbers + room * 4;
        for (uint32_t i = 0; i < distinct; i++) {
            if (request->fits(&numbers[i], 1, request->data))
                numbers[self.count++] = numbers[i];
        }
        pack(&self);
        for (uint32_t i = 0; i < request->count; i++) {
            uint32_t rank = drt_search(numbers, self.count, request->counters[i]);
            passes[i] = rank == UINT32_MAX ? DRT_NO_PASS : self.best[rank];
        }
        *schedule = self.result;
    }
    free(numbers);
    free(self.hashes);
    free(self.members);
    free(self.groups);
    free(self.answers);
    return done && !self.starved;
}
