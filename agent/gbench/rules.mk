# Google Benchmark: hooks in the preloaded agent for a shared library, and an archive with link
# flags for a static one. Building them needs neither the library nor a C++ compiler.

GBENCH_SOURCES := $(addprefix agent/gbench/,hooks.c instances.c rounds.c)
GBENCH_WRAP_OBJECTS := $(patsubst agent/gbench/%.c,$(BUILD)/obj/gbench-wrap/%.o, \
	$(GBENCH_SOURCES) agent/gbench/wrap.c)
GBENCH_ARCHIVE := libperfwrap-benchmark.a
GBENCH_PC := perfwrap-benchmark.pc

PRELOAD_SOURCES += $(GBENCH_SOURCES) agent/gbench/preload.c agent/gbench/simulated_clock.c
PRODUCTS += $(BUILD)/$(GBENCH_ARCHIVE) $(BUILD)/$(GBENCH_PC)
TEST_PACKAGES += libbenchmark-dev
TOOLCHAIN_PACKAGES += cmake
INSTALL_GOALS += install-gbench
INSTALLED_FILES += $(PREFIX)/lib/$(GBENCH_ARCHIVE) $(PREFIX)/lib/pkgconfig/$(GBENCH_PC)

$(BUILD)/obj/gbench-wrap/%.o: agent/gbench/%.c
	@mkdir -p $(@D)
	$(COMPILE) -DGBENCH_WRAP -fPIC -fvisibility=hidden -fno-lto -fno-sanitize=all -c -o $@ $<

$(BUILD)/$(GBENCH_ARCHIVE): $(GBENCH_WRAP_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

# The two --undefined make the order of libraries irrelevant: one pulls in the hooks, the other the
# library's object file that only the hooks still refer to.
gbench_symbols = $(shell sed -n 's/^.define HOOKED_$(1) "\(.*\)"/\1/p' agent/gbench/symbols.h)
GBENCH_FLAGS = $(foreach symbol,$(call gbench_symbols,[A-Z_]*),-Wl,--wrap=$(symbol)) \
	-Wl,--undefined=__wrap_$(call gbench_symbols,START) -Wl,--undefined=$(call gbench_symbols,NAME)
gbench_pc = sed -e 's|@LIBDIR@|$(1)|' -e 's|@VERSION@|$(VERSION)|' -e 's|@FLAGS@|$(GBENCH_FLAGS)|' \
	agent/gbench/$(GBENCH_PC).in

$(BUILD)/$(GBENCH_PC): agent/gbench/$(GBENCH_PC).in agent/gbench/symbols.h agent/gbench/rules.mk
	@mkdir -p $(@D)
	$(call gbench_pc,$${pcfiledir}) > $@

.PHONY: install-gbench
install-gbench: $(BUILD)/$(GBENCH_ARCHIVE)
	install -D -m 644 $< "$(DESTDIR)$(PREFIX)/lib/$(GBENCH_ARCHIVE)"
	$(call gbench_pc,$(PREFIX)/lib) | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(PREFIX)/lib/pkgconfig/$(GBENCH_PC)"
