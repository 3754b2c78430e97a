/* What the emulated libcuda.so.1 offers to tests, beside the driver API. Find these functions with dlsym: a real
 * driver lacks them.
 *
 * Each setting is also read from the environment at start-up, as PIXFUSE_EMULATOR_<NAME>.
 *
 *   FAIL        "N" fails the Nth driver call from now, "cuMemAlloc:N" the Nth of that name, and "0" none.
 *               A call that releases something still does so when it is made to fail.
 *   MEMORY      bytes on each device (8 GiB)
 *   DEVICES     how many there are (2)
 *   CAPABILITY  compute capability times ten (90)
 *   PROCESSORS  how many multiprocessors a device has (132)
 *   MODEL       what follows "pixfuse emulator 0" in a device's name, such as " GTX 1650"
 *   REGISTERS   how many every kernel needs (32); with a lower limit it reports spills
 *   DRIVER      as cuDriverGetVersion gives it (13090); PTX that is too new for it is refused
 *   CAPTURING   "1": streams say that a graph is capturing them, though their work is still done at once
 *   STRICT      "1": a leak or a misuse of the driver makes the process exit with status 99
 *   EXPECT      "1": a leak or a misuse is counted as "expected", and not reported
 */
#ifndef PIXFUSE_EMULATOR_CONTROL_H
#define PIXFUSE_EMULATOR_CONTROL_H

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Gives 0, or -1 for a name or value that it does not know. */
int pixfuse_emulator_set(const char *name, const char *value);

/* Calls so far: of one function, named without "_v2", or all "calls", "allocations" (of anything) or "waits".
 * Or "misuses", thread "blocks" or the "uploaded bytes" of 2D copies so far, or the "objects" or device "bytes" that
 * are alive now, or the last launch's "stream". */
long long pixfuse_emulator_count(const char *what);

/* The call that FAIL hit since it was last set, or NULL. */
const char *pixfuse_emulator_failed_call(void);

/* 1 while this thread is inside the driver, whose host allocations are not the caller's. */
int pixfuse_emulator_busy(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
