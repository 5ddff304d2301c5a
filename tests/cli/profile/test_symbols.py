"""The names of sampled addresses, for each way in which code is built and loaded."""

import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers.machine import NOBODY, need, needs_root
from helpers.profiles import FAULTS, stacks, tally
from helpers.programs import PERFWRAP, wait_until, workload
from helpers.reading import load_result, warned
from helpers.samples import sample

TOUCH = """
#include <sys/mman.h>
#include <unistd.h>
static volatile char pages[65][65536];
__attribute__((noinline)) static void touch(void) { for (int i = 1; i < 65; i++) pages[i][0] = 1; }
__attribute__((noinline)) void middle(void) { touch(); getpid(); }
"""
MAIN = "void middle(void); int main(void) { middle(); return 0; }"
LOADER = """
#include <dlfcn.h>
int main(int count, char **names) {
    for (int i = 1; i < count; i++) {
        void *library = dlopen(names[i], RTLD_NOW);
        ((void (*)(void))dlsym(library, "middle"))();
        dlclose(library);
    }
}
"""
WITH_LLD = pytest.param("-fuse-ld=lld", marks=pytest.mark.toolchain("ld.lld"))
# main has its pages to itself. Once all other code is unmapped, the call faults in its PLT stub.
PLT_CALLER = """
extern char __executable_start[], etext[];
void unmap_around(void *, void *, void *, void *), empty(void), after_main(void);
__attribute__((aligned(65536))) int main(void) {
    unmap_around(__executable_start, main, after_main, etext);
    empty();
}
__attribute__((aligned(65536))) void after_main(void) {}
"""
PLT_LIBRARY = """
#include <sys/mman.h>
void unmap_around(char *start, char *kept, char *kept_end, char *end) {
    madvise(start, kept - start, MADV_DONTNEED);
    madvise(kept_end, end - kept_end, MADV_DONTNEED);
}
void empty(void) {}
"""


@pytest.fixture
def build(tmp_path):
    def run(source, *flags, name="program", compiler="gcc", language="c"):
        need(compiler)
        command = [compiler, "-x", language, "-", "-x", "none", "-o", tmp_path / name, *flags]
        subprocess.run(command, input=source, text=True, check=True)
        return tmp_path / name

    return run


def in_object(result, path):
    counts = tally(result, by=lambda stack: stack.frames[0][:2]).items()
    return {symbol: count for (place, symbol), count in counts if place == str(path)}


@pytest.mark.parametrize(
    "flags",
    [
        "-fPIE -pie",
        "-fno-PIE -no-pie",
        "-static",
        "-static-pie",
        WITH_LLD,
        "-Wl,--build-id=none",
    ],
)
def test_layouts(measure, build, flags):
    need("nm")
    program = build(TOUCH + MAIN, *flags.split())
    result = measure(FAULTS, "--", program)
    assert in_object(result, program)["touch"] == 64
    (leaf,) = {each.frames[0] for each in stacks(result) if each.frames[0].symbol == "touch"}
    listing = subprocess.check_output(["nm", program], text=True)
    assert leaf.address - leaf.offset == int(re.search(r"(\w+) t touch\n", listing)[1], 16)


def test_stacks(measure, build):
    result = measure(FAULTS, "-g", "--", build(TOUCH + MAIN, "-fno-omit-frame-pointer"))
    chains = tally(result, by=lambda stack: tuple(frame.symbol for frame in stack.frames[:3]))
    assert chains["touch", "middle", "main"] + chains["touch", "main"] == 64


def test_libraries_that_take_turns_at_one_address(measure, build):
    first = build(TOUCH, "-shared", "-fPIC", name="first one.so")
    second = build(TOUCH, "-shared", "-fPIC", "-Dtouch=other", name="second.so")
    result = measure(FAULTS, "--", build(LOADER, "-ldl"), first, second, first)
    assert in_object(result, first)["touch"] == 128
    assert in_object(result, second)["other"] == 64


