// The emulated driver's objects, and the wrapper that every entry point runs in.
#pragma once

#include <ffnvcodec/dynlink_cuda.h>

#include <bit>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#define DRIVER_API extern "C" __attribute__((visibility("default"))) CUresult

namespace pixfuse::emulator {

// The driver's own numbers; nv-codec-headers names only a few.
enum class Code {
    invalid_value = 1,
    out_of_memory = 2,
    not_initialized = 3,
    no_device = 100,
    invalid_device = 101,
    invalid_context = 201,
    invalid_ptx = 218,
    unsupported_ptx_version = 222,
    invalid_handle = 400,
    not_found = 500,
    illegal_address = 700,
    not_supported = 801,
    unknown = 999,
};

struct Failure {
    Code code;
    std::string misuse; // empty if a correct program can meet this failure
};

inline void require(bool holds, Code code, const char *misuse = "")
{
    if (!holds)
        throw Failure{code, misuse};
}

// Handles are serial numbers, so a stale one never names a newer object.
using Handle = std::uint64_t;

struct Object {
    Handle context = 0; // a context's is its own
    virtual ~Object() = default;
    [[nodiscard]] virtual const char *kind() const = 0;
};

struct Context : Object {
    int device = 0;
    [[nodiscard]] const char *kind() const override { return "context"; }
};

struct Allocation {
    Handle context;
    int device;
    std::size_t size;
    std::unique_ptr<void, void (*)(void *)> bytes;
};

struct Array : Object {
    std::size_t row_bytes = 0, rows = 0;
    bool for_surfaces = false;
    std::vector<std::uint32_t> words;
    [[nodiscard]] const char *kind() const override { return "array"; }
};

struct Surface : Object {
    std::weak_ptr<Array> array;
    [[nodiscard]] const char *kind() const override { return "surface object"; }
};

struct Settings {
    std::size_t memory = std::size_t{8} << 30;
    int devices = 2;
    int capability = 90;
    int multiprocessors = 132;
    std::string model;
    int registers = 32;
    int driver = 13090;
    int capturing = 0;
    bool strict = false, expect = false;
    std::string fail_name;
    long long fail_in = 0;
};

struct State {
    std::mutex mutex;
    Settings settings;
    bool initialized = false;
    Handle last_handle = 0x1000; // above the special streams
    std::map<Handle, std::shared_ptr<Object>> objects;
    std::map<CUdeviceptr, std::shared_ptr<Allocation>> allocations;
    std::map<std::string, long long, std::less<>> counts;
    std::string failed_call;

    State();
    bool set(std::string_view name, std::string_view value);
};

State &state();
extern thread_local bool inside_driver;

enum Traits { plain = 0, allocates = 1, waits = 2, releases = 4, before_init = 8 };

// Counts the call, fails it if asked to, and runs `body` under the lock. A Failure becomes the result.
CUresult enter(std::string_view name, int traits, const std::function<void()> &body);

// By reference, so that nothing is allocated before the thread counts as inside the driver.
template <class Body>
CUresult call(std::string_view name, int traits, Body body)
{
    return enter(name, traits, std::ref(body));
}

// All that follows needs the lock.
void report_misuse(const std::string &what);
void reclaim(Handle context); // frees what a context owns, and reports it as leaked
Context &current_context();
void require_current(Handle context);
void require_current_to_release(Handle context);
void require_stream(CUstream stream);
std::size_t bytes_in_use(int device);
std::shared_ptr<Allocation> allocation_at(CUdeviceptr address); // or null

template <class Public>
Public add(std::shared_ptr<Object> object)
{
    const Handle handle = ++state().last_handle;
    object->context = dynamic_cast<Context *>(object.get()) ? handle : current_context().context;
    state().objects.emplace(handle, std::move(object));
    return std::bit_cast<Public>(handle);
}

template <class T, class Public>
std::shared_ptr<T> find(Public handle, Code code = Code::invalid_handle)
{
    const auto at = state().objects.find(std::bit_cast<Handle>(handle));
    auto object = at == state().objects.end() ? nullptr : std::dynamic_pointer_cast<T>(at->second);
    require(object != nullptr, code, "a handle is stale, or of another kind");
    return object;
}

template <class T, class Public>
std::shared_ptr<T> find_here(Public handle)
{
    auto object = find<T>(handle);
    require_current(object->context);
    return object;
}

template <class T, class Public>
void release(Public handle)
{
    require_current_to_release(find<T>(handle)->context);
    state().objects.erase(std::bit_cast<Handle>(handle));
}

template <class T>
T &out(T *pointer)
{
    require(pointer != nullptr, Code::invalid_value, "a pointer is null");
    return *pointer;
}

} // namespace pixfuse::emulator
