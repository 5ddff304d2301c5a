"""An emulated arm64 machine that runs shell commands. Its clock is its count of instructions, so
every count is the same on every host."""

import base64
import json
import os
import select
import shlex
import shutil
import subprocess
import time
from pathlib import Path

from helpers.machine import NOBODY
from helpers.programs import BUILD, TIMEOUT_S
from helpers.reading import parse_result

CROSS = BUILD / "pmu"
SYSROOT = CROSS / "sysroot"
LIBC = Path("/usr/aarch64-linux-gnu/lib")
PROGRAMS = [
    SYSROOT / "bin/busybox",
    CROSS / "perfwrap",
    CROSS / "libperfwrap.so",
    CROSS / "tests/pmu/loop",
    CROSS / "tests/workloads/split",
    CROSS / "tests/workloads/no_perf",
]


def initrd_build(folder):
    root = folder / "root"
    for name in ("bin", "dev", "etc", "lib", "proc", "sys", "tmp"):
        (root / name).mkdir(parents=True)
    for program in PROGRAMS:
        shutil.copy(program, root / "bin")
    libraries = [LIBC / name for name in ("ld-linux-aarch64.so.1", "libc.so.6", "libm.so.6")]
    for library in (*libraries, *SYSROOT.glob("**/lib*.so.[0-9]")):
        shutil.copy(library, root / "lib")
    (root / "bin/sh").symlink_to("busybox")
    (root / "etc/passwd").write_text(f"user:x:{NOBODY}:{NOBODY}::/tmp:/bin/sh\n")
    (root / "etc/group").write_text(f"user:x:{NOBODY}:\n")
    shutil.copy(Path(__file__).with_name("init.sh"), root / "init")
    script = "chmod -R 755 . && find . | cpio --quiet -o -H newc -R 0:0 >../initrd"
    subprocess.run(script, shell=True, cwd=root, check=True)
    return folder / "initrd"


class Guest:
    def __init__(self, initrd, cpu):
        self.console = b""
        self.qemu = subprocess.Popen(
            [
                *("qemu-system-aarch64", "-accel", "tcg", "-M", "virt", "-cpu", cpu, "-m", "512"),
                *("-icount", "shift=1,sleep=off", "-nic", "none", "-display", "none"),
                *("-monitor", "none", "-serial", "stdio", "-no-reboot"),
                *("-kernel", SYSROOT / "vmlinuz", "-initrd", initrd),
                *("-append", "console=ttyAMA0 loglevel=1 panic=-1"),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )

    def __enter__(self):
        try:
            self.answer()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.qemu.kill()
        self.qemu.communicate()

    def answer(self):
        deadline = time.monotonic() + TIMEOUT_S
        while b"\n" not in self.console.partition(b"@@ ")[2]:
            left = max(0, deadline - time.monotonic())
            ready = select.select([self.qemu.stdout], [], [], left)[0]
            more = os.read(self.qemu.stdout.fileno(), 1 << 16) if ready else b""
            assert more, f"the guest gave no answer: {self.console.decode(errors='replace')}"
            self.console += more
        line, _, self.console = self.console.partition(b"@@ ")[2].partition(b"\n")
        status, out, err = line.rstrip(b"\r").split(b" ")
        return int(status), base64.b64decode(out).decode(), base64.b64decode(err).decode()

    def shell(self, command, user=False, status=0):
        """Gives standard output and standard error, after it has checked the exit status."""
        if user:
            command = f"su user -c {shlex.quote(command)}"
        self.qemu.stdin.write(f"{command}\n".encode())
        actual, out, err = self.answer()
        assert actual == status, (command, actual, err)
        return out, err

    def measure(self, arguments, **options):
        return parse_result(self.shell(f"perfwrap -q -o - {arguments}", **options)[0])

    def doctor(self, **options):
        """The checks by their names."""
        report = json.loads(self.shell("perfwrap doctor --format json", **options)[0])
        return {check["name"]: check for check in report["checks"]}

    def events(self, pattern, **options):
        """What `perfwrap list` tells, by the events' names."""
        report = json.loads(self.shell(f"perfwrap list --format json {pattern}", **options)[0])
        return {event["name"]: event for event in report["events"]}

    def set_paranoid(self, level):
        self.shell(f"sysctl -w kernel.perf_event_paranoid={level}")

    def follow(self, advice):
        """Carries out the command that the advice gives in backquotes, as its reader would."""
        command = advice.split("`")[1].removeprefix("sudo ")
        self.shell(command.replace("$(id -g)", str(NOBODY)).replace("sysctl ", "sysctl -w "))
