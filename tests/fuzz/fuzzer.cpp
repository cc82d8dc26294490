#include "tests/fuzz/every_reader.h"

#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    stallscope::test::offerToEveryReader(std::string(data, data + size));
    return 0;
}
