#include "core/scenario/text_file.h"

#include <fstream>

namespace stallscope {

std::string readTextStream(std::istream& input, const std::string& sourceName) {
    constexpr std::size_t largestFile = 16U << 20U;
    std::string text;
    std::string block(1U << 16U, '\0');
    while (input && text.size() <= largestFile) {
        input.read(block.data(), static_cast<std::streamsize>(block.size()));
        text.append(block, 0, input.gcount());
    }
    if (input.bad()) {
        throw InputError(sourceName, "cannot be read");
    }
    if (text.size() > largestFile) {
        throw InputError(sourceName, "the file size is over the limit of 16 MiB");
    }
    return text;
}

std::string readTextFile(const std::filesystem::path& file, const std::string& kind) {
    std::error_code problem;
    if (std::filesystem::is_directory(file, problem)) {
        throw InputError(file.string(), "is a folder, not a " + kind + " file");
    }
    std::ifstream input(file, std::ios::binary);
    if (!input) {
        throw InputError(file.string(), "cannot be opened: " + std::generic_category().message(errno));
    }
    return readTextStream(input, file.string());
}

} // namespace stallscope
