# shellcheck shell=bash disable=SC2154 # common.sh sets root
# Runs test suites and adds up their results. Needs common.sh, and pipefail.
# The suites are those of `meson test`. They print "PASS name", "FAIL name: why" or "SKIP name: why" for each case.

passed=0 failed=0 skipped=0 failures=()

# Prints the names of all suites. "quick" is a sample of "unit", so it runs only when it is named.
all_suites() { sed -n "s/.*suite: '\([a-z]*\)'.*/\1/p" "$root"/{tests,tests/*,bench,examples}/meson.build | sort -u; }
usual_suites() { all_suites | grep -vx quick; }

check_suite() { grep -qFx -- "$1" <<<"$(all_suites)" || die "there is no suite '$1'; the suites are: $(all_suites | xargs)"; }

# meson_test SUITE [ARGUMENT...]: builds what the suite needs in $PIXFUSE_BUILD, and runs it on $PIXFUSE_DEVICE.
# Arguments go to the test that has the suite's name, and then the suite's other tests do not run.
meson_test() {
    local choice=(--suite "$1")
    (($# == 1)) || choice=("$1" "--test-args=${*:2}")
    meson test -C "$PIXFUSE_BUILD" --setup "$PIXFUSE_DEVICE" --verbose --num-processes 1 "${choice[@]}" |
        sed -uE '/^(\[[0-9]+\/[0-9]+\] |ninja: (Entering|no work)| *[0-9]+\/[0-9]+ |>>> |―|(Ok|Expected Fail|Fail|Unexpected Pass|Skipped|Timeout): |Full log|Summary of|$)/d'
}

# record_failure TEXT
record_failure() {
    echo "FAIL $1"
    failed=$((failed + 1))
    failures+=("FAIL $1")
}

# whole_lines COMMAND...: merges stderr into stdout a line at a time. Otherwise a message with no line break would run
# into the next PASS or FAIL, and hide it.
whole_lines() { { "$@" 2>&1 >&3 3>&- | { grep -a --line-buffered '' || true; }; } 3>&1; }

# run_suite LABEL LOG COMMAND...: shows all but the passes, which VERBOSE=1 shows too.
run_suite() {
    local label=$1 log=$2 status=0 start=$SECONDS pass fail skip
    local hide='/^PASS /d'
    [[ ! ${VERBOSE:-} ]] || hide=''
    whole_lines "${@:3}" </dev/null | tee "$log" | sed -u "$hide" || status=$?
    pass=$(grep -ac '^PASS ' "$log") || true
    fail=$(grep -ac '^FAIL ' "$log") || true
    skip=$(grep -ac '^SKIP ' "$log") || true
    passed=$((passed + pass)) failed=$((failed + fail)) skipped=$((skipped + skip))
    mapfile -t -O "${#failures[@]}" failures < <(grep -a '^FAIL ' "$log")
    if ((status && !fail)); then
        record_failure "$label: exit status $status"
    elif ((pass + fail + skip == 0)); then
        record_failure "$label: it ran no test"
    fi
    echo "== $label: $pass of $((pass + fail)) right, $skip skipped, $((SECONDS - start)) s"
}

# run_stage LABEL LOG COMMAND...: as run_suite, but it is also a failure if every test is skipped.
run_stage() {
    local before=$((passed + failed))
    run_suite "$@"
    ((passed + failed > before)) || record_failure "$1: it skipped every test"
}

# start_background LOG COMMAND...: runs a command that calls run_stage, beside what follows.
# A subshell cannot add to the totals, so it lists its passes too, for join_background to count.
start_background() {
    background_log=$1
    VERBOSE=1 "${@:2}" >"$background_log" 2>&1 &
    background_pid=$!
}

# join_background LABEL LOG: waits for that command, and shows and counts its results.
join_background() {
    local status=0
    wait "$background_pid" || status=$?
    run_stage "$1" "$2" sh -c "cat \"\$0\" && exit $status" "$background_log"
}

# Prints the closing lines, and fails if any test did.
summarise() {
    ((!failed)) || printf '== %s\n' "${failures[@]}"
    ((!skipped)) || echo "$skipped skipped"
    echo "$passed passed, $failed failed"
    ((!failed))
}
