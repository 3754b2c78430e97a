// pixfuse for C++14 and later: objects that clean up after themselves, and failures as exceptions.
// It needs no CUDA header. docs/api.md is the guide.
#ifndef PIXFUSE_HPP
#define PIXFUSE_HPP

#include "pixfuse.h"

#include <memory>
#include <stdexcept>

// CUDA's vector types.
struct uchar3;
struct uchar4;
struct float3;
struct float4;

namespace pixfuse {
inline namespace v1 {

class Error : public std::runtime_error {
public:
    explicit Error(const pixfuse_error &error) : std::runtime_error(error.message), code(error.status) {}
    pixfuse_status status() const noexcept { return code; }

private:
    pixfuse_status code;
};

// Calls a function of pixfuse.h without its last argument, and throws Error if it fails.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments)
{
    pixfuse_error error;
    if (function(arguments..., &error) != PIXFUSE_OK)
        throw Error(error);
}

// A picture in device memory. It owns nothing.
struct Image {
    pixfuse_desc desc;
    pixfuse_planes planes;
};

// The floats that mean black and white. There is no default: networks want 0 to 1, and jetson-utils 0 to 255.
struct Range {
    Range(float black_value, float white_value) : black(black_value), white(white_value) {}
    float black, white;
};

// Planes that follow each other in one buffer. `pitch` is the first plane's, in bytes, and the others' keep their
// proportion to it; 0 means that rows are tightly packed.
inline Image image(pixfuse_format format, const void *data, int width, int height, size_t pitch = 0)
{
    Image result{};
    result.desc.format = format;
    result.desc.width = width;
    result.desc.height = height;
    size_t row_bytes[4] = {};
    size_t block_bytes[4] = {}; // of two pixels, so that an odd width does not upset the proportion
    int rows[4] = {};
    pixfuse_format_planes(format, 2, 2, block_bytes, rows);
    const int planes = pixfuse_format_planes(format, width, height, row_bytes, rows);
    char *next = static_cast<char *>(const_cast<void *>(data));
    for (int i = 0; i < planes && data; ++i) {
        const size_t step = pitch != 0 ? pitch * block_bytes[i] / block_bytes[0] : row_bytes[i];
        result.planes.data[i] = next;
        result.planes.pitch[i] = static_cast<ptrdiff_t>(step);
        next += step * static_cast<size_t>(rows[i]);
    }
    return result;
}

inline Image image(pixfuse_format format, const void *data, int width, int height, Range range, size_t pitch = 0)
{
    Image result = image(format, data, width, height, pitch);
    result.desc.float_black = range.black;
    result.desc.float_white = range.white;
    return result;
}

// Vectors hold R, G, B and alpha. For the other order, change `desc.format`.
inline Image image(const uchar3 *data, int width, int height, size_t pitch = 0)
{
    return image(PIXFUSE_FORMAT_RGB24, data, width, height, pitch);
}

inline Image image(const uchar4 *data, int width, int height, size_t pitch = 0)
{
    return image(PIXFUSE_FORMAT_RGBA, data, width, height, pitch);
}

inline Image image(const float3 *data, int width, int height, Range range, size_t pitch = 0)
{
    return image(PIXFUSE_FORMAT_RGBF32, data, width, height, range, pitch);
}

inline Image image(const float4 *data, int width, int height, Range range, size_t pitch = 0)
{
    return image(PIXFUSE_FORMAT_RGBAF32, data, width, height, range, pitch);
}

// It must outlive its plans.
class Context {
public:
    explicit Context(void *cuda_context = nullptr)
    {
        pixfuse_context *created = nullptr;
        call(pixfuse_context_create, cuda_context, &created);
        handle.reset(created);
    }

    // `options` gives everything but the two pictures.
    void convert(const Image &src, const Image &dst, void *stream = nullptr, pixfuse_config options = {}) const
    {
        options.src = src.desc;
        options.dst = dst.desc;
        call(pixfuse_convert, get(), &options, &src.planes, &dst.planes, stream);
    }

    void convert_batch(const pixfuse_config &config, pixfuse_batch batch, void *stream = nullptr) const
    {
        batch.size = sizeof batch;
        call(pixfuse_batch_convert, get(), &config, &batch, stream);
    }

    pixfuse_context *get() const noexcept { return handle.get(); }

private:
    struct Destroy {
        void operator()(pixfuse_context *context) const noexcept { pixfuse_context_destroy(context); }
    };
    std::unique_ptr<pixfuse_context, Destroy> handle;
};

class Plan {
public:
    Plan(const Context &context, const pixfuse_config &config) : Plan(context.get(), config) {}

    Plan(pixfuse_context *context, const pixfuse_config &config)
    {
        pixfuse_plan *created = nullptr;
        call(pixfuse_plan_create, context, &config, &created);
        handle.reset(created);
    }

    void update(const pixfuse_config &config, void *stream = nullptr)
    {
        call(pixfuse_plan_update, get(), &config, stream);
    }

    void run(const pixfuse_planes &src, const pixfuse_planes &dst, void *stream = nullptr) const
    {
        call(pixfuse_plan_run, get(), &src, &dst, stream);
    }

    void submit(const pixfuse_job *jobs, size_t count, void *stream = nullptr) const
    {
        call(pixfuse_plan_submit, get(), jobs, count, stream);
    }

    void pin_crop(void *stream = nullptr) { call(pixfuse_plan_pin_crop, get(), stream); }

    const char *stages() const noexcept { return pixfuse_plan_stages(get()); }
    const char *describe() const noexcept { return pixfuse_plan_describe(get()); }
    pixfuse_plan *get() const noexcept { return handle.get(); }

private:
    struct Destroy {
        void operator()(pixfuse_plan *plan) const noexcept { pixfuse_plan_destroy(plan); }
    };
    std::unique_ptr<pixfuse_plan, Destroy> handle;
};

// For the `overlay` of a pixfuse_layer.
class Overlay {
public:
    explicit Overlay(const Context &context) : Overlay(context.get()) {}

    explicit Overlay(pixfuse_context *context)
    {
        pixfuse_overlay *created = nullptr;
        call(pixfuse_overlay_create, context, &created);
        handle.reset(created);
    }

    void set_picture(const pixfuse_overlay_picture &picture) { call(pixfuse_overlay_set_picture, get(), &picture); }

    pixfuse_overlay *get() const noexcept { return handle.get(); }

private:
    struct Destroy {
        void operator()(pixfuse_overlay *overlay) const noexcept { pixfuse_overlay_destroy(overlay); }
    };
    std::unique_ptr<pixfuse_overlay, Destroy> handle;
};

} // namespace v1
} // namespace pixfuse

#endif
