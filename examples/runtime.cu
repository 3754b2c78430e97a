// pixfuse beside the CUDA runtime API: a kernel of ours draws float4 pixels, and pixfuse takes them to nv12 for an
// encoder and on to a uchar3 thumbnail, in a CUDA graph.
//
//     nvcc runtime.cu $(pkg-config --cflags --libs pixfuse)
#include <pixfuse.hpp>

#include <cstdio>

namespace {

constexpr int width = 1280, height = 720, thumb_width = 320, thumb_height = 180;

__global__ void draw(float4 *pixels)
{
    pixels[blockIdx.y * width + blockIdx.x * blockDim.x + threadIdx.x] = make_float4(255, 0, 0, 1);
}

void check(cudaError_t result)
{
    if (result != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(result));
}

template <class T>
std::shared_ptr<T> allocate(size_t count)
{
    T *data = nullptr;
    check(cudaMalloc(&data, count * sizeof(T)));
    return {data, cudaFree};
}

} // namespace

int main()
try {
    const auto drawn = allocate<float4>(width * height);
    const auto encoded = allocate<unsigned char>(width * height * 3 / 2);
    const auto shown = allocate<uchar3>(thumb_width * thumb_height);
    cudaStream_t stream;
    check(cudaStreamCreate(&stream));

    const pixfuse::Context context; // the runtime's own
    const pixfuse::Image rgba = pixfuse::image(drawn.get(), width, height, {0, 255});
    const pixfuse::Image thumb = pixfuse::image(shown.get(), thumb_width, thumb_height);
    pixfuse::Image nv12 = pixfuse::image(PIXFUSE_FORMAT_NV12, encoded.get(), width, height);
    nv12.desc.matrix = PIXFUSE_MATRIX_BT709;

    // The short way: one call, whose plan the context keeps.
    draw<<<dim3(width / 256, height), 256, 0, stream>>>(drawn.get());
    context.convert(rgba, nv12, stream);

    // A plan of one's own only launches, so a graph can capture it.
    pixfuse_config config{};
    config.src = nv12.desc;
    config.dst = thumb.desc;
    const pixfuse::Plan plan(context, config);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    plan.run(nv12.planes, thumb.planes, stream);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    check(cudaGraphLaunch(executable, stream));

    unsigned char luma;
    uchar3 pixel;
    check(cudaMemcpy(&luma, encoded.get(), sizeof luma, cudaMemcpyDeviceToHost));
    check(cudaMemcpy(&pixel, shown.get(), sizeof pixel, cudaMemcpyDeviceToHost));
    std::printf("luma %d, thumbnail %d,%d,%d\n", luma, pixel.x, pixel.y, pixel.z);

    check(cudaGraphExecDestroy(executable));
    check(cudaGraphDestroy(graph));
    check(cudaStreamDestroy(stream));
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
