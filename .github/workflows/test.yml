name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the update test builds release 1.0

      - name: Install PostgreSQL on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y postgresql-16 postgresql-server-dev-16 libipc-run-perl libfaketime
          echo /usr/lib/postgresql/16/bin >>"$GITHUB_PATH"

      - name: Install PostgreSQL on macOS
        if: runner.os == 'macOS'
        env:
          HOMEBREW_NO_ANALYTICS: 1
        run: |
          brew install postgresql@17 cpanminus
          cpanm --notest --local-lib "$RUNNER_TEMP/perl" IPC::Run
          brew unpack --destdir "$RUNNER_TEMP/source" postgresql@17
          echo "$(brew --prefix postgresql@17)/bin" >>"$GITHUB_PATH"
          echo "PERL5LIB=$RUNNER_TEMP/perl/lib/perl5" >>"$GITHUB_ENV"
          echo "PG_TAP=$(echo "$RUNNER_TEMP"/source/*/src/test/perl)" >>"$GITHUB_ENV"

      - run: make
      - run: sudo make install PG_CONFIG="$(command -v pg_config)"
      - name: make installcheck
        run: |
          export PGDATA=$RUNNER_TEMP/data PGHOST=$RUNNER_TEMP
          initdb --no-locale --encoding=UTF8
          pg_ctl start -o "-h '' -k $PGHOST"
          make installcheck || { cat regression.diffs; exit 1; }
      - run: make prove_installcheck
      - run: make prove_installcheck PROVE_TESTS='test/slow/*.pl'
