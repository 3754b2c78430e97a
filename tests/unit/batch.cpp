#include "batch.hpp"

#include <bit>

namespace pixfuse::test {
namespace {

pixfuse_pictures listed(std::vector<pixfuse_picture> &list, const std::vector<Picture> &pictures)
{
    list.clear();
    for (const Picture &picture : pictures)
        list.push_back({picture.device, picture.desc.width, picture.desc.height});
    return {list.data(), static_cast<int>(list.size()), 0, {}};
}

} // namespace

OnDevice::OnDevice(const void *data, std::size_t bytes)
{
    CUdeviceptr address = 0;
    must(cu().cuMemAlloc(&address, bytes));
    memory.reset(std::bit_cast<void *>(address), [](void *at) { cu().cuMemFree(std::bit_cast<CUdeviceptr>(at)); });
    write(data, bytes);
}

void OnDevice::write(const void *data, std::size_t bytes) const
{
    must(cu().cuMemcpyHtoD(std::bit_cast<CUdeviceptr>(memory.get()), data, bytes));
    must(cu().cuStreamSynchronize(nullptr));
}

TestBatch::TestBatch(const Config &configuration, Placement in) : config(configuration)
{
    batch.size = sizeof batch;
    add_source(config.src.width, config.src.height, in);
}

void TestBatch::add_source(int width, int height, Placement placement)
{
    pixfuse_desc desc = config.src;
    desc.width = width;
    desc.height = height;
    sources.emplace_back(desc, placement);
}

void TestBatch::prepare(std::size_t count, Placement out)
{
    outputs.clear();
    while (outputs.size() < count)
        outputs.emplace_back(config.dst, out);
    batch.src = listed(source_list, sources);
    batch.dst = listed(output_list, outputs);
}

void TestBatch::prepare_boxes(Placement out)
{
    prepare(boxes.size(), out);
    batch.boxes = boxes[0].data();
    batch.indices = indices.empty() ? nullptr : indices.data();
    batch.on_host = batch.indices_on_host = 1;
}

void TestBatch::run(CUstream stream) const { call(pixfuse_batch_convert, context(), &config, &batch, stream); }

const Picture &TestBatch::source_of(std::size_t output) const
{
    return sources.at(!indices.empty() ? indices[output] : sources.size() == 1 ? 0 : output);
}

void TestBatch::judge()
{
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const Picture &src = source_of(i);
        Config own = config;
        own.src = src.desc;
        const Box box = boxes.empty()
                            ? Box{0, 0, static_cast<float>(src.desc.width), static_cast<float>(src.desc.height)}
                            : boxes[i];
        outputs[i].download();
        const reference::Job job = reference::framed_job(own, batch, box);
        const reference::Verdict verdict = reference::compare(job, src.host, outputs[i].host);
        if (!verdict.wrong.empty())
            fail(verdict.wrong + " | output " + std::to_string(i) + ", box " + show(box[0]) + ',' + show(box[1]) + ',' +
                 show(box[2]) + ',' + show(box[3]) + ", fit " + show(batch.fit) + ", outside " + show(batch.outside) +
                 ", convention " + show(batch.convention) + " | " + show(own));
        if (!job.dithers && !job.changes_light && job.dst.layout.bits == 32)
            record_worst("error, batches, 32-bit float", verdict.worst);
    }
}

} // namespace pixfuse::test