def test_a_stripped_library_names_only_what_it_exports(measure, build):
    exported = build(TOUCH, "-shared", "-fPIC", "-s", "-Dstatic=", name="exported.so")
    hidden = build(TOUCH, "-shared", "-fPIC", "-s", name="hidden.so")
    result = measure(FAULTS, "--", build(LOADER, "-ldl"), exported, hidden)
    assert in_object(result, exported)["touch"] == 64
    assert in_object(result, hidden)[None] >= 64


def split_off(program, debug, *options):
    need("objcopy")
    debug.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["objcopy", "--only-keep-debug", program, debug], check=True)
    subprocess.run(["objcopy", "--strip-all", *options, program], check=True)


@pytest.mark.parametrize(("folder", "build_id"), [(".", "sha1"), (".debug", "none")])
def test_debug_link(measure, build, tmp_path, folder, build_id):
    program = build(TOUCH + MAIN, f"-Wl,--build-id={build_id}")
    debug = tmp_path / folder / "program.debug"
    split_off(program, debug, f"--add-gnu-debuglink={debug}")
    assert in_object(measure(FAULTS, "--", program), program)["touch"] == 64

    split_off(
        build(TOUCH + MAIN, f"-Wl,--build-id={build_id}", "-Dtouch=other", "-O1", name="o"), debug
    )
    assert set(in_object(measure(FAULTS, "--", program), program)) == {None}


def unshared(script, *options):
    """A command that runs the script with mounts of its own."""
    need("unshare")
    command = ["unshare", "--mount", *options, "sh", "-ec"]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("namespaces are not allowed here")
    return [*command, script]


@needs_root
def test_debug_file_by_build_id(build, tmp_path):
    program = build(TOUCH + MAIN, "-Wl,--build-id=0xabcdef0123456789")
    split_off(program, tmp_path / "debug/.build-id/ab/cdef0123456789.debug")
    if not os.path.isdir("/usr/lib/debug"):
        pytest.skip("there is no /usr/lib/debug to mount on")
    script = f"mount --bind debug /usr/lib/debug; {PERFWRAP} -q -o r.json {FAULTS} -- {program}"
    subprocess.run(unshared(script), cwd=tmp_path, check=True)
    assert in_object(load_result(tmp_path / "r.json"), program)["touch"] == 64


def test_cpp_names(measure, build):
    source = TOUCH.replace("void touch(void)", "void touch(T)").replace("touch();", "touch(1.0);")
    source = source.replace("__attribute__((noinline)) static", "namespace ns { template <class T>")
    source = source.replace("= 1; }", "= 1; } } using namespace ns;")
    program = build(source + MAIN, compiler="g++", language="c++")
    assert (
        in_object(measure(FAULTS, "--", program), program)["void ns::touch<double>(double)"] == 64
    )


@pytest.mark.parametrize("flags", ["-Wl,-z,lazy", "-Wl,-z,now -fcf-protection", WITH_LLD])
def test_plt(measure, build, flags):
    if "-fcf-protection" in flags and os.uname().machine != "x86_64":
        pytest.skip("-fcf-protection is for x86")
    library = build(PLT_LIBRARY, "-shared", "-fPIC", name="empty.so")
    program = build(PLT_CALLER, library, *flags.split())
    assert in_object(measure(FAULTS, "--", program), program)["empty@plt"] == 1


def test_vdso(measure):
    result = measure(FAULTS, "--", workload("sampled"), "vdso")
    assert {"clock_gettime", "__kernel_clock_gettime"} & set(in_object(result, "[vdso]"))


@needs_root
def test_kernel_names(measure):
    with open("/proc/kallsyms") as table:
        if not any(int(line.split()[0], 16) for line in table):
            pytest.skip("/proc/kallsyms hides its addresses")
    result = measure(FAULTS, "-g", "--", workload("sampled"), "kernel")
    reads = [each for each in stacks(result) if "vfs_read" in [f.symbol for f in each.frames]]
    assert sum(each.samples for each in reads) == 64
    assert all(each.frames[0].object == "[kernel.kallsyms]" for each in reads)
    assert any("libc" in frame.object for frame in reads[0].frames)


