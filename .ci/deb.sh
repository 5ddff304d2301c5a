#!/bin/sh
# deb.sh BUILD VERSION: packs what `make deb` has installed under BUILD/deb.
set -eu

version=$2
architecture=$(dpkg --print-architecture)
cd "$1/deb"
root=debian/perfwrap

# Debian's zsh looks here.
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
gzip -9n "$root/usr/share/man/man1/perfwrap.1"
strip --strip-debug "$root/usr/bin/perfwrap" "$root"/usr/lib/*.so

# libelf, zlib and libpfm are loaded on demand, so no tool can see that they are needed.
echo 'Source: perfwrap' >debian/control
linked=$(dpkg-shlibdeps -O "$root/usr/bin/perfwrap" | sed 's/^shlibs:Depends=//')

mkdir -m 755 "$root/DEBIAN"
cat >"$root/DEBIAN/control" <<CONTROL
Package: perfwrap
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-perfwrap maintainers} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $linked, libelf1, libpfm4, zlib1g
Recommends: valgrind
Section: devel
Priority: optional
Description: what one operation of a benchmark costs
 Counts cycles, instructions, cache misses, system calls or any other perf
 event inside a benchmark's measured windows, and divides by its operations.
CONTROL
dpkg-deb --root-owner-group --build "$root" "../perfwrap_${version}_$architecture.deb"
