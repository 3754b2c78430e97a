// Writes each sample as MODULE-NAME-smNN.ptx in the current folder, as the loader would give it to the driver.
#include <fstream>
#include <map>

#include "ptx/module.hpp"
#include "samples.hpp"

using namespace pixfuse;

int main() // NOLINT(bugprone-exception-escape): a refused sample should end the program
{
    std::map<std::string, ptx::Program> programs;
    for (const Chip &chip : test::chips)
        for (const test::Sample &sample : test::samples(chip)) {
            const ptx::Program &program =
                programs.try_emplace(sample.module, find_module(sample.module).ptx).first->second;
            std::string text = prune(specialise(program, sample.constants));
            if (sample.most_registers)
                limit_registers(text, sample.most_registers);
            limit_params(text, sample.param_bytes);
            std::ofstream file(sample.module + "-" + sample.name + "-sm" + std::to_string(chip.compute_capability) +
                               ".ptx");
            file.exceptions(std::ios::failbit | std::ios::badbit);
            file << (chip.compute_capability >= 90 ? with_overlap(text, sample.waits_last) : text);
        }
}