@pytest.mark.parametrize("damage", ["cut off", "section offset", "scrambled"])
def test_a_damaged_file_costs_only_its_own_names(measure, build, damage):
    good = build(TOUCH, "-shared", "-fPIC", name="good.so")
    bad = build(TOUCH, "-shared", "-fPIC", "-Dtouch=other", name="bad.so")
    image = bytearray(bad.read_bytes())
    sections = int.from_bytes(image[40:48], "little")
    if damage == "cut off":
        del image[sections + 100 :]
    elif damage == "section offset":
        image[40:48] = b"\xff" * 8
    else:
        image[sections - 1200 :] = bytes(
            (i * 151) % 256 for i in range(len(image) - sections + 1200)
        )
    bad.write_bytes(image)
    result = measure(FAULTS, "--", build(LOADER, "-ldl"), bad, good)
    assert in_object(result, good)["touch"] == 64
    assert in_object(result, bad)[None] >= 64
    assert warned(result, f"samples in {bad}")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_file_that_is_overwritten_gives_no_wrong_names(measure, build, build_id):
    program = build(TOUCH + MAIN, f"-Wl,--build-id={build_id}")
    other = build(TOUCH + MAIN, f"-Wl,--build-id={build_id}", "-Dtouch=other", "-O1", name="other")
    # File times go by ticks, hence the sleep. No reading may open the file before it is replaced.
    script = f"{program}; sleep 0.05; cp {other} {program}"
    result = measure(FAULTS, "-I", "1h", "--", "sh", "-c", script)
    assert set(in_object(result, program)) == {None}
    assert warned(result, "was replaced")


@contextlib.contextmanager
def generated_code(tmp_path, command=None):
    """Gives the pid of a process that ran generated code, the code's address, and the launcher's
    pid. The process ends on leaving."""
    command = command or [workload("sampled"), "generated"]
    command = [PERFWRAP, "-q", "-o", tmp_path / "r.json", FAULTS, "--", *command]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        pid, address = process.stdout.readline().split()
        yield int(pid), int(address, 16), process.pid
    assert process.returncode == 0


def with_map(tmp_path, write):
    """The result of generated code whose map was made by write(path, address)."""
    with contextlib.ExitStack() as cleanup, generated_code(tmp_path) as (pid, address, _):
        path = Path(f"/tmp/perf-{pid}.map")
        cleanup.callback(path.unlink, missing_ok=True)
        write(path, address)
    return load_result(tmp_path / "r.json")


@pytest.mark.parametrize(
    "name",
    ["local-perfmap-jdk17.map", "perfmap-parca-nodejs.map", "perfmap-parca-nodejs-regression.map"],
)
def test_maps_of_real_runtimes(tmp_path, name):
    """The last function of each is moved to where the generated code lies."""
    *lines, last = sample(name).read_text().splitlines()
    _, size, function = last.split(" ", 2)
    result = with_map(
        tmp_path,
        lambda path, address: path.write_text(
            "\n".join([*lines, f"{address:x} {size} {function}"])
        ),
    )
    assert in_object(result, "[jit]") == {function: 40}
    assert (
        warned(result, "is damaged: 1 of its lines")
        == warned(result, ".map")
        == ("regression" in name)
    )


@pytest.mark.parametrize(
    ("line", "function"),
    [
        ("{:#018x} {:#018x} {}\n", "void shop.Basket.<init>(java.lang.String[], int)"),
        ("{:x} {:x} {}\n", "LazyCompile:*add /srv/my shop/basket.js:12"),
    ],
    ids=["as a JVM writes it", "as V8 writes it"],
)
@pytest.mark.parametrize("damage", ["", " Script:~ basket.js:1\n"])
def test_an_unsorted_map_with_a_function_at_several_addresses(tmp_path, line, function, damage):
    def write(path, address):
        entries = [(0x300, "after"), (-0x200, function), (0, function), (-0x100, "before")]
        lines = (line.format(address + offset, 0x100, name) for offset, name in entries)
        path.write_text(next(lines) + damage + "".join(lines))

    result = with_map(tmp_path, write)
    assert in_object(result, "[jit]") == {function: 40}
    assert warned(result, "is damaged: 1 of its lines") == warned(result, ".map") == bool(damage)


