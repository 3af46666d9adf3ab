# shellcheck shell=bash disable=SC2154 # packages.sh sets $cache and $apt
# Gets a PostgreSQL server.  It only ever goes into the cache: installing
# Debian's package would create a cluster, and upgrading it would restart one.

# suite_apt DIR TYPE SUITE...: a private_apt on these suites of the machine's
# Debian mirror, with nothing taken to be installed.
suite_apt() {
    local mirror suite
    private_apt "$1"
    # shellcheck disable=SC2016 # apt expands it
    mirror=$("${apt[@]}" indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    for suite in "${@:3}"; do
        echo "$2 $mirror $suite main"
    done >"$1/apt/sources.list"
    touch "$1/apt/status"
    private_apt "$1" -o "Dir::Etc::SourceList=$1/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o "Dir::State::status=$1/apt/status"
}

# build_with_assertions DIR MAJOR, from the upstream tarball: Debian's patched
# tree would ignore --prefix.  Without OpenSSL, it would lack pgcrypto.
build_with_assertions() {
    local suite=sid
    [ "$2" != "$(debian_major)" ] || suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    need_packages bison flex bzip2 pkg-config libicu-dev libssl-dev
    say "building PostgreSQL $2 with assertions into $1"
    suite_apt "$1" deb-src "$suite"
    quietly "${apt[@]}" source --download-only "postgresql-$2"
    tar -C "$1/apt" --strip-components=1 -xf "$1"/apt/archives/*.orig.tar.*
    quietly env -C "$1/apt" ./configure --prefix="$1" --enable-cassert --with-icu --with-ssl=openssl \
        --without-readline --without-zlib CFLAGS=-O0
    quietly make -C "$1/apt" -j"$(nproc)" install-world-bin
    rm -rf "$1/apt"
}

# unpack_unstable DIR MAJOR SUITE [MODULE]: a server from sid or experimental.  Its
# programs are pointed at sid's libraries, which this machine's own must never load.
unpack_unstable() {
    local libraries lib loader program linking
    local packages=(postgresql{,-client,-server-dev}-"$2" libpq5 libpq-dev ${4:+"postgresql-$2-$4"})
    need_packages patchelf libpq5
    say "unpacking PostgreSQL $2 from Debian $3 into $1"
    suite_apt "$1" deb sid experimental
    quietly "${apt[@]}" download "${packages[@]/%//$3}"
    mapfile -t libraries < <(for deb in "$1"/apt/archives/{postgresql-{,client-}"$2",libpq5}_*.deb; do
        dpkg-deb -f "$deb" Depends | grep -oP '\blib(?!pq5)[\w.+-]+'
    done)
    quietly "${apt[@]}" install --download-only "${libraries[@]}"
    unpack_downloads "$1"
    lib=$1/usr/lib/$(gcc -print-multiarch)
    loader=$(echo "$lib"/ld-linux*)
    for program in "$1/usr/lib/postgresql/$2"/{bin/*,lib/pgxs/src/test/{regress/pg_regress,isolation/*}}; do
        [[ $program != */pgindent ]] || continue
        patchelf --set-interpreter "$loader" "$program"
        patchelf --force-rpath --set-rpath "$lib" "$program"
    done
    # muid-migrate links sid's libpgcommon, so it needs sid's C library as well.
    linking="$lib/libpq.so.5 $lib/libc.so.6 $loader -Wl,--disable-new-dtags,-rpath,$lib,--dynamic-linker,$loader"
    sed -i "s|^libpq = .*|libpq = $linking|" "$1/usr/lib/postgresql/$2/lib/pgxs/src/Makefile.global"
    # Debian 12's compiler lacks this warning and this keyword, and its headers this function.
    sed -i 's/ -Wmissing-variable-declarations//' "$1/usr/lib/postgresql/$2/lib/pgxs/src/Makefile.global"
    sed -i '/^#define HAVE_TYPEOF_UNQUAL/d; /^#define HAVE_DECL_STRLCPY/s/1/0/' "$1/usr/include/postgresql/$2/server/pg_config.h"
}

# Sets pg_config for a server as scripts/test names it.  With no name, it is
# $PG_CONFIG or else Debian's.
# shellcheck disable=SC2034 # for the caller
choose_postgres() {
    local name=${1:-} packages
    if [ -z "$name" ] && [ -n "${PG_CONFIG:-}" ]; then
        pg_config=$(command -v "$PG_CONFIG") || die "PG_CONFIG: $PG_CONFIG not found"
        return
    fi
    name=${name:-$(debian_major)}
    pg_config=/usr/lib/postgresql/$name/bin/pg_config
    [ "$name" != assert ] || name=assert-$(debian_major)
    if [[ $name == assert-* ]]; then
        cached "$name-ssl" build_with_assertions "${name#assert-}"
        pg_config=$cache/$name-ssl/bin/pg_config
    elif [ "$name" = 19 ]; then
        cached "unstable-$name" unpack_unstable "$name" experimental
        pg_config=$cache/unstable-$name$pg_config
    elif [ "$name" = timescale ]; then
        cached unstable-timescale unpack_unstable 18 sid timescaledb
        pg_config=$cache/unstable-timescale/usr/lib/postgresql/18/bin/pg_config
    elif [ "$name" != "$(debian_major 2>/dev/null)" ]; then
        name=${name#conda-}
        cached "conda-$name" conda_install "postgresql=$name"
        pg_config=$cache/conda-$name/bin/pg_config
        # The compiler that its build files name.
        cached conda-gcc conda_install gcc_linux-64 sysroot_linux-64=2.17
        PATH=$PATH:$cache/conda-gcc/bin
    else
        packages=("postgresql-$name" "postgresql-client-$name" libpq5 "postgresql-server-dev-$name" libpq-dev)
        [ -n "$(missing_packages "${packages[@]}")" ] || return 0
        cached "debian-$name" unpack "${packages[*]:0:3}" "${packages[@]:3}"
        pg_config=$cache/debian-$name$pg_config
        LD_LIBRARY_PATH=$(printf "%s/$(gcc -print-multiarch):" "$cache/debian-$name"{/usr,}/lib)
        export LD_LIBRARY_PATH=${LD_LIBRARY_PATH%:}
    fi
}
