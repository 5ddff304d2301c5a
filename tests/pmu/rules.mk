# make test-pmu: cross-builds for arm64 and counts with the PMU of an emulated machine.

PMU_PACKAGES += qemu-system-arm gcc-aarch64-linux-gnu libc6-dev-arm64-cross cpio

PMU_BUILD := $(BUILD)/pmu
PMU_SYSROOT := $(PMU_BUILD)/sysroot
PMU_LIBRARIES := $(PMU_SYSROOT)/usr/lib/aarch64-linux-gnu
PMU_PROGRAMS := perfwrap libperfwrap.so tests/pmu/loop tests/workloads/split tests/workloads/no_perf

.PHONY: test-pmu

$(PMU_SYSROOT)/vmlinuz: tests/pmu/fetch_sysroot.sh
	$< $(PMU_SYSROOT)
	touch $@

$(BUILD)/tests/pmu/loop: tests/pmu/loop.c agent/perfwrap.h
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -Wl,-z,now -o $@ $<

# The host's flags, such as a sanitizer's, are not the guest's.
test-pmu: $(PMU_SYSROOT)/vmlinuz
	$(MAKE) $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS)) BUILD=$(PMU_BUILD) \
		CC=aarch64-linux-gnu-gcc CFLAGS=-O2 LDFLAGS=-L$(PMU_LIBRARIES) \
		CPPFLAGS='-isystem $(PMU_SYSROOT)/usr/include' $(addprefix $(PMU_BUILD)/,$(PMU_PROGRAMS))
	$(PYTEST) tests/pmu
