#include "device.hpp"

#include <new>

namespace lavfi {

int must(int status, const std::string &what)
{
    if (status >= 0)
        return status;
    char text[AV_ERROR_MAX_STRING_SIZE];
    throw std::runtime_error(what + ": " + av_make_error_string(text, sizeof(text), status));
}

void must_cu(CUresult result, const std::string &what)
{
    if (result != CUDA_SUCCESS)
        throw std::runtime_error(what + ": CUDA error " + std::to_string(result));
}

template <class T>
static T *allocated(T *pointer)
{
    if (!pointer)
        throw std::bad_alloc();
    return pointer;
}

Frame new_frame() { return Frame(allocated(av_frame_alloc())); }

Frame clone(const AVFrame &frame) { return Frame(allocated(av_frame_clone(&frame))); }

Frame host_frame(AVPixelFormat format, int width, int height)
{
    Frame frame = new_frame();
    frame->format = format;
    frame->width = width;
    frame->height = height;
    must(av_frame_get_buffer(frame.get(), 0), "allocating a frame");
    return frame;
}

AVHWFramesContext &pool_of(const AVFrame &frame)
{
    return *reinterpret_cast<AVHWFramesContext *>(frame.hw_frames_ctx->data);
}

static Frame transfer(const AVFrame &from, Frame to)
{
    to->width = from.width;
    to->height = from.height;
    must(av_hwframe_transfer_data(to.get(), &from, 0), "transferring a frame");
    must(av_frame_copy_props(to.get(), &from), "copying a frame's properties");
    return to;
}

Frame upload(const AVFrame &host, AVBufferRef *pool)
{
    Frame frame = new_frame();
    must(av_hwframe_get_buffer(pool, frame.get(), 0), "allocating a CUDA frame");
    return transfer(host, std::move(frame));
}

Frame download(const AVFrame &frame)
{
    return transfer(frame, host_frame(pool_of(frame).sw_format, frame.width, frame.height));
}

Device::Device(Stream stream, int index)
{
    AVBufferRef *reference = nullptr;
    must(av_hwdevice_ctx_create(&reference, AV_HWDEVICE_TYPE_CUDA, std::to_string(index).c_str(), nullptr, 0),
         "opening the device");
    reference_.reset(reference);
    start(stream);
}

Device::Device(const Device &owner, Stream stream) : reference_(allocated(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA)))
{
    cuda().cuda_ctx = owner.cuda().cuda_ctx;
    must(av_hwdevice_ctx_init(reference()), "sharing the device");
    start(stream);
}

void Device::start(Stream stream)
{
    CudaFunctions *driver = nullptr;
    must(cuda_load_functions(&driver, nullptr), "loading libcuda");
    driver_.reset(driver, [](CudaFunctions *loaded) { cuda_free_functions(&loaded); });

    if (stream == Stream::own) {
        const Current current(*this);
        must_cu(cu().cuStreamCreate(&cuda().stream, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
    }
}

Device::~Device()
{
    if (cuda().stream) {
        const Current current(*this);
        cu().cuStreamDestroy(cuda().stream);
    }
}

Device::Current::Current(const Device &device) : device_(device)
{
    device.cu().cuCtxPushCurrent(device.cuda().cuda_ctx);
}

Device::Current::~Current()
{
    CUcontext popped = nullptr;
    device_.cu().cuCtxPopCurrent(&popped);
}

AVCUDADeviceContext &Device::cuda() const
{
    return *static_cast<AVCUDADeviceContext *>(reinterpret_cast<AVHWDeviceContext *>(reference_->data)->hwctx);
}

std::string Device::name() const
{
    const Current current(*this);
    CUdevice device = 0;
    char name[256];
    must_cu(cu().cuCtxGetDevice(&device), "cuCtxGetDevice");
    must_cu(cu().cuDeviceGetName(name, sizeof(name), device), "cuDeviceGetName");
    return name;
}

void Device::wait() const
{
    const Current current(*this);
    must_cu(cu().cuStreamSynchronize(cuda().stream), "cuStreamSynchronize");
}

size_t Device::free_bytes() const
{
    const Current current(*this);
    size_t free = 0, total = 0;
    must_cu(extra<CUresult(size_t *, size_t *)>("cuMemGetInfo_v2")(&free, &total), "cuMemGetInfo");
    return free;
}

Buffer Device::pool(AVPixelFormat format, int width, int height, AVBufferPool *buffers) const
{
    Buffer pool(allocated(av_hwframe_ctx_alloc(reference())));
    auto &frames = *reinterpret_cast<AVHWFramesContext *>(pool->data);
    frames.format = AV_PIX_FMT_CUDA;
    frames.sw_format = format;
    frames.width = width;
    frames.height = height;
    frames.pool = buffers;
    must(av_hwframe_ctx_init(pool.get()), "making a pool");
    return pool;
}

Frame Device::upload(const AVFrame &host) const
{
    return lavfi::upload(host, pool(static_cast<AVPixelFormat>(host.format), host.width, host.height).get());
}

} // namespace lavfi
