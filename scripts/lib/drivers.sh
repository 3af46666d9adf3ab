# shellcheck shell=bash disable=SC2154 # packages.sh sets $cache
# Gets the client drivers and their languages.

npm_install() {
    say "installing npm packages into $1"
    mkdir "$1"
    cp "$2"/package{,-lock}.json "$1"
    quietly npm ci --prefix "$1" --ignore-scripts
}

# need_drivers FOLDER, that of the tests.  Exports MUID_PYTHON and NODE_PATH.
# The Go programs use Debian's libraries and its Go, whose standard library comes compiled.
need_drivers() {
    local packages=(libpostgresql-jdbc-java golang-go golang-github-{lib-pq,segmentio-ksuid}-dev) node
    command -v javac >/dev/null || packages+=(default-jdk-headless)
    command -v npm >/dev/null || packages+=(npm)
    need_packages "${packages[@]}"

    # Debian 12 has only SQLAlchemy 1.4, which does not cast its parameters.
    cached conda-python conda_install 'sqlalchemy>=2' 'psycopg>=3.1' asyncpg
    export MUID_PYTHON=$cache/conda-python/bin/python

    node=node-$(cksum <"$1/package-lock.json" | cut -d ' ' -f 1)
    cached "$node" npm_install "$1"
    export NODE_PATH=$cache/$node/node_modules
}
