// A CUDA device as an application on FFmpeg's libraries holds it, and frames on it.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include <ffnvcodec/dynlink_loader.h>

extern "C" {
#include <libavutil/frame.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
#include <libavutil/pixdesc.h>
}

namespace lavfi {

// Each throws if a call of FFmpeg or of the driver failed.
int must(int status, const std::string &what);
void must_cu(CUresult result, const std::string &what);

template <class T, void (*Free)(T **)>
struct Freer {
    void operator()(T *pointer) const { Free(&pointer); }
};
template <class T, void (*Free)(T **)>
using Owned = std::unique_ptr<T, Freer<T, Free>>;
using Frame = Owned<AVFrame, av_frame_free>;
using Buffer = Owned<AVBufferRef, av_buffer_unref>;

Frame new_frame();
Frame clone(const AVFrame &frame);
Frame host_frame(AVPixelFormat format, int width, int height);
AVHWFramesContext &pool_of(const AVFrame &frame);

// Both carry the frame's properties over.
Frame upload(const AVFrame &host, AVBufferRef *pool);
Frame download(const AVFrame &frame);

class Device {
public:
    enum class Stream { shared_default, own };

    explicit Device(Stream stream = Stream::shared_default, int index = 0);
    // In the CUDA context of `owner`, which must outlive it.
    Device(const Device &owner, Stream stream);
    ~Device();
    Device(const Device &) = delete;
    Device &operator=(const Device &) = delete;

    // Makes the context current on this thread while it lives, for direct calls of the driver.
    class Current {
    public:
        explicit Current(const Device &device);
        ~Current();
        Current(const Current &) = delete;
        Current &operator=(const Current &) = delete;

    private:
        const Device &device_;
    };

    const CudaFunctions &cu() const { return *driver_; }
    AVBufferRef *reference() const { return reference_.get(); }
    AVCUDADeviceContext &cuda() const;
    std::string name() const;
    bool is_emulator() const { return name().starts_with("pixfuse emulator"); }
    // A function of the driver that ffnvcodec does not load, or null.
    template <class Function>
    Function *extra(const char *symbol) const
    {
        return reinterpret_cast<Function *>(dlsym(driver_->lib, symbol));
    }

    void wait() const;
    size_t free_bytes() const;
    // FFmpeg allocates the frames, unless there are `buffers`, which must outlive the result.
    Buffer pool(AVPixelFormat format, int width, int height, AVBufferPool *buffers = nullptr) const;
    // Into a pool of its own.
    Frame upload(const AVFrame &host) const;

private:
    void start(Stream stream);

    std::shared_ptr<CudaFunctions> driver_;
    Buffer reference_;
};

} // namespace lavfi
