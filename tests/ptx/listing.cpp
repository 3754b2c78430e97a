#include "listing.hpp"

#include <cctype>
#include <stdexcept>
#include <string>

#include "cuda/abi/types.hpp"

namespace pixfuse::test {
namespace {

using Text = std::string_view;

std::vector<Text> split(Text text, const char *separators)
{
    std::vector<Text> words;
    for (size_t at = text.find_first_not_of(separators); at != Text::npos;) {
        const size_t end = text.find_first_of(separators, at);
        words.push_back(text.substr(at, end - at));
        at = text.find_first_not_of(separators, end);
    }
    return words;
}

class Reader {
public:
    explicit Reader(Listing &listing) : listing_(listing) { listing.register_bits.assign(gpu::row_register_count, 32); }

    // Reads from an opening brace to the one that matches it.
    void read(Text text)
    {
        do {
            text = text.substr(text.find_first_not_of(" \n"));
            size_t end = 0;
            if (text[0] == '{') {
                scopes_.emplace_back();
            } else if (text[0] == '}') {
                scopes_.pop_back();
            } else {
                end = text.find_first_of(":;");
                if (text.at(end) == ':')
                    listing_.labels[text.substr(0, end)] = listing_.statements.size();
                else if (text.starts_with(".reg"))
                    declare(split(text.substr(0, end), " ,>"));
                else if (text[0] != '.')
                    add(text.substr(0, end));
            }
            text.remove_prefix(end + 1);
        } while (!scopes_.empty());
    }

private:
    struct Slots {
        size_t first, count;
    };

    // A series such as %r<9> is kept under "%r<".
    void declare(const std::vector<Text> &words)
    {
        const int bits = words[1] == ".pred" ? 1 : std::stoi(std::string(words[1].substr(2)));
        for (size_t i = 2; i < words.size(); i++) {
            const size_t angle = words[i].find('<');
            const bool is_series = angle != Text::npos;
            const std::string name(is_series ? words[i].substr(0, angle + 1) : words[i]);
            const size_t count = is_series ? std::stoul(std::string(words[i].substr(angle + 1))) : 1;
            scopes_.back()[name] = {name == "word<" ? 0 : listing_.register_bits.size(), count};
            listing_.register_bits.insert(listing_.register_bits.end(), count, bits);
        }
    }

    Term term(Text word) const
    {
        if (word.starts_with('!'))
            return {Term::reg, term(word.substr(1)).value, true};
        const std::string name(word);
        if (word.starts_with("WORD("))
            return {Term::row_word, term(word.substr(5, word.size() - 6)).value};
        if (word.starts_with("SPEC_"))
            return {Term::constant, std::stoul(name.substr(5))};
        if (word.starts_with("0f") || word.starts_with("0d"))
            return {Term::number, std::stoull(name.substr(2), nullptr, 16)};
        if (word[0] == '-' || std::isdigit(word[0]))
            return {Term::number, std::stoull(name, nullptr, 0)};
        if (word == "%tid.x" || word == "%ctaid.x")
            return {word[1] == 't' ? Term::thread_index : Term::block_index};
        // The parameters are at address zero, and the other block indices are zero too.
        if (word.ends_with("_param_0") || word == "shared_memory" || word.starts_with("%ctaid."))
            return {};

        const size_t digits = word.find_last_not_of("0123456789") + 1;
        for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
            if (const auto series = scope->find(name.substr(0, digits) + '<'); series != scope->end())
                if (const size_t number = std::stoul(name.substr(digits)); number < series->second.count)
                    return {Term::reg, series->second.first + number};
            if (const auto single = scope->find(name); single != scope->end())
                return {Term::reg, single->second.first};
        }
        throw std::runtime_error(name + " is not declared");
    }

    void add(Text text)
    {
        Statement &statement = listing_.statements.emplace_back();
        statement.text = text;
        const std::vector<Text> words = split(text, " \n,|+{}[]");
        auto word = words.begin();
        if (word->starts_with('@'))
            statement.guard = term(word++->substr(1));
        statement.opcode = *word++;
        statement.parts = split(statement.opcode, ".");
        if (statement.parts[0] == "bra") {
            statement.target = *word;
            return;
        }
        // The outputs are what stands before the first comma, or within the first braces.
        const Text operands = text.substr(statement.opcode.end() - text.begin());
        const bool has_outputs =
            !operands.starts_with(" [") && statement.opcode != "bar.sync" && statement.opcode != "bar.warp.sync";
        const Text outputs =
            operands.substr(0, has_outputs ? operands.find(operands.starts_with(" {") ? '}' : ',') : 0);
        for (; word != words.end(); ++word)
            (word->begin() < outputs.end() ? statement.outputs : statement.inputs)
                .push_back(*word == "_" ? Term() : term(*word));
    }

    Listing &listing_;
    std::vector<std::map<std::string, Slots>> scopes_;
};

} // namespace

Listing::Listing(std::string_view ptx) { Reader(*this).read(ptx.substr(ptx.find('{', ptx.find(".entry ")))); }

std::uint64_t scramble(std::uint64_t seed, std::uint64_t value)
{
    // 2^64 divided by the golden ratio carries each bit upwards, and the shift brings the high ones down.
    const std::uint64_t product = (seed ^ value) * 0x9e3779b97f4a7c15 + 1;
    return product ^ product >> 29;
}

std::uint64_t scramble(std::string_view text)
{
    std::uint64_t hash = 0;
    for (const char letter : text)
        hash = scramble(hash, letter);
    return hash;
}

} // namespace pixfuse::test
