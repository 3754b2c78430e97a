// Failures are exceptions inside the library, and become status codes at the C boundary.
#pragma once

#include <cstdio>
#include <exception>
#include <new>

#include "pixfuse.h"
#include "ptx/error.hpp"

#ifdef __MINGW32__
#define PIXFUSE_PRINTF(text, values) __attribute__((format(__MINGW_PRINTF_FORMAT, text, values)))
#else
#define PIXFUSE_PRINTF(text, values) __attribute__((format(printf, text, values)))
#endif

namespace pixfuse {

// Allocates nothing, so it can report a lack of memory.
struct Error : std::exception {
    pixfuse_error details{};

    const char *what() const noexcept override { return details.message; }
};

[[noreturn]] PIXFUSE_PRINTF(2, 3) void fail(pixfuse_status status, const char *format, ...);

// Fails with PIXFUSE_ERROR_INVALID unless `ok`. A macro, so that the message costs nothing when all is well.
#define PIXFUSE_REQUIRE(ok, ...) ((ok) ? void() : ::pixfuse::fail(PIXFUSE_ERROR_INVALID, __VA_ARGS__))

// Runs the body of the C function `name`.
template <class Body>
pixfuse_status guarded(const char *name, pixfuse_error *error, Body body) noexcept
{
    try {
        try {
            body();
            return PIXFUSE_OK;
        } catch (const std::bad_alloc &) {
            fail(PIXFUSE_ERROR_MEMORY, "%s ran out of host memory", name);
        } catch (const ptx::Error &refusal) {
            fail(PIXFUSE_ERROR_INVALID, "%s", refusal.what());
        }
    } catch (const Error &failure) {
        if (error)
            *error = failure.details;
        return failure.details.status;
    }
}

} // namespace pixfuse
