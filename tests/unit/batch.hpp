// Sets up batches, and holds them against the reference.
#pragma once

#include "conversion.hpp"
#include "tests/reference/batch.hpp"

namespace pixfuse::test {

using reference::Box;

// Numbers in device memory.
class OnDevice {
public:
    template <class T>
    explicit OnDevice(const std::vector<T> &values) : OnDevice(values.data(), values.size() * sizeof(T))
    {
    }
    OnDevice(const void *data, std::size_t bytes);

    void write(const void *data, std::size_t bytes) const;
    template <class T>
    [[nodiscard]] const T *as() const
    {
        return static_cast<const T *>(memory.get());
    }

private:
    std::shared_ptr<void> memory;
};

struct TestBatch {
    // It has one source of the configuration's size.
    explicit TestBatch(const Config &configuration, Placement in = Placement::aligned);

    void add_source(int width, int height, Placement placement = Placement::aligned);
    // Makes that many outputs, and lists the pictures in `batch`.
    void prepare(std::size_t count, Placement out = Placement::aligned);
    // The same for `boxes`, which it leaves in host memory, as it does `indices`.
    void prepare_boxes(Placement out = Placement::aligned);
    void run(CUstream stream = nullptr) const;
    // Every output must keep the accuracy promise.
    void judge();
    [[nodiscard]] const Picture &source_of(std::size_t output) const;

    Config config;
    pixfuse_batch batch{};
    std::vector<Picture> sources, outputs;
    std::vector<Box> boxes;
    std::vector<int> indices;

private:
    std::vector<pixfuse_picture> source_list, output_list;
};

} // namespace pixfuse::test
