#!/bin/sh
# fetch_sysroot.sh FOLDER: unpacks Debian's arm64 kernel, BusyBox and the launcher's libraries there.
# apt works on a state of its own, so the host's packages and architectures stay as they are.
set -eu

mkdir -p "$1"
sysroot=$(realpath "$1")
state=$sysroot.apt
rm -rf "$state"
mkdir -p "$state/lists/partial" "$state/cache/archives/partial" "$state/debs"
: >"$state/status"
cat >"$state/apt.conf" <<END
APT::Architecture "arm64";
#clear APT::Architectures;
APT::Architectures { "arm64"; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "3";
Dir::State::Lists "$state/lists";
Dir::State::status "$state/status";
Dir::Cache "$state/cache";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END

# Another repository of the host's may lack arm64; what matters is that the download succeeds.
apt-get -qq -c "$state/apt.conf" update || true
kernel=$(apt-cache -c "$state/apt.conf" depends linux-image-cloud-arm64 |
    awk '$1 == "Depends:" { print $2; exit }')
cd "$state/debs"
apt-get -qq -c "$state/apt.conf" download "${kernel:?apt knows no arm64 kernel}" busybox-static \
    libjansson4 libjansson-dev libelf1 libelf-dev libdw-dev \
    libiberty-dev libpfm4 libpfm4-dev libxxhash-dev zlib1g zlib1g-dev
for package in *.deb; do
    dpkg-deb --fsys-tarfile "$package" |
        tar -x -C "$sysroot" --exclude='*/lib/modules' --exclude=./usr/share
done
mv "$sysroot"/boot/vmlinuz-* "$sysroot/vmlinuz"
rm -rf "$state"
