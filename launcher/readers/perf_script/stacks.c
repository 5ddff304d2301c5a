#include "readers/perf_script/stacks.h"

/* Parsed frames are cached by their text. The key leaves out the offset, which keeps the table
 * small enough for the processor's cache. */
enum { KEY_BYTES_MAX = 4096 };

struct known_frame {
    uint32_t id; /* of the frame without address and offset */
    bool inlined;
};

struct script_stacks {
    struct profile *profile;
    bool addresses;
    struct intern texts;
    ARRAY(struct known_frame) known; /* one for each text */
    char key[KEY_BYTES_MAX];

    struct stack *stack;
    uint64_t period;
    size_t inlined; /* how many of the last frames wait to learn their object */
    uint64_t inlined_address;
};

struct script_stacks *script_stacks_create(const char *event, bool addresses)
{
    struct script_stacks *stacks = xcalloc(1, sizeof *stacks);
    stacks->profile = profile_create(event);
    stacks->profile->stack_limit = 0;
    stacks->addresses = addresses;
    stacks->stack = stack_create();
    return stacks;
}

struct profile *script_stacks_finish(struct script_stacks *stacks)
{
    struct profile *profile = stacks->profile;
    intern_free(&stacks->texts);
    array_free(&stacks->known);
    free(stacks->stack);
    free(stacks);
    return profile;
}

static const char *name_keep(struct profile *profile, struct slice name)
{
    if (!name.size)
        return NULL;
    return intern_text(&profile->names, intern_add(&profile->names, name.text, name.size));
}

static struct known_frame frame_learn(struct profile *profile, struct slice text,
                                      const uint64_t *address)
{
    struct script_place place;
    script_place_parse(text, &place);
    struct frame frame = {.address = address ? *address : 0, .offset = address ? place.offset : 0};
    frame.object = name_keep(profile, place.object);
    frame.symbol = name_keep(profile, place.symbol);
    return (struct known_frame){profile_frame_id(profile, &frame), place.inlined};
}

static struct known_frame frame_recall(struct script_stacks *stacks, struct slice text)
{
    if (text.size > KEY_BYTES_MAX)
        return frame_learn(stacks->profile, text, NULL);
    uint32_t id = intern_add(&stacks->texts, stacks->key, script_offsets_omit(text, stacks->key));
    if (id == stacks->known.count)
        *array_push(&stacks->known) = frame_learn(stacks->profile, text, NULL);
    return stacks->known.items[id];
}

void script_stacks_clear(struct script_stacks *stacks)
{
    stacks->stack->depth = 0;
    stacks->inlined = 0;
}

void script_stacks_open(struct script_stacks *stacks, const struct script_header *header)
{
    script_stacks_clear(stacks);
    stacks->stack->thread =
        intern_add(&stacks->profile->names, header->thread.text, header->thread.size);
    stacks->period = header->period;
}

/* perf prints `(inlined)` in place of the object, which is that of the function that follows at the
 * same address. */
static void inlined_place(struct script_stacks *stacks, const char *object)
{
    struct stack *stack = stacks->stack;
    for (size_t level = stack->depth - stacks->inlined; level < stack->depth; level++) {
        struct frame frame = profile_frame(stacks->profile, stack->frames[level]);
        frame.object = object;
        stack->frames[level] = profile_frame_id(stacks->profile, &frame);
    }
}

bool script_stacks_push(struct script_stacks *stacks, uint64_t address, struct slice text)
{
    struct stack *stack = stacks->stack;
    if (stack->depth == PROFILE_DEPTH_MAX)
        return false;
    struct known_frame known = stacks->addresses && stack->depth == 0
                                   ? frame_learn(stacks->profile, text, &address)
                                   : frame_recall(stacks, text);
    if (address != stacks->inlined_address)
        stacks->inlined = 0;
    if (stacks->inlined && !known.inlined)
        inlined_place(stacks, profile_frame(stacks->profile, known.id).object);
    stacks->inlined = known.inlined ? stacks->inlined + 1 : 0;
    stacks->inlined_address = address;
    stack->frames[stack->depth++] = known.id;
    return true;
}

void script_stacks_close(struct script_stacks *stacks)
{
    profile_count(stacks->profile, stacks->stack, (struct sample_sum){1, stacks->period});
}