def map_stale(path):
    os.utime(path, (1e9, 1e9))


def map_foreign(path):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    os.chown(path, NOBODY, NOBODY)


def map_pipe(path):
    path.unlink()
    os.mkfifo(path)


def map_link(path):
    path.unlink()
    path.symlink_to("/dev/zero")


def map_damaged(path):
    path.write_bytes(b"\x00\xff junk\n12 zz name\n" + path.read_bytes() + b"7f00")


@pytest.mark.parametrize(
    ("change", "named", "words"),
    [
        (map_damaged, True, "3 of its lines"),
        (Path.unlink, False, "--perf-basic-prof"),
        (map_stale, False, "older than the process"),
        (map_foreign, False, f"belongs to user {NOBODY}"),
        (map_pipe, False, "no regular file"),
        (map_link, False, "it is a link"),
    ],
)
def test_perf_maps(tmp_path, change, named, words):
    def write(path, address):
        path.write_text(f"{address:x} 100 earlier\n{address:#x} 0x8 int Foo.bar(int, long)\n")
        change(path)

    result = with_map(tmp_path, write)
    assert in_object(result, "[jit]") == {"int Foo.bar(int, long)" if named else None: 40}
    assert warned(result, words) if words else not warned(result, ".map")


def has_open(pid, path):
    with contextlib.suppress(FileNotFoundError):
        return any(map(path.samefile, Path(f"/proc/{pid}/fd").iterdir()))
    return False


@needs_root
def test_a_container_has_its_own_files_and_pids(tmp_path):
    """Its /tmp is not ours, and its process lives until perfwrap has seen it."""
    (tmp_path / "tmp").mkdir()
    shutil.copy(workload("sampled"), tmp_path / "tmp/inside")
    script = f"mount --bind {tmp_path}/tmp /tmp; exec /tmp/inside generated"
    with generated_code(tmp_path, unshared(script, "--pid", "--fork")) as (pid, address, launcher):
        (tmp_path / f"tmp/perf-{pid}.map").write_text(f"{address:x} 8 contained\n")
        wait_until(lambda: has_open(launcher, tmp_path / "tmp"))
    result = load_result(tmp_path / "r.json")
    assert pid == 1 and in_object(result, "[jit]") == {"contained": 40}
    assert set(in_object(result, "/tmp/inside")) - {None}


# V8 compiles touch when it is told to, and not when it finds the time. Each store is to a page of
# its own, even among huge pages.
NODE_TOUCH = """
function touch(bytes, count) { for (let i = 1; i <= count; i++) bytes[i << 22] = 1; }
const fresh = () => new Uint8Array(34 << 22);
%PrepareFunctionForOptimization(touch);
touch(fresh(), 2);
%OptimizeFunctionOnNextCall(touch);
touch(fresh(), 32);
console.log(process.pid);
"""


@pytest.mark.toolchain("node")
def test_node(measure, tmp_path):
    node = ["node", "--allow-natives-syntax", "-e", NODE_TOUCH]
    assert warned(measure(FAULTS, "--", *node), "start it with --perf-basic-prof")
    output = tmp_path / "r.json"
    pid = subprocess.check_output(
        [PERFWRAP, "-q", "-o", output, FAULTS, "--", *node, "--perf-basic-prof"], cwd=tmp_path
    )
    os.unlink(f"/tmp/perf-{int(pid)}.map")
    names = in_object(load_result(output), "[jit]")
    assert sum(count for name, count in names.items() if "touch" in str(name)) >= 32, names
