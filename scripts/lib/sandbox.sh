# shellcheck shell=bash
# A temporary folder with a private copy of PostgreSQL and muid installed in
# it.  The folder and its servers go when the script ends, however it ends.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
. "$top/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/servers.sh
. "$top/scripts/lib/servers.sh"

# Nothing in the environment may lead to one of the user's servers.
while read -r name; do
    [[ $name == PG_CONFIG || $name == PG_TAP ]] || unset "$name"
done < <(compgen -e PG)
unset DESTDIR MAKEFLAGS
export LC_ALL=C.UTF-8

close_sandbox() {
    local file pid
    trap '' INT TERM HUP
    while read -r file; do
        pid=$(head -n 1 "$file" 2>/dev/null) || continue
        # A killed server leaves its file, and the number may have been reused.
        [ "$(readlink "/proc/$pid/cwd")" = "${file%/*}" ] || continue
        kill -QUIT "$pid" 2>/dev/null || continue
        for _ in {1..100}; do
            [ -e "/proc/$pid/cwd" ] || break
            sleep 0.1
        done
    done < <(find "$sandbox" -name postmaster.pid 2>/dev/null)
    rm -rf "$sandbox"
}

open_sandbox() {
    need_packages gcc libc6-dev make perl tzdata
    sandbox=$(realpath "$(mktemp -d "${TMPDIR:-/tmp}/muid.XXXXXX")")
    trap close_sandbox EXIT
    trap 'exit 130' INT
    chmod 755 "$sandbox"
    mkdir -m 700 "$sandbox/run"
    [ "$(id -u)" != 0 ] || chown nobody "$sandbox/run"
}

# Runs a command in $sandbox/run.  PostgreSQL refuses to run as root.
unprivileged() {
    local as=()
    [ "$(id -u)" != 0 ] ||
        as=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    "${as[@]}" env -C "$sandbox/run" HOME="$sandbox/run" TMPDIR="$sandbox/run" "$@"
}

# copy_postgres PG_CONFIG: sets bindir.
copy_postgres() {
    local copy
    copy=$(mktemp -d "$sandbox/pg.XXX")
    chmod 755 "$copy"
    bindir=$("$top/scripts/copy-postgres" "$1" "$copy")
    bindir=${bindir%/*}
}

# install_muid PG_CONFIG [MAKE_ARGUMENT...]: sets bindir, and build to a built
# copy of the source.
install_muid() {
    say "building muid for $("$1" --version)"
    copy_postgres "$1"
    build=$sandbox/source
    mkdir "$build"
    tar -C "$top" --exclude=./build --exclude=node_modules -cf - . | tar -C "$build" --no-same-owner -xf -
    chmod -R u+w,a+rX "$build"
    quietly make -C "$build" PG_CONFIG="$bindir/pg_config" clean
    quietly make -C "$build" PG_CONFIG="$bindir/pg_config" -j"$(nproc)" with_llvm=no "${@:2}" install
    [ "$(id -u)" != 0 ] || chown -R nobody "$build"
}

# build_pgbouncer DIR, from Debian 13's source: Debian 12's version has no prepared statements.
build_pgbouncer() {
    say "building PgBouncer into $1"
    suite_apt "$1" deb-src trixie
    quietly "${apt[@]}" source --download-only pgbouncer
    tar -C "$1/apt" --strip-components=1 -xf "$1"/apt/archives/*.orig.tar.gz
    quietly env -C "$1/apt" ./configure --without-openssl --without-cares
    quietly make -C "$1/apt" -j"$(nproc)" pgbouncer
    mv "$1/apt/pgbouncer" "$1"
    rm -rf "$1/apt"
}

# Adds Debian's builds of other programs to the copy of Debian's server.
install_peers() {
    local major folder
    major=$(debian_major)
    [[ $bindir == */usr/lib/postgresql/$major/bin ]] || die "--peers needs Debian's PostgreSQL"
    cached "modules-$major" unpack libpq5 "postgresql-$major-"{cron,repack}
    need_packages libevent-dev pkg-config
    cached pgbouncer-built build_pgbouncer
    need_packages python3
    cached patroni unpack 'python3-etcd patroni' etcd-server
    export MUID_PGBOUNCER=$cache/pgbouncer-built/pgbouncer MUID_PATRONI=$cache/patroni
    for folder in lib share; do
        cp -R --remove-destination "$cache/modules-$major/usr/$folder/postgresql" "${bindir%/lib/postgresql/*}/$folder"
    done
}

server_environment=()

# start_cluster [SETTING...]: a new cluster from $bindir, on a private socket.
start_cluster() {
    PGHOST=$(unprivileged mktemp -d)
    export PGHOST PGUSER=postgres PGDATABASE=postgres
    quietly unprivileged "$bindir/initdb" -D "$PGHOST/data" -U postgres -A trust -N
    printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$PGHOST'" "$@" \
        >>"$PGHOST/data/postgresql.conf"
    quietly unprivileged "${server_environment[@]}" \
        "$bindir/pg_ctl" -D "$PGHOST/data" -l "$PGHOST/log" -w start
}

stop_cluster() {
    quietly unprivileged "$bindir/pg_ctl" -D "$PGHOST/data" -m immediate stop
}

# Prints the README's first SQL example.
readme_example() {
    awk '/^```sql/ { inside = 1; next } inside && /^```/ { exit } inside' "$top/README.md"
}
