// Writes each sample as MODULE-NAME-smNN.ptx in the current folder, as the loader would give it to the driver.
#include <fstream>

#include "ptx/module.hpp"
#include "samples.hpp"

using namespace pixfuse;

int main() // NOLINT(bugprone-exception-escape): a refused sample should end the program
{
    for (const test::Sample &sample : test::samples()) {
        std::string text = specialise(ptx::Program(find_module(sample.module).ptx), sample.constants);
        if (sample.most_registers)
            limit_registers(text, sample.most_registers);
        limit_params(text, sample.param_bytes);
        std::ofstream file(sample.module + "-" + sample.name + "-sm" + std::to_string(sample.capability) + ".ptx");
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file << (sample.capability >= 90 ? with_overlap(text, sample.waits_last) : text);
    }
}
