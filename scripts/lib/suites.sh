# shellcheck shell=bash disable=SC2154 # common.sh sets root
# Runs test suites and adds up their results. Needs common.sh, and pipefail.
# A suite is the program tests/NAME/run. It prints "PASS name", "FAIL name: why" or "SKIP name: why" for each test.

passed=0 failed=0 skipped=0 failures=()

# Prints the names of all suites.
all_suites() {
    local run
    for run in "$root"/tests/*/run; do basename "${run%/run}"; done
}

check_suite() { [[ -x $root/tests/$1/run ]] || die "there is no suite '$1'; the suites are: $(all_suites | xargs)"; }

# record_failure TEXT
record_failure() {
    echo "FAIL $1"
    failed=$((failed + 1))
    failures+=("FAIL $1")
}

# run_suite LABEL LOG COMMAND...: shows all but the passes, which VERBOSE=1 shows too.
run_suite() {
    local label=$1 log=$2 status=0 start=$SECONDS pass fail skip
    local hide='/^PASS /d'
    [[ ! ${VERBOSE:-} ]] || hide=''
    "${@:3}" 2>&1 </dev/null | tee "$log" | sed -u "$hide" || status=$?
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

# Prints the closing lines, and fails if any test did.
summarise() {
    ((!failed)) || printf '== %s\n' "${failures[@]}"
    ((!skipped)) || echo "$skipped skipped"
    echo "$passed passed, $failed failed"
    ((!failed))
}
