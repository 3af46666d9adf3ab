# shellcheck shell=bash
# Gets the programs that the scripts need, on Debian.
#
# PostgreSQL itself is only ever unpacked into the cache: installing Debian's
# package would create a cluster, and upgrading it would restart the user's.

umask 022

# Root's home is closed to the unprivileged user who runs the servers.
if [ "$(id -u)" = 0 ]; then
    cache=${MUID_CACHE:-/var/cache/muid}
else
    cache=${MUID_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/muid}
fi

say() {
    echo "==> $*" >&2
}

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) || {
        echo "$output" >&2
        die "failed: $*"
    }
}

missing_packages() {
    local package
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null |
            grep -qx installed || echo "$package"
    done
}

# Installs those Debian packages that are missing, with sudo unless root.
need_packages() {
    local missing sudo=()
    command -v dpkg-query >/dev/null || return 0
    mapfile -t missing < <(missing_packages "$@")
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ]; then
        sudo=(sudo)
        say "some Debian packages are missing: ${missing[*]}"
        if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || sudo -v; }; then
            die "installing them takes root: apt-get install ${missing[*]}"
        fi
    fi
    say "installing Debian packages: ${missing[*]}"
    quietly "${sudo[@]}" apt-get update
    quietly "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}"
}

# cached NAME COMMAND...: has COMMAND fill $cache/NAME, given as its first
# argument, unless an earlier run got to the end of that.
cached() {
    local dir=$cache/$1 fill=$2
    shift 2
    [ ! -e "$dir/.complete" ] || return 0
    mkdir -p "$cache"
    (
        flock 9
        [ ! -e "$dir/.complete" ] || exit 0
        rm -rf "$dir"
        "$fill" "$dir" "$@"
        touch "$dir/.complete"
    ) 9>"$dir.lock"
}

# unpack DIR PACKAGE... [-- PACKAGE...]: those before -- come with the
# dependencies that this machine lacks.  apt gets a state of its own, so that
# this needs no privileges.
unpack() {
    local dir=$1 apt whole=() deb
    shift
    while [ $# -gt 0 ] && [ "$1" != -- ]; do
        whole+=("$1")
        shift
    done
    say "unpacking Debian packages into $dir: ${whole[*]} ${*:2}"
    mkdir -p "$dir/apt/lists/partial" "$dir/apt/archives/partial"
    apt=(apt-get -o "Dir::State::Lists=$dir/apt/lists" -o "Dir::Cache=$dir/apt"
        -o Debug::NoLocking=1)
    quietly "${apt[@]}" update
    quietly "${apt[@]}" install -y --download-only --reinstall \
        --no-install-recommends "${whole[@]}"
    [ $# -lt 2 ] || quietly env -C "$dir/apt/archives" "${apt[@]}" download "${@:2}"
    for deb in "$dir"/apt/archives/*.deb; do
        dpkg-deb -x "$deb" "$dir"
    done
    rm -rf "$dir/apt"
}

# The major version of PostgreSQL in this release of Debian.
debian_major() {
    case $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) in
        bookworm) echo 15 ;;
        trixie) echo 17 ;;
        *) die "only Debian 12 and 13 are set up automatically; elsewhere, set PG_CONFIG" ;;
    esac
}

# Sets debian_root to where Debian's PostgreSQL and its test tools are: empty
# if all are installed, else a folder in the cache.
need_debian_postgres() {
    local major server dev arch
    major=$(debian_major)
    server=("postgresql-$major" "postgresql-client-$major" libpq5 libipc-run-perl libfaketime)
    dev=("postgresql-server-dev-$major" libpq-dev)
    debian_root=
    [ -n "$(missing_packages "${server[@]}" "${dev[@]}")" ] || return 0
    debian_root=$cache/debian-$major
    cached "debian-$major" unpack "${server[@]}" -- "${dev[@]}"
    arch=$(gcc -print-multiarch)
    export LD_LIBRARY_PATH=$debian_root/usr/lib/$arch:$debian_root/lib/$arch
}

# mamba_create DIR ARGUMENT...
mamba_create() {
    command -v micromamba >/dev/null ||
        die "this needs packages from conda-forge: put micromamba on the PATH"
    quietly micromamba create -y --root-prefix "$cache/mamba" \
        --override-channels -c conda-forge -p "$@"
}

# conda_install DIR PACKAGE...
conda_install() {
    say "installing conda-forge packages into $1: ${*:2}"
    mamba_create "$@"
}

need_conda_postgres() {
    cached "conda-$1" conda_install "postgresql=$1"
}

# The compiler that the build files of conda-forge's PostgreSQL name.
need_conda_gcc() {
    cached conda-gcc conda_install gcc_linux-64 sysroot_linux-64=2.17
    PATH=$PATH:$cache/conda-gcc/bin
}
