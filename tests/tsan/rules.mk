# make test-tsan    the agent and its workloads under ThreadSanitizer, with the ordinary launcher

.PHONY: test-tsan

TSAN_FLAGS := -O1 -g -fsanitize=thread -DPERFWRAP_LINKED=
TSAN_PROGRAMS := $(addprefix $(BUILD)/tsan/,windows racing)

$(BUILD)/tsan/%: tests/workloads/%.c $(wildcard agent/*.[ch] tests/workloads/*.h)
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(TSAN_FLAGS) -o $@ $(filter %.c,$^) -pthread

test-tsan:
	@+$(BUILD_ALL) $(BUILD)/perfwrap $(TSAN_PROGRAMS)
	$(PYTEST) tests/tsan
