# shellcheck shell=bash
# Gets the programs that the scripts need, from Debian and conda-forge.  Where
# there is no dpkg, they are taken to be installed.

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
    command -v dpkg-query >/dev/null || return 0
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null |
            grep -qx installed || echo "$package"
    done
}

# Installs those Debian packages that are missing, with sudo unless root.
need_packages() {
    local missing sudo=()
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
    # Scripts that run side by side take turns.
    quietly flock /var/lib/apt "${sudo[@]}" apt-get update
    quietly flock /var/lib/apt "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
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

# private_apt DIR [OPTION...]: sets apt to an apt-get with its state in DIR/apt,
# which needs no privileges.
private_apt() {
    mkdir -p "$1/apt/lists/partial" "$1/apt/archives/partial"
    apt=(env -C "$1/apt/archives" apt-get -o "Dir::State::Lists=$1/apt/lists"
        -o "Dir::Cache=$1/apt" -o Debug::NoLocking=1 --no-install-recommends -y "${@:2}")
    quietly "${apt[@]}" update
}

# Unpacks what private_apt DIR has downloaded.
unpack_downloads() {
    printf '%s\0' "$1"/apt/archives/*.deb | xargs -0 -I {} dpkg-deb -x {} "$1"
    rm -rf "$1/apt"
}

# unpack DIR 'PACKAGE...' [PACKAGE...]: the first come with the dependencies
# that this machine lacks, and the others alone.
unpack() {
    say "unpacking Debian packages into $1: ${*:2}"
    private_apt "$1"
    # shellcheck disable=SC2086 # a list
    quietly "${apt[@]}" install --download-only --reinstall $2
    [ $# -lt 3 ] || quietly "${apt[@]}" download "${@:3}"
    unpack_downloads "$1"
}

# conda_install DIR PACKAGE...
conda_install() {
    command -v micromamba >/dev/null ||
        die "this needs packages from conda-forge: put micromamba on the PATH"
    say "installing conda-forge packages into $1: ${*:2}"
    quietly micromamba create -y --root-prefix "$cache/mamba" \
        --override-channels -c conda-forge -p "$@"
}

# The TAP tests' tools.  PostgreSQL's Perl modules are for a server without any.
need_test_tools() {
    local tools=$cache/test-tools client
    client=postgresql-client-$(debian_major 2>/dev/null) || client=
    [ -n "$(missing_packages libipc-run-perl libfaketime ${client:+"$client"})" ] || return 0
    cached test-tools unpack 'libipc-run-perl libfaketime' ${client:+"$client"}
    export PERL5LIB=$tools/usr/share/perl5${PERL5LIB:+:$PERL5LIB}
    export PG_TAP=${PG_TAP:-$tools/usr/lib/postgresql/${client##*-}/lib/pgxs/src/test/perl}
    MUID_LIBFAKETIME=$(echo "$tools"/usr/lib/*/faketime/libfaketime.so.1)
    export MUID_LIBFAKETIME
}

# The major version of PostgreSQL in this release of Debian.
debian_major() {
    case $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) in
        bookworm) echo 15 ;;
        trixie) echo 17 ;;
        *) die "only Debian 12 and 13 are set up automatically; elsewhere, set PG_CONFIG" ;;
    esac
}
