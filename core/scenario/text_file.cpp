#include "core/scenario/text_file.h"

#include <fstream>

namespace stallscope {

void requireSizeWithin(std::uintmax_t size, std::size_t mostBytes, const std::string& sourceName) {
    if (size > mostBytes) {
        throw InputError(sourceName,
                         "the file size is over the limit of " + std::to_string(mostBytes >> 20U) + " MiB");
    }
}

std::string readTextStream(std::istream& input, const std::string& sourceName, std::size_t mostBytes) {
    std::string text;
    std::string block(1U << 16U, '\0');
    while (input && text.size() <= mostBytes) {
        input.read(block.data(), static_cast<std::streamsize>(block.size()));
        text.append(block, 0, input.gcount());
    }
    if (input.bad()) {
        throw InputError(sourceName, "cannot be read");
    }
    requireSizeWithin(text.size(), mostBytes, sourceName);
    return text;
}

std::string readTextFile(const std::filesystem::path& file, const std::string& kind, std::size_t mostBytes) {
    std::error_code problem;
    if (std::filesystem::is_directory(file, problem)) {
        throw InputError(file.string(), "is a folder, not a " + kind + " file");
    }
    if (const std::uintmax_t size = std::filesystem::file_size(file, problem); !problem) {
        requireSizeWithin(size, mostBytes, file.string());
    }
    std::ifstream input(file, std::ios::binary);
    if (!input) {
        throw InputError(file.string(), "cannot be opened: " + std::generic_category().message(errno));
    }
    return readTextStream(input, file.string(), mostBytes);
}

} // namespace stallscope
